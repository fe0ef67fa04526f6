"""Serves two ready vaults: a page's time in each, and then many readers during an ingest.

    python benchmarks/reader.py SMALL LARGE [--data FOLDER]

SMALL has about 200 pages and LARGE about 10,000. Neither gains a source: the ingest goes into a copy of
SMALL. It adds the files in FOLDER, or the project's examples. With no LARGE only that second part runs.
The exit status is 1 if a target is missed.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx2

EXAMPLES = Path(__file__).resolve().parent.parent / "examples/sources"
PAGES = 60
ROUNDS = 5
MAX_RATIO = 1.5
READERS = 20
LONGEST_PAUSE = 2
"""Seconds between one reader's requests."""
CITEWIKI = (sys.executable, "-m", "citewiki")


def client(url):
    return httpx2.Client(base_url=url, timeout=600, trust_env=False)


@contextmanager
def serving(vault):
    command = [*CITEWIKI, "serve", "--vault", vault, "--model", "builtin", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


def sample_pages(http):
    """Return the number of pages, and the title and address of some of them at random."""
    pages = http.get("/api/pages").raise_for_status().json()["pages"]
    chosen = random.Random(0).sample(pages, min(PAGES, len(pages)))
    return len(pages), [(page["title"], "/" + quote(page["path"].removesuffix(".md"))) for page in chosen]


def timed_get(http, address):
    start = time.perf_counter()
    reply = http.get(address)
    return time.perf_counter() - start, reply


def page_times(small, large):
    """The two servers take turns, so that both meet the same load on the machine."""
    with (
        serving(small) as small_url,
        serving(large) as large_url,
        client(small_url) as first,
        client(large_url) as second,
    ):
        samples = {http: sample_pages(http) for http in (first, second)}
        times = {http: {} for http in samples}
        sizes = {http: [] for http in samples}
        for turn in range(ROUNDS * PAGES):
            for http, (_, pages) in samples.items():
                address = pages[turn % len(pages)][1]
                seconds, reply = timed_get(http, address)
                times[http].setdefault(address, []).append(seconds)
                sizes[http].append(len(reply.raise_for_status().content))
    medians = [
        statistics.median(map(statistics.median, by_address.values())) for by_address in times.values()
    ]
    for (count, _), median, size in zip(samples.values(), medians, sizes.values(), strict=True):
        kilobytes = statistics.median(size) / 1000
        print(f"{count:,} pages: the median page takes {median * 1000:.1f} ms, and is {kilobytes:.0f} KB")
    print(f"Ratio: {medians[1] / medians[0]:.2f} (at most {MAX_RATIO})")
    return medians[1] / medians[0] <= MAX_RATIO


def read_during(ingests, url, addresses, seed):
    """Request pages until the ingests end, and return the status and the seconds of each request."""
    rng = random.Random(seed)
    replies = []
    with client(url) as http:
        while not all(ingest.done() for ingest in ingests):
            try:
                seconds, reply = timed_get(http, rng.choice(addresses))
                replies.append((reply.status_code, seconds))
            except httpx2.TransportError as error:
                replies.append((type(error).__name__, 0))
            time.sleep(rng.uniform(0, LONGEST_PAUSE))
    return replies


def ingest_by_command(vault, files):
    command = [*CITEWIKI, "ingest", "--vault", vault, "--model", "builtin", "--json", *files]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def ingest_by_upload(http, files):
    return http.post(
        "/api/ingest", files=[("files", (file.name, file.read_bytes())) for file in files]
    ).json()


def readers_during_ingest(vault, sources):
    """Half of the files come in through another process, and half through the server itself."""
    files = sorted(file for file in sources.rglob("*") if file.is_file())
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(vault, Path(folder, "vault"))
        with serving(copy) as url, client(url) as http, ThreadPoolExecutor(READERS + 2) as pool:
            pages = sample_pages(http)[1]
            searches = [f"/search/brief?q={quote(title)}" for title, _ in pages[:10]]
            addresses = [*(address for _, address in pages), *searches, "/", "/wiki/index", "/wiki/overview"]
            ingests = [
                pool.submit(ingest_by_command, copy, files[::2]),
                pool.submit(ingest_by_upload, http, files[1::2]),
            ]
            runs = list(pool.map(lambda seed: read_during(ingests, url, addresses, seed), range(READERS)))
    added = 0
    for ingest in ingests:
        added += sum(source["state"] == "added" for source in ingest.result()["sources"])
    replies = []
    for run in runs:
        replies += run
    errors = Counter(status for status, _ in replies if status not in (200, 303))
    seconds = sorted(duration for _, duration in replies)
    print(f"{READERS} readers made {len(replies):,} requests while {added} sources were added")
    print(
        f"Errors: {dict(errors) or 0}. Median {statistics.median(seconds):.2f} s, slowest {seconds[-1]:.2f} s"
    )
    return bool(added) and not errors


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("small", type=Path)
    parser.add_argument("large", type=Path, nargs="?")
    parser.add_argument("--data", type=Path, default=EXAMPLES, metavar="FOLDER")
    options = parser.parse_args()
    is_flat = page_times(options.small, options.large) if options.large else True
    return int(not (readers_during_ingest(options.small, options.data) and is_flat))


if __name__ == "__main__":
    sys.exit(main())
