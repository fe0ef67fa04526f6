"""11. A user sees no text, name or link that rests only on sources closed to them.

The doors are found by introspection, so a new command, route, tool, resource or prompt is walked too.
"""

import html
import random
import re
import shutil
from contextlib import contextmanager

import pytest
from starlette.testclient import TestClient

from citewiki import Wiki
from citewiki.interfaces.auth import Address, AuthMiddleware, user_of
from citewiki.interfaces.mcp.policy import Policy
from citewiki.interfaces.mcp.server import make_server
from citewiki.interfaces.web.app import create_app
from support import entry_points
from support.cli_driver import Driver
from support.closed_source_vault import MARKER, SHOWN_TO_HR, plant

HOME = "http://127.0.0.1:8000"
OPEN = ["Zorvane", "index", "log", "ferry", "What does Zorvane carry under its deck?"]
CLOSED = ["Quvoxname", "quvoxfile", "Quvoxsubjec", "concepts/Quvoxname", "text/quvoxfile"]
MOST_WRITES = 3


class Planted(Driver):
    def prepare(self):
        self("init", "--no-git")
        plant(self)
        self.tokens = {
            name: self("users", "add", name, "--role", role, "--group", group)["token"]
            for name, role, group in (("outsider", "reviewer", "sales"), ("insider", "reader", "hr"))
        }
        closed = self("claims", "--source", "quvoxfile")["claims"][0]
        self.closed_ids = [closed["id"], closed["source"], self("conflicts")["conflicts"][0]["id"]]
        self.originals = [path for path in self.files("raw") if "quvoxfile" in path]
        self.copy = shutil.copytree(self.root, self.root.with_name("copy"))
        return self

    def restore(self):
        """So that what the outsider wrote is not taken for a leak. It returns whether they had written."""
        heads = [
            sorted(own.name for own in (root / "ledger/heads").iterdir()) for root in (self.root, self.copy)
        ]
        if heads[0] != heads[1]:
            shutil.rmtree(self.root)
            shutil.copytree(self.copy, self.root)
        return heads[0] != heads[1]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    return {"folder": tmp_path_factory.mktemp("planted")}


@pytest.fixture
def planted(prepared, own_home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(prepared["folder"] / "config"))
    if "vault" not in prepared:
        prepared["vault"] = Planted(prepared["folder"] / "vault").prepare()
    return prepared["vault"]


@contextmanager
def command_line(vault, user):
    yield entry_points.commands(vault, user)


@contextmanager
def reader_and_api(vault, user):
    app = create_app(Wiki(vault.root))
    with client_for(app, vault, user) as client:
        yield [
            *entry_points.routes(app, client),
            entry_points.Door("each link", {}, [], lambda _: crawl(client)),
        ]


@contextmanager
def mcp(vault, user):
    server = make_server(Policy(vault.root), lambda context: user_of(context.request.scope))
    app = server.streamable_http_app(json_response=True, stateless_http=True)
    with client_for(app, vault, user) as client:
        yield entry_points.mcp_doors(client)


def client_for(app, vault, user):
    headers = {"Authorization": f"Bearer {vault.tokens[user]}"}
    return TestClient(
        AuthMiddleware(app, vault.root, Address()), HOME, headers=headers, raise_server_exceptions=False
    )


def crawl(client):
    """All pages, texts and originals that links lead to."""
    addresses, shown = ["/wiki/index"], []
    for address in addresses:
        reply = client.get(address)
        assert reply.status_code == 200, address
        links = map(html.unescape, re.findall(r'href="(/(?:wiki/|text/|files/|find)[^"#]*)', reply.text))
        addresses += [link for link in dict.fromkeys(links) if link not in addresses]
        shown.append(reply.text)
    return "\n".join(shown)


def calls(door, texts, for_options):
    """Each text in all required fields and in each alone, and then each optional field in turn."""

    def every_required(text):
        return {
            name: value
            for name in door.required
            for value in entry_points.filled(door.fields[name], text)[:1]
        }

    usual = every_required(OPEN[0])
    for text in texts if door.required else texts[:1]:
        yield text, every_required(text)
    for name, schema in door.fields.items():
        for text in for_options:
            yield from ((text, usual | {name: value}) for value in entry_points.filled(schema, text))


def distinct(calls):
    return list({str(values): (text, values) for text, values in reversed(list(calls))}.values())


def markers(text):
    return {marker.lower() for marker in MARKER.findall(text)}


def missing_twin(text):
    return MARKER.sub(lambda own: f"{own[0][:3]}e{own[0][4:]}", text) if markers(text) else text[::-1]


@pytest.mark.parametrize("side", [command_line, reader_and_api, mcp])
def test_an_outsider_finds_no_marker_behind_any_door(planted, side):
    with side(planted, "outsider") as found:
        leaks = [f"{door.name} {leak}" for door in found for leak in leaks_of(planted, door)]
    assert not leaks, "\n".join(leaks)


@pytest.mark.parametrize("side", [command_line, reader_and_api])
def test_an_outsider_finds_no_marker_in_any_proposal(planted, side):
    ids = [own["id"] for own in planted("review")["proposals"]]
    shown = []
    with side(planted, "outsider") as found:
        for door in (own for own in found if "proposal" in own.fields):
            for proposal in ids:
                shown.append(door.open(dict.fromkeys(door.required, "No.") | {"proposal": proposal}))
                planted.restore()
    assert not markers("".join(shown))
    assert any("painted green" in own for own in shown)


def leaks_of(planted, door):
    closed, writes = [*CLOSED, *planted.closed_ids, *planted.originals], 0
    tries = distinct(calls(door, [*OPEN, *closed], [OPEN[0], *CLOSED[:2]]))
    for text, values in random.Random(door.name).sample(tries, len(tries)):
        shown, asked = door.open(values), str(values)
        leaked = markers(shown) - markers(asked)
        leaked |= {
            own for own in (*planted.closed_ids, "citewiki has a bug") if own in shown and own not in asked
        }
        if planted.restore():
            writes += 1
        elif text in closed and text in asked:
            leaked |= told_apart(door, values, text, shown)
            planted.restore()
        yield from [f"{values}: {sorted(leaked)}"] if leaked else []
        if writes == MOST_WRITES:
            return


def told_apart(door, values, text, shown):
    """A closed thing and a missing thing look the same, but for the name that was asked for."""
    twin = missing_twin(text)
    asked = {name: [twin] if own == [text] else twin if own == text else own for name, own in values.items()}

    def lines(output):
        output = re.sub(f"quv[oe]x|{re.escape(text)}|{re.escape(twin)}", "", output, flags=re.IGNORECASE)
        output = re.sub(r"(?m)^\[\d+ s\] .*\n", "", output)  # Only a slow run prints its progress.
        return set(re.sub(r"/jobs/[\w-]+|agent-[0-9a-f]{6}", "", output).splitlines())

    return {f"not as if missing: {line[:200]}" for line in lines(shown) ^ lines(door.open(asked))}


@pytest.mark.parametrize("side", [command_line, reader_and_api, mcp])
def test_an_insider_finds_the_markers_of_their_group_alone(planted, side):
    with side(planted, "insider") as found:
        shown = "".join(
            door.open(values)
            for door in found
            for _, values in distinct(calls(door, [OPEN[0], "Quvoxsubject", "ferry", "index"], []))
        )
    assert SHOWN_TO_HR - markers(shown) == set()
    assert not markers(shown) & {"quvoxfinance", "quvoxdebts"}
