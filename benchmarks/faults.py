"""A long run of random operations, each of which meets a fault.

    python benchmarks/faults.py [--histories 36] [--seed 1] [--only N...] [--jobs N]

Each history is a new vault with git, tiny fictional sources and a scripted provider on the loopback
address. Each step runs from the same files first with no fault, which shows what it should do and where a
fault can occur, and then with a fault, up to four times while it has changed nothing.
`fault_run/checks.py` has what must hold. A fault counts only if it occurred. The folder of a history that
fails is kept, and `--only N` runs that one again. The seed fixes the operations and the kinds of fault,
but not the moment of a timed kill. Linux only.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from fault_run import checks, injection, operations
from fault_run.world import World
from pytest import MonkeyPatch

from support.cli_driver import isolate
from support.provider_server import ProviderServer

STEPS = 20
ATTEMPTS = 4


def run_step(world, seed, counts):
    rng = random.Random(seed)
    operation = operations.choose_operation(world, rng)
    world.steps.append(str(operation))
    before = checks.State.of(world)
    with world.restored_afterwards():
        baseline = injection.run_baseline(world, operation)
        after = checks.State.of(world)
    checks.check_baseline(world, operation, baseline, before, after)
    if baseline.status == 2:
        return
    world.server.calls.clear()
    all_faults = []
    for attempt in range(ATTEMPTS):
        run = injection.run_with_fault(world, operation, baseline, rng, is_first=attempt == 0)
        checks.check_exit(run)
        faults = run.faults + injection.disturb_recovery(world, run, rng)
        world.steps.append(f"  met {faults}, and ended with {run.status}")
        outcome = checks.check_all_or_nothing(world, operation, run, before, after)
        all_faults += faults
        if faults:
            counts.update([f"operation: {operation.name}", f"outcome: {outcome}"])
        if outcome != checks.NOTHING:
            break
    checks.check_can_be_finished(world, operation, outcome, after)
    checks.check_nothing_asked_twice(world, baseline, all_faults)
    checks.check_invariants(world, operation, before)
    counts.update(f"fault: {fault}" for fault in all_faults)
    counts["faults"] += len(all_faults)


def run_history(seed):
    folder = Path(tempfile.mkdtemp(prefix="faults-"))
    counts = Counter(histories=1)
    start = sum(os.times()[:4])
    with MonkeyPatch.context() as patch, ProviderServer() as server:
        isolate(patch, folder / "live")
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setattr("citewiki.llm.retry.FIRST_PAUSE", 0.001)
        patch.setattr("secrets.token_hex", operations.token_hex)
        world = World(folder, server, random.Random(seed))
        try:
            for number in range(STEPS):
                run_step(world, f"{seed}/{number}", counts)
            checks.check_git_history(world)
        except Exception:
            counts["failed histories"] += 1
            lines = [f"History {seed} failed, and is in {folder}", *world.steps, traceback.format_exc()]
            print("\n".join(lines), flush=True)
        else:
            shutil.rmtree(folder)
    counts["CPU seconds"] = round(sum(os.times()[:4]) - start)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--histories", type=int, default=36)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--only", type=int, nargs="+", metavar="N")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    counts = Counter({"failed histories": 0})
    with ProcessPoolExecutor(options.jobs) as pool:
        seeds = [f"{options.seed}/{number}" for number in options.only or range(options.histories)]
        for future in as_completed(pool.submit(run_history, seed) for seed in seeds):
            counts.update(future.result())
            print(f"{counts['histories']} histories, {counts['faults']} faults", file=sys.stderr)
    for name, count in sorted(counts.items()):
        print(f"{count:6}  {name}")
    return bool(counts["failed histories"])


if __name__ == "__main__":
    sys.exit(main())
