"""What more workers gain, and how much of an ingest stays with the one writer.

    python benchmarks/cluster.py throughput [--sources 72] [--delay 5]
    python benchmarks/cluster.py share [--sources 2000] [--data FOLDER...]

`throughput` ingests corpus.py's sources with a scripted provider that takes --delay seconds for each call.
Each worker has one thread. Times are those of whole processes, and the workers have loaded their libraries.
The runs go side by side, so they meet the same load.

`share` gives the CPU time of the ingest's own process, with its git, beside that of the scheduler and two
workers. Each FOLDER holds real files. The provider answers at once, and says nothing of quality.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import corpus
import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.cluster import Cluster
from support.provider_server import ProviderServer

WITH_MODEL = 10
"""One source in so many is ingested with the provider, and embedded."""


@dataclass(frozen=True)
class TimedIngest:
    result: dict
    seconds: float
    cpu_seconds: float


def ingest(folder, sources, *options, embed=False):
    """Ingest into a new vault, in a process of its own."""
    vault = tempfile.mkdtemp(dir=folder)
    citewiki = [sys.executable, "-m", "citewiki"]
    environment = os.environ | {"CITEWIKI_LOCAL": "on" if embed else "off", "XDG_CONFIG_HOME": str(folder)}
    subprocess.run([*citewiki, "init", vault], check=True, capture_output=True, env=environment)
    cpu_before = children_cpu_seconds()
    start = time.monotonic()
    command = [*citewiki, "ingest", "--vault", vault, "--json", sources, *options]
    process = subprocess.run(command, capture_output=True, env=environment, check=False)
    seconds = time.monotonic() - start
    cpu_seconds = children_cpu_seconds() - cpu_before
    if process.returncode > 1:
        sys.exit(process.stdout.decode())
    return TimedIngest(json.loads(process.stdout), seconds, cpu_seconds)


def children_cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def write_corpus(folder, count):
    corpus.write(folder / f"sources-{count}", range(count))
    return folder / f"sources-{count}"


@contextmanager
def running_cluster(workers):
    with (
        tempfile.TemporaryDirectory() as name,
        Cluster(Path(name), {}) as cluster,
        ProviderServer() as server,
    ):
        cluster.grow_to(workers)
        yield Path(name), cluster, server


def time_slow_provider(options, slots, is_remote):
    """Return the number of calls that an ingest made, and its seconds."""

    def reply_slowly(call):
        time.sleep(options.delay)
        return call.good_reply

    with running_cluster(slots if is_remote else 0) as (folder, cluster, server):
        flags = ("--scheduler", cluster.address) if is_remote else ("--parallel", str(slots))
        ingest(folder, write_corpus(folder, 6), *server.options("openai"), *flags)
        server.script = reply_slowly
        sources = write_corpus(folder, options.sources or 72)
        run = ingest(folder, sources, *server.options("openai"), *flags)
        return run.result["usage"]["calls"], run.seconds


def measure_throughput(options):
    runs = {"1 worker": (1, True), "4 workers": (4, True), "No cluster, `--parallel 4`": (4, False)}
    with ThreadPoolExecutor(len(runs)) as pool:
        results = list(pool.map(lambda run: time_slow_provider(options, *run), runs.values()))
    print("| Run | Calls | Throughput over one worker's | Share of the time that each slot has a call |")
    for (name, (slots, _)), (calls, seconds) in zip(runs.items(), results, strict=True):
        busy = calls * options.delay / slots / seconds
        print(f"| {name} | {calls} | {results[0][1] / seconds:.2f} | {busy:.0%} |")


def measure_shares(folder, cluster, server, options):
    count = options.sources or 2_000
    cluster_flags = ("--scheduler", cluster.address)
    model_flags = server.options("openai")
    many_notes = write_corpus(folder, count)
    few_notes = write_corpus(folder, count // WITH_MODEL)
    ingest(folder, write_corpus(folder, 12), *cluster_flags, *model_flags, embed=True)
    runs = [
        ("Short notes, `builtin`", many_notes, (), False),
        ("Short notes, `builtin`, embedded", few_notes, (), True),
        ("Short notes, scripted provider", few_notes, model_flags, False),
    ]
    for data_folder in options.data:
        runs.append((f"{data_folder.name}, `builtin`", data_folder, (), False))
    print("| Ingest | Sources | Calls | Writer's CPU ms each | Writer | Scheduler | Workers | Ceiling |")
    for name, sources, flags, embed in runs:
        scheduler_before = cpu_seconds_of([cluster.scheduler])
        workers_before = cpu_seconds_of(cluster.workers.values())
        run = ingest(folder, sources, *cluster_flags, *flags, embed=embed)
        writer = run.cpu_seconds
        scheduler = cpu_seconds_of([cluster.scheduler]) - scheduler_before
        workers = cpu_seconds_of(cluster.workers.values()) - workers_before
        added = sum(source["state"] == "added" for source in run.result["sources"])
        total = writer + scheduler + workers
        shares = " | ".join(f"{seconds / total:.0%}" for seconds in (writer, scheduler, workers))
        counts = f"{added:,} | {run.result['usage']['calls']:,} | {1000 * writer / added:.0f}"
        print(f"| {name} | {counts} | {shares} | {(writer + workers) / writer:.1f} |", flush=True)


def cpu_seconds_of(processes):
    """Return the CPU time that these running processes and their children have used."""
    seconds = 0
    for process in processes:
        parent = psutil.Process(process.pid)
        for member in (parent, *parent.children()):
            seconds += sum(member.cpu_times()[:4])
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=("throughput", "share"))
    parser.add_argument("--sources", type=int)
    parser.add_argument("--delay", type=float, default=5)
    parser.add_argument("--data", type=Path, nargs="*", default=[])
    options = parser.parse_args()
    os.environ |= {"OPENAI_API_KEY": "none", "NO_PROXY": "127.0.0.1"}
    if options.measure == "throughput":
        measure_throughput(options)
    else:
        with running_cluster(2) as (folder, cluster, server):
            measure_shares(folder, cluster, server, options)


if __name__ == "__main__":
    main()
