"""The faults. The product has no hook for them: Python's audit events report each write."""

import errno
import json
import os
import resource
import signal
import sys
import time
from dataclasses import dataclass, field

from fault_run.operations import Operation
from fault_run.world import scripted_reply
from support.faults import NEEDS_ROOM, is_write
from support.provider_server import HangUp, Raw, Rejected, Silence, Stopped

KILLS = ("kill at a write", "kill at any moment")
_PROCESS_FAULTS = (*KILLS, KILLS[0], "ctrl-c", "no room for a new file", "writes cut short")
_PROVIDER_FAULTS = {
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
_watchers = []  # They get every audit event of this process.


def _notify_watchers(event, arguments):
    for watch in _watchers:
        watch(event, arguments)


sys.addaudithook(_notify_watchers)


@dataclass
class Run:
    status: int
    output: str
    faults: list = field(default_factory=list)
    writes: int = 0
    seconds: float = 0
    calls: tuple = ()


def run_baseline(world, operation):
    """Run the operation with no fault, in this process, which so loads all that a forked one will need."""
    writes = []
    root = str(world.folder)
    start = time.thread_time()
    world.server.calls.clear()
    _watchers.append(lambda event, arguments: writes.append(is_write(event, arguments, root)))
    try:
        result = operation.perform(world.vault)
    finally:
        _watchers.clear()
    seconds = time.thread_time() - start
    return Run(
        result.status,
        result.stdout + result.stderr,
        writes=sum(writes),
        seconds=seconds,
        calls=tuple(world.server.calls),
    )


def run_with_fault(world, operation, baseline, rng, *, is_first):
    if baseline.calls and rng.random() < 0.5:
        return _with_failing_provider(world, operation, baseline, rng)
    if is_first and rng.random() < 0.25:
        damage = _damage_cache(world, rng, whole=True)
        result = operation.perform(world.vault)
        return Run(result.status, result.stdout + result.stderr, damage)
    return _in_a_process(world, operation, baseline, rng)


def disturb_recovery(world, run, rng):
    """After a kill, make the command that should recover fail too, or damage a cache."""
    if run.status >= 0:
        return []
    luck = rng.random()
    if luck < 0.3:
        return []
    if luck < 0.55:
        return _damage_cache(world, rng, whole=False)
    again = _in_a_process(world, Operation("status", ("status",)), Run(0, "", writes=12, seconds=0.02), rng)
    assert '"internal"' not in again.output, again.output
    return again.faults


def _in_a_process(world, operation, baseline, rng):
    fault = rng.choice(_PROCESS_FAULTS)
    share = rng.random()
    size = rng.choice([0, 100, 1000, 5000, 50_000])
    read_end, write_end = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            has_occurred = _set_up_fault(fault, world, baseline, share, size)
            result = operation.perform(world.vault)
            signal.setitimer(signal.ITIMER_PROF, 0)
            _watchers.clear()
            output = result.stdout + result.stderr
            os.write(write_end, json.dumps([result.status, output, has_occurred(output)]).encode())
        except BaseException as error:
            os.write(write_end, json.dumps([99, repr(error), True]).encode())
        finally:
            os._exit(0)
    os.close(write_end)
    with os.fdopen(read_end, "rb") as pipe:
        report = pipe.read()
    exit_code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status, output, occurred = (exit_code, "", True) if exit_code else json.loads(report)
    return Run(status, output, [fault] if occurred else [])


def _set_up_fault(fault, world, baseline, share, size):
    """Set up the fault, and return a function that says from the command's output whether it occurred."""
    root = str(world.folder)
    writes_before_fault = int(share * baseline.writes)
    writes = []
    failed_writes = []
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if fault == "kill at any moment":  # Nothing handles SIGPROF, so it ends the process as SIGKILL does.
        signal.setitimer(signal.ITIMER_PROF, 0.001 + share * baseline.seconds)

    def watch(event, arguments):
        if not is_write(event, arguments, root):
            return
        writes.append(event)
        if fault == "no room for a new file" and len(writes) > writes_before_fault and event in NEEDS_ROOM:
            failed_writes.append(event)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(arguments[0]))
        if len(writes) != writes_before_fault + 1:
            return
        if fault == "writes cut short":  # The kernel does it, so SQLite and git meet it too.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        elif fault in ("kill at a write", "ctrl-c"):
            failed_writes.append(event)
            os.kill(os.getpid(), signal.SIGINT if fault == "ctrl-c" else signal.SIGKILL)

    _watchers.append(watch)
    return lambda output: bool(
        failed_writes or signal.SIGXFSZ in signal.sigpending() or "git failed" in output
    )


def _with_failing_provider(world, operation, baseline, rng):
    name = rng.choice(list(_PROVIDER_FAULTS))
    calls = world.server.calls
    failed_calls = []
    first = len(calls) + rng.randrange(max(1, len(baseline.calls) - len(calls)))
    last = first + rng.choice([1, 999])

    def script(call):
        if not first <= len(calls) + len(failed_calls) - 1 < last:
            return scripted_reply(call)
        failed_calls.append(calls.pop())
        return _PROVIDER_FAULTS[name]

    world.server.script = script
    options = ("--timeout", "3") if name == "silence" else ()
    result = operation.perform(world.vault, *options)
    world.server.script = scripted_reply
    return Run(result.status, result.stdout + result.stderr, [f"provider: {name}"] if failed_calls else [])


def _damage_cache(world, rng, *, whole):
    """The journal, proposals and pending work are no caches, so the folder goes only without them."""
    scratch = world.vault.root / ".citewiki"
    ways = ["deleted", "cut short", "overwritten in part"]
    if whole:
        ways.append("outdated")
        if not world.proposals:
            ways.append("all deleted")
    how = rng.choice(ways)
    if how == "all deleted":
        scratch.rename(world.folder / f"scratch-{len(world.steps)}")
        return ["cache: all deleted"]
    if how == "outdated":  # It is ahead of the ledger, as after a checkout of an older commit.
        other = (world.folder / "baseline/vault/.citewiki/index.sqlite").read_bytes()
        (scratch / "index.sqlite").write_bytes(other)
        return ["cache: index of another state"]
    replies = [] if world.proposals else scratch.glob("replies/*.json")  # A proposal is made of them.
    files = sorted([*scratch.glob("*.sqlite"), *scratch.glob("*-wal"), *replies])
    if not files:
        return []
    file = rng.choice(files)
    data = file.read_bytes()
    cut = int(rng.random() * len(data))
    start = cut - cut % 4096
    overwritten = data[:start] + rng.randbytes(4096) + data[start + 4096 :]
    if how == "deleted":
        file.unlink()
    elif how == "cut short":
        file.write_bytes(data[:cut])
    else:
        file.write_bytes(overwritten)
    return [f"cache: file {how}"] if data else []
