"""A few fictional sources, and the checks that a whole vault must pass."""

import json

from citewiki.core.records.pages import Page
from citewiki.store.codec import decode
from support import scripted

FERRY = """\
# Ferry notes

Zorvane is a ferry that serves Marlock. Zorvane carries forty passengers. Zorvane was built of oak.

Marlock is a small harbour town.
"""
FUEL = "# Fuel report\n\nZorvane runs on diesel fuel. Zorvane refuels in Marlock every week.\n"
REPAIRS = "# Repair diary\n\nZorvane received a new rudder in spring. Zorvane was painted blue afterwards.\n"


def add_as_quotes(vault, name, text, **overrides):
    """The scripted model reads and `builtin` does the rest: known subjects, at little cost."""
    vault("config", "model.read", "agent")
    vault.add(name, text, status=None)
    scripted.answer_all(vault, **overrides)


def path_of(vault, title):
    (path,) = [p["path"] for p in vault("pages")["pages"] if p["title"] == title and p["type"] != "source"]
    return path


def states(result):
    return {source["origin"].rpartition("/")[2]: source["state"] for source in result["sources"]}


def records(vault, shelf):
    return [json.loads(data) for data in vault.files(f"ledger/{shelf}").values()]


def stored_pages(vault):
    return [decode(Page, data) for data in vault.files("ledger/pages").values()]


def commits(vault):
    return vault.git("log", "--format=%s").splitlines()


def assert_rebuild_changes_nothing(vault):
    before = vault.files()
    reported, after = vault("rebuild")["pages"], vault.files()
    changed = sorted({path for path, _ in before.items() ^ after.items()}, reverse=True)
    assert not changed, [(path, before.get(path), after.get(path)) for path in changed]
    assert not any(reported.values()), reported


def assert_sound(vault):
    vault("verify")
    codes = ("dead-link", "orphan", "missing-page", "broken-frontmatter", "undefined-footnote")
    findings = [own for own in vault("lint", status=None)["findings"] if own["code"] in codes]
    assert not findings, findings
    assert_rebuild_changes_nothing(vault)
