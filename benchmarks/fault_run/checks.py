"""What must hold after a fault."""

import difflib
import json
import re
from collections import Counter
from dataclasses import dataclass

from fault_run.operations import ADDRESS
from support.sample_sources import assert_rebuild_changes_nothing

NOTHING, PART = "changed nothing", "some of its commits landed"
STALE = "landed, and named the pages that stay stale"
_TIME = re.compile(rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*")
_KNOWLEDGE = [f"ledger/{shelf}" for shelf in ("sources", "texts", "pages", "conflicts", "decisions")]
_SEVERAL_COMMITS = ("ingest_several", "ingest_edit", "refresh", "steer", "lint")


@dataclass
class State:
    files: dict
    """Without what is salted, and without times."""
    log: str
    heads: list
    users: list
    origins: set
    proposals: set

    @classmethod
    def of(cls, world):
        vault = world.vault
        files = {
            path: _TIME.sub(b"", data)
            for path, data in vault.files("raw", "text", "wiki", *_KNOWLEDGE).items()
        }
        log = files.pop("wiki/log.md").decode()
        (roster,) = (world.folder / "live/config").rglob("teams/*.json")
        sources = [json.loads(data) for path, data in files.items() if path.startswith("ledger/sources")]
        heads = [path.rpartition("/")[2] for path in vault.files("ledger/heads")]
        users = sorted(json.loads(roster.read_bytes())["users"])
        return cls(
            files,
            log,
            heads,
            users,
            {own["source"]["origin"] for own in sources},
            set(map(_gist, world.proposals)),
        )

    def equals(self, other):
        return (self.files, self.users, self.proposals) == (other.files, other.users, other.proposals)

    def against(self, other):
        paths = sorted({path for path, _ in self.files.items() ^ other.files.items()})
        sides = [
            own.files.get(paths[-1], b"").decode().splitlines() if paths else [] for own in (other, self)
        ]
        return f"{paths} {self.users, self.proposals} {other.users, other.proposals}\n" + "\n".join(
            list(difflib.unified_diff(*sides))[:30]
        )


def _gist(proposal):
    asked = [(item["key"], item.get("original")) for item in proposal["items"]]
    return json.dumps([asked, proposal["plan"].get("diff"), proposal.get("rejected_by")])


def ran_in_peace(world, operation, peace, before, after):
    """The run in peace is the measure of the other, so it is held to what was asked."""
    assert '"internal"' not in peace.output, peace.output
    named = {word for word in operation.words if word in world.markers or word in before.origins}
    if peace.status == 2:
        assert after.equals(before), peace.output
    elif operation.words[0] == "remove":
        assert after.origins == before.origins - named, peace.output
    elif peace.status == 3 or after.proposals - before.proposals:
        assert after.proposals and after.origins >= before.origins, peace.output
    elif operation.words[0] == "ingest":
        assert after.origins == before.origins | named, peace.output
        for origin in named:
            assert (world.vault.root / origin).read_bytes() in _copies(world.folder / "in-peace/vault")
    elif operation.name not in ("undo", "approve"):  # What is approved may be an undo.
        assert after.origins >= before.origins, peace.output


def _copies(root):
    return [file.read_bytes() for file in root.glob("raw/_versions/**/*.md")]


def ended_well(run):
    assert run.status in (0, 1, 2, 3, 130) or (run.status < 0 and "kill" in run.faults[0]), run
    assert '"internal"' not in run.output and "Traceback" not in run.output, run.output


def all_or_nothing(world, operation, run, before, after):
    """What the next command finds. It must be all, if the operation was acknowledged."""
    _heeding(world, lambda: world.vault("status", status=None))
    found = State.of(world)
    if is_acknowledged := run.status in (0, 3):
        assert found.equals(after), f"It was acknowledged, and differs in {found.against(after)}"
    if found.equals(after):
        assert _entries(found) >= _entries(after) or after.equals(before), "The log lacks its entry"
        return "acknowledged" if is_acknowledged else "landed, with no acknowledgement"
    if found.equals(before):
        return NOTHING
    if _names_failed_pages(run):
        assert found.origins == after.origins, f"Half done: {found.against(after)}"
        world.vault("verify")
        return STALE
    assert operation.name in _SEVERAL_COMMITS, f"Half done: {found.against(after)}"
    world.vault("verify")
    return PART


def _names_failed_pages(run):
    """A page whose `write` or `check` task fails stays stale, and the rest of the operation lands."""
    if run.status != 1 or not any(fault.startswith("provider") for fault in run.faults):
        return False
    result, _ = json.JSONDecoder().raw_decode(run.output)
    return bool(result.get("failed_pages"))


def can_be_finished(world, operation, outcome, after):
    """Sources that land in other batches may be worded in another way."""
    if outcome == STALE:
        refreshed = world.vault("refresh", *world.model, status=None)
        assert refreshed.status in (0, 3), refreshed
    if outcome in (NOTHING, PART):
        again = _heeding(world, lambda: operation.perform(world.vault))
        assert again.status in (0, 3), again
        now = State.of(world)
        assert now.origins == after.origins if outcome == PART else now.equals(after), now.against(after)


def _entries(state):
    return Counter(line for line in state.log.splitlines() if line.startswith("## "))


def _heeding(world, command):
    """A damaged cache may stop a command, if its message gives a way out that works."""
    if (done := command()).status == 2 and "`citewiki rebuild`" in done.stdout:
        world.story.append("  rebuild, as told")
        world.vault("rebuild")
        done = command()
    assert done.status != 2, done
    return done


def asked_nothing_twice(world, peace, faults):
    """A fault may cost the one reply that was on its way, unless it is the provider's refusal to give one."""
    asked, needed = (
        Counter(json.dumps(call.body) for call in own) for own in (world.server.calls, peace.calls)
    )
    assert not any(ADDRESS in body for body in asked + needed), "A masked address reached the provider"
    again = sum(count for body, count in (asked - needed).items() if body in needed)
    allowed = sum(not fault.startswith("provider") or "silence" in fault for fault in faults)
    assert again <= allowed, f"It asked for {again} replies again"


def invariants_hold(world, operation, before):
    vault, now = world.vault, State.of(world)
    pages = "".join(data.decode() for path, data in now.files.items() if path.startswith("wiki/"))
    assert not [remark for remark in world.remarks if pages.count(remark) != 1], "A person's text is lost"
    if operation.name == "erase":
        _is_erased(world, world.markers[operation.words[1]])
    else:
        assert now.log.startswith(before.log), "The log lost something"
        originals = {path: data for path, data in before.files.items() if path.startswith("raw/")}
        assert now.files.items() >= originals.items(), "An original changed"
    vault("verify", "--head", *before.heads)
    _heeding(world, lambda: _is_closed(world))
    findings = _heeding(world, lambda: vault("lint", status=None))["findings"]
    assert not [own for own in findings if own["severity"] == "error" or own["code"] == "orphan"], findings
    if world.has_typed:  # The ledger has yet to record it.
        vault("rebuild")
        world.has_typed = False
    assert_rebuild_changes_nothing(vault)


def _is_erased(world, marker):
    assert not [
        path for path, data in world.vault.files(".").items() if marker in path or marker.encode() in data
    ]
    assert marker not in world.vault.git("log", "--all", "--reflog", "--patch", "--text"), "It is in git"


def _is_closed(world):
    """Also that search finds each source that the user may see."""
    sources = [json.loads(data)["source"] for data in world.vault.files("ledger/sources").values()]
    closed = {world.markers.get(own["origin"]) for own in sources if own.get("access")} - {None}
    words = " ".join(world.markers.values())
    done = world.vault("search", words, "--limit", "999", "--user", "outsider", status=None)
    if done.status == 0:
        shown = json.dumps(done["hits"]) + world.vault("pages", "--user", "outsider", status=None).stdout
        assert not [marker for marker in closed if marker in shown], "An outsider sees a closed source"
        found = {hit["origin"] for hit in done["hits"]}
        wanted = {own["origin"] for own in sources if not own.get("access")} & world.markers.keys()
        assert found >= wanted, f"Search misses {wanted - found}"
    return done


def history_is_sound(world):
    """One more commit takes in all that git missed."""
    world.vault.add("last.md", "Marlock is a small harbour town.")
    world.vault.git("fsck", "--no-dangling", "--no-progress")
    unsaved = world.vault.git("status", "--porcelain", "ledger", "text", "wiki", "raw/_versions")
    assert not unsaved, f"git lacks {unsaved}"
