"""The faults. The product has no hook for them: Python's audit events tell of each write."""

import errno
import json
import os
import resource
import signal
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field

from fault_run.operations import Operation
from fault_run.world import faithful
from support.faults import NEEDS_ROOM, is_write
from support.provider_server import HangUp, Raw, Rejected, Silence, Stopped

KILLS = ("kill at a write", "kill at any moment")
_OF_PROCESS = (*KILLS, KILLS[0], "ctrl-c", "no room for a new file", "writes cut short")
_TROUBLES = {
    "wrong key": Rejected("key"),
    "no credit": Rejected("quota"),
    "rate limit": Rejected("rate", retry_after="0"),
    "server error": Rejected("server"),
    "gateway's page": Raw(502, "<html>Bad gateway</html>"),
    "dropped connection": HangUp(),
    "malformed reply": '{"markdown": "# Zor',
    "refusal": Stopped("refusal"),
    "silence": Silence(),
}
_watchers = []
sys.addaudithook(lambda event, arguments: [watch(event, arguments) for watch in _watchers])


@dataclass
class Run:
    status: int
    output: str
    faults: list = field(default_factory=list)
    writes: int = 0
    seconds: float = 0
    calls: tuple = ()


def in_peace(world, operation):
    """In this process, which so has all that a forked one will need."""
    writes, root, start = [], str(world.folder), time.thread_time()
    world.server.calls.clear()
    _watchers.append(lambda event, arguments: writes.append(is_write(event, arguments, root)))
    try:
        done = operation.perform(world.vault)
    finally:
        _watchers.clear()
    seconds = time.thread_time() - start
    return Run(done.status, done.stdout + done.stderr, [], sum(writes), seconds, tuple(world.server.calls))


def strike(world, operation, peace, dice, *, is_first):
    if peace.calls and dice.random() < 0.5:
        return _with_failing_provider(world, operation, peace, dice)
    if is_first and dice.random() < 0.25:
        damage = _damage(world, dice, whole=True)
        done = operation.perform(world.vault)
        return Run(done.status, done.stdout + done.stderr, damage)
    return _in_a_process(world, operation, peace, dice)


def strike_again(world, run, dice):
    """After a kill, the command that should mend things may fail too, or find a cache damaged."""
    if run.status >= 0 or (luck := dice.random()) < 0.3:
        return []
    if luck < 0.55:
        return _damage(world, dice, whole=False)
    again = _in_a_process(world, Operation("status", ("status",)), Run(0, "", writes=12, seconds=0.02), dice)
    assert '"internal"' not in again.output, again.output
    return again.faults


def _in_a_process(world, operation, peace, dice):
    fault, share, size = dice.choice(_OF_PROCESS), dice.random(), dice.choice([0, 100, 1000, 5000, 50_000])
    heard, told = os.pipe()
    if not (child := os.fork()):
        try:
            met = _arm(fault, world, peace, share, size)
            done = operation.perform(world.vault)
            signal.setitimer(signal.ITIMER_PROF, 0)
            _watchers.clear()
            output = done.stdout + done.stderr
            os.write(told, json.dumps([done.status, output, met(output)]).encode())
        except BaseException as error:
            os.write(told, json.dumps([99, repr(error), True]).encode())
        finally:
            os._exit(0)
    os.close(told)
    with os.fdopen(heard, "rb") as pipe:
        said = pipe.read()
    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status, output, has_struck = (ending, "", True) if ending else json.loads(said)
    return Run(status, output, [fault] * has_struck)


def _arm(fault, world, peace, share, size):
    """Returns what tells, from the command's output, whether the fault struck."""
    root, point, seen, met = str(world.folder), int(share * peace.writes), [], []
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if fault == "kill at any moment":  # Nothing handles SIGPROF, so it ends the process as SIGKILL does.
        signal.setitimer(signal.ITIMER_PROF, 0.001 + share * peace.seconds)

    def watch(event, arguments):
        if not is_write(event, arguments, root):
            return
        seen.append(event)
        if fault == "no room for a new file" and len(seen) > point and event in NEEDS_ROOM:
            met.append(event)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(arguments[0]))
        if len(seen) != point + 1:
            return
        if fault == "writes cut short":  # The kernel does it, so SQLite and git meet it too.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        elif fault in ("kill at a write", "ctrl-c"):
            met.append(event)
            os.kill(os.getpid(), signal.SIGINT if fault == "ctrl-c" else signal.SIGKILL)

    _watchers.append(watch)
    return lambda output: bool(met or signal.SIGXFSZ in signal.sigpending() or "git failed" in output)


def _with_failing_provider(world, operation, peace, dice):
    name, calls, met = dice.choice(list(_TROUBLES)), world.server.calls, []
    first = len(calls) + dice.randrange(max(1, len(peace.calls) - len(calls)))
    last = first + dice.choice([1, 999])

    def script(call):
        if not first <= len(calls) + len(met) - 1 < last:
            return faithful(call)
        met.append(calls.pop())
        return _TROUBLES[name]

    world.server.script = script
    done = operation.perform(world.vault, *("--timeout", "3") * (name == "silence"))
    world.server.script = faithful
    return Run(done.status, done.stdout + done.stderr, [f"provider: {name}"] * bool(met))


def _damage(world, dice, *, whole):
    """The journal, proposals and pending work are no caches, so the folder goes only without them."""
    scratch = world.vault.root / ".citewiki"
    ways = ["deleted", "cut short", "overwritten in part"]
    how = dice.choice(ways + ["outdated"] * whole + ["all deleted"] * (whole and not world.proposals))
    if how == "all deleted":
        scratch.rename(world.folder / f"scratch-{len(world.story)}")
        return ["cache: all deleted"]
    if how == "outdated":  # It is ahead of the ledger, as after a checkout of an older commit.
        other = (world.folder / "in-peace/vault/.citewiki/index.sqlite").read_bytes()
        (scratch / "index.sqlite").write_bytes(other)
        return ["cache: index of another state"]
    replies = [] if world.proposals else scratch.glob("replies/*.json")  # A proposal is made of them.
    files = sorted([*scratch.glob("*.sqlite"), *scratch.glob("*-wal"), *replies])
    with suppress(IndexError):
        data = (file := dice.choice(files)).read_bytes()
        cut = int(dice.random() * len(data))
        start = cut - cut % 4096
        spoilt = data[:start] + dice.randbytes(4096) + data[start + 4096 :]
        file.unlink() if how == "deleted" else file.write_bytes(data[:cut] if how == "cut short" else spoilt)
        return [f"cache: file {how}"] * bool(data)
    return []
