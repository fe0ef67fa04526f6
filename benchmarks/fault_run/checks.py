"""What must hold after a fault."""

import difflib
import json
import re
from collections import Counter
from dataclasses import dataclass

from fault_run.operations import ADDRESS
from support.sample_sources import assert_rebuild_changes_nothing

NOTHING = "changed nothing"
PART = "some of its commits landed"
STALE = "landed, and named the pages that stay stale"
_TIME = re.compile(rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*")
_KNOWLEDGE = [f"ledger/{folder}" for folder in ("sources", "texts", "pages", "conflicts", "decisions")]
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
            files=files,
            log=log,
            heads=heads,
            users=users,
            origins={record["source"]["origin"] for record in sources},
            proposals=set(map(_proposal_key, world.proposals)),
        )

    def equals(self, other):
        return (self.files, self.users, self.proposals) == (other.files, other.users, other.proposals)

    def describe_difference(self, other):
        paths = sorted({path for path, _ in self.files.items() ^ other.files.items()})
        diff = []
        if paths:
            other_lines = other.files.get(paths[-1], b"").decode().splitlines()
            lines = self.files.get(paths[-1], b"").decode().splitlines()
            diff = list(difflib.unified_diff(other_lines, lines))
        summary = f"{paths} {self.users, self.proposals} {other.users, other.proposals}\n"
        return summary + "\n".join(diff[:30])


def _proposal_key(proposal):
    asked = [(item["key"], item.get("original")) for item in proposal["items"]]
    return json.dumps([asked, proposal["plan"].get("diff"), proposal.get("rejected_by")])


def check_baseline(world, operation, baseline, before, after):
    """The run with no fault is the measure of the other, so it must have done what was asked."""
    assert '"internal"' not in baseline.output, baseline.output
    named = {word for word in operation.arguments if word in world.markers or word in before.origins}
    if baseline.status == 2:
        assert after.equals(before), baseline.output
    elif operation.arguments[0] == "remove":
        assert after.origins == before.origins - named, baseline.output
    elif baseline.status == 3 or after.proposals - before.proposals:
        assert after.proposals and after.origins >= before.origins, baseline.output
    elif operation.arguments[0] == "ingest":
        assert after.origins == before.origins | named, baseline.output
        for origin in named:
            assert (world.vault.root / origin).read_bytes() in _kept_originals(
                world.folder / "baseline/vault"
            )
    elif operation.name not in ("undo", "approve"):  # What is approved may be an undo.
        assert after.origins >= before.origins, baseline.output


def _kept_originals(root):
    return [file.read_bytes() for file in root.glob("raw/_versions/**/*.md")]


def check_exit(run):
    assert run.status in (0, 1, 2, 3, 130) or (run.status < 0 and "kill" in run.faults[0]), run
    assert '"internal"' not in run.output and "Traceback" not in run.output, run.output


def check_all_or_nothing(world, operation, run, before, after):
    """Return the outcome that the next command finds. An acknowledged operation must have landed whole."""
    _run_with_rebuild(world, lambda: world.vault("status", status=None))
    state = State.of(world)
    is_acknowledged = run.status in (0, 3)
    if is_acknowledged:
        assert state.equals(after), f"It was acknowledged, and differs in {state.describe_difference(after)}"
    if state.equals(after):
        assert _log_entries(state) >= _log_entries(after) or after.equals(before), "The log lacks its entry"
        return "acknowledged" if is_acknowledged else "landed, with no acknowledgement"
    if state.equals(before):
        return NOTHING
    if _names_failed_pages(run):
        assert state.origins == after.origins, f"Half done: {state.describe_difference(after)}"
        world.vault("verify")
        return STALE
    assert operation.name in _SEVERAL_COMMITS, f"Half done: {state.describe_difference(after)}"
    world.vault("verify")
    return PART


def _names_failed_pages(run):
    """A page whose `write` or `check` task fails stays stale, and the rest of the operation lands."""
    if run.status != 1 or not any(fault.startswith("provider") for fault in run.faults):
        return False
    result, _ = json.JSONDecoder().raw_decode(run.output)
    return bool(result.get("failed_pages"))


def check_can_be_finished(world, operation, outcome, after):
    """Sources that land in other batches may be worded in another way."""
    if outcome == STALE:
        refreshed = world.vault("refresh", *world.model, status=None)
        assert refreshed.status in (0, 3), refreshed
    if outcome in (NOTHING, PART):
        again = _run_with_rebuild(world, lambda: operation.perform(world.vault))
        assert again.status in (0, 3), again
        now = State.of(world)
        if outcome == PART:
            assert now.origins == after.origins, now.describe_difference(after)
        else:
            assert now.equals(after), now.describe_difference(after)


def _log_entries(state):
    return Counter(line for line in state.log.splitlines() if line.startswith("## "))


def _run_with_rebuild(world, command):
    """A damaged cache may stop a command, if its message gives a way out that works."""
    result = command()
    if result.status == 2 and "`citewiki rebuild`" in result.stdout:
        world.steps.append("  rebuild, as told")
        world.vault("rebuild")
        result = command()
    assert result.status != 2, result
    return result


def check_nothing_asked_twice(world, baseline, faults):
    """A fault may cost the one reply that was on its way, unless it is the provider's refusal to give one."""
    asked = Counter(json.dumps(call.body) for call in world.server.calls)
    needed = Counter(json.dumps(call.body) for call in baseline.calls)
    assert not any(ADDRESS in body for body in asked + needed), "A masked address reached the provider"
    again = sum(count for body, count in (asked - needed).items() if body in needed)
    allowed = sum(not fault.startswith("provider") or "silence" in fault for fault in faults)
    assert again <= allowed, f"It asked for {again} replies again"


def check_invariants(world, operation, before):
    vault = world.vault
    now = State.of(world)
    pages = "".join(data.decode() for path, data in now.files.items() if path.startswith("wiki/"))
    assert not [remark for remark in world.remarks if pages.count(remark) != 1], "A person's text is lost"
    if operation.name == "erase":
        _check_erased(world, world.markers[operation.arguments[1]])
    else:
        assert now.log.startswith(before.log), "The log lost something"
        originals = {path: data for path, data in before.files.items() if path.startswith("raw/")}
        assert now.files.items() >= originals.items(), "An original changed"
    vault("verify", "--head", *before.heads)
    _run_with_rebuild(world, lambda: _check_closed_sources(world))
    findings = _run_with_rebuild(world, lambda: vault("lint", status=None))["findings"]
    for finding in findings:
        assert finding["severity"] != "error" and finding["code"] != "orphan", findings
    if world.has_typed:  # The ledger has yet to record it.
        vault("rebuild")
        world.has_typed = False
    assert_rebuild_changes_nothing(vault)


def _check_erased(world, marker):
    assert not [
        path for path, data in world.vault.files(".").items() if marker in path or marker.encode() in data
    ]
    assert marker not in world.vault.git("log", "--all", "--reflog", "--patch", "--text"), "It is in git"


def _check_closed_sources(world):
    """Check that an outsider sees no closed source, and that search finds each open one."""
    sources = [json.loads(data)["source"] for data in world.vault.files("ledger/sources").values()]
    closed = {world.markers.get(source["origin"]) for source in sources if source.get("access")} - {None}
    words = " ".join(world.markers.values())
    result = world.vault("search", words, "--limit", "999", "--user", "outsider", status=None)
    if result.status == 0:
        shown = json.dumps(result["hits"]) + world.vault("pages", "--user", "outsider", status=None).stdout
        assert not [marker for marker in closed if marker in shown], "An outsider sees a closed source"
        hit_origins = {hit["origin"] for hit in result["hits"]}
        wanted = {source["origin"] for source in sources if not source.get("access")} & world.markers.keys()
        assert hit_origins >= wanted, f"Search misses {wanted - hit_origins}"
    return result


def check_git_history(world):
    """One more commit takes in all that git missed."""
    world.vault.add("last.md", "Marlock is a small harbour town.")
    world.vault.git("fsck", "--no-dangling", "--no-progress")
    unsaved = world.vault.git("status", "--porcelain", "ledger", "text", "wiki", "raw/_versions")
    assert not unsaved, f"git lacks {unsaved}"
