"""A long run of random operations, each of which meets a fault.

    python benchmarks/faults.py [--histories 36] [--seed 1] [--only N...] [--jobs N]

Each history is a new vault with git, tiny fictional sources and a scripted provider on the loopback
address. Each step runs from the same files first in peace, which shows what it should do and where a
fault can strike, and then with a fault, up to four times while it has changed nothing.
`fault_run/checks.py` has what must hold. A fault counts only if it struck. The folder of a history that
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

from fault_run import checks, operations, strikes
from fault_run.world import World
from pytest import MonkeyPatch

from support.cli_driver import isolate
from support.provider_server import ProviderServer

STEPS, ATTEMPTS = 20, 4


def step(world, seed, tally):
    dice = random.Random(seed)
    operation = operations.draw(world, dice)
    world.story.append(str(operation))
    before = checks.State.of(world)
    with world.put_back():
        peace = strikes.in_peace(world, operation)
        after = checks.State.of(world)
    checks.ran_in_peace(world, operation, peace, before, after)
    if peace.status == 2:
        return
    world.server.calls.clear()
    struck = []
    for attempt in range(ATTEMPTS):
        run = strikes.strike(world, operation, peace, dice, is_first=not attempt)
        checks.ended_well(run)
        faults = run.faults + strikes.strike_again(world, run, dice)
        world.story.append(f"  met {faults}, and ended with {run.status}")
        outcome = checks.all_or_nothing(world, operation, run, before, after)
        struck += faults
        tally.update([f"operation: {operation.name}", f"outcome: {outcome}"] * bool(faults))
        if outcome != checks.NOTHING:
            break
    checks.can_be_finished(world, operation, outcome, after)
    checks.asked_nothing_twice(world, peace, struck)
    checks.invariants_hold(world, operation, before)
    tally.update(f"fault: {own}" for own in struck)
    tally["faults"] += len(struck)


def history(seed):
    folder, tally, start = Path(tempfile.mkdtemp(prefix="faults-")), Counter(histories=1), sum(os.times()[:4])
    with MonkeyPatch.context() as patch, ProviderServer() as server:
        isolate(patch, folder / "live")
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setattr("citewiki.llm.retry.FIRST_PAUSE", 0.001)
        patch.setattr("secrets.token_hex", operations.token_hex)
        world = World(folder, server, random.Random(seed))
        try:
            for number in range(STEPS):
                step(world, f"{seed}/{number}", tally)
            checks.history_is_sound(world)
        except Exception:
            tally["failed histories"] += 1
            told = [f"History {seed} failed, and is in {folder}", *world.story, traceback.format_exc()]
            print("\n".join(told), flush=True)
        else:
            shutil.rmtree(folder)
    tally["CPU seconds"] = round(sum(os.times()[:4]) - start)
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--histories", type=int, default=36)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--only", type=int, nargs="+", metavar="N")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    given = parser.parse_args()
    tally = Counter({"failed histories": 0})
    with ProcessPoolExecutor(given.jobs) as pool:
        seeds = [f"{given.seed}/{number}" for number in given.only or range(given.histories)]
        for done in as_completed(pool.submit(history, seed) for seed in seeds):
            tally.update(done.result())
            print(f"{tally['histories']} histories, {tally['faults']} faults", file=sys.stderr)
    for name, count in sorted(tally.items()):
        print(f"{count:6}  {name}")
    return bool(tally["failed histories"])


if __name__ == "__main__":
    sys.exit(main())
