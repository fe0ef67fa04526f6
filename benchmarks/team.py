"""What closed sources cost a reader, and whether a busy server loses a write.

    python benchmarks/team.py --data FOLDER [--sources 40] [--writes 5]

Every fifth PEP is closed. Requests go to a real server on the loopback address, with `builtin` and
keyword search. An admin's requests are unfiltered and an outsider's filtered; they take turns, so the
ratio holds on a busy machine. "First" is a page's first request after a commit, when the filtered one is
laid out, and "again" any later one.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import quote

import httpx2

from citewiki import Wiki

USERS, WRITERS, SAMPLE = 20, 4, 40


@contextmanager
def server(root):
    command = [sys.executable, "-m", "citewiki", "serve", "--vault", root, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.terminate()


def client(url, token):
    return httpx2.Client(
        base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=600, trust_env=False
    )


def compare(label, admin, outsider, addresses):
    seconds = {admin: [], outsider: []}
    for turn, address in enumerate(addresses):
        for own in (admin, outsider)[:: 1 if turn % 2 else -1]:
            start = time.perf_counter()
            own.get(address).raise_for_status()
            seconds[own].append(time.perf_counter() - start)
    plain, filtered = (median(own) * 1000 for own in seconds.values())
    total = sum(seconds[outsider]) / sum(seconds[admin])
    print(f"{label:<20} {plain:>10.1f} {filtered:>10.1f} {filtered / plain:>8.2f} {total:>8.2f}")


def measure_filtering(wiki, url):
    admin, outsider = (client(url, wiki.add_user(role, role=role).token) for role in ("admin", "reader"))
    stored = {page.path for page in wiki.pages()}
    pages = [page for page in Wiki(wiki.root, user="reader").pages() if page.path in stored]
    warming, *pages = random.Random(1).sample(pages, min(2 * SAMPLE + 1, len(pages)))
    for own in (admin, outsider):
        own.get(f"/{quote(warming.path[:-3])}")
        own.get("/api/search?q=warming")
    print(f"{'median ms':<20} {'unfiltered':>10} {'filtered':>10} {'ratio':>8} {'of sums':>8}")
    for kind, addresses in (
        ("reader page", [f"/{quote(page.path[:-3])}" for page in pages[::2]]),
        ("API page", [f"/api/show?page={quote(page.path)}" for page in pages[1::2]]),
        ("search", [f"/api/search?q={quote(page.summary[:80] or page.title)}" for page in pages[::2]]),
    ):
        compare(f"{kind}, first", admin, outsider, addresses)
        compare(f"{kind}, again", admin, outsider, addresses)


def write(session, name, count, access):
    """Returns the id and the telling word of each write that the server acknowledged."""
    done = []
    for number in range(count):
        word = f"{name}x{number}"
        text = f"# Note {word}\n\nThe wheel format was checked in trial {word}.\n"
        reply = session.post("/api/ingest", files={"files": (f"{word}.md", text)}, data=access)
        done += [(own["id"], word) for own in reply.json().get("sources", ()) if own["state"] == "added"]
    return done


def read(session, stop, is_outsider):
    requests = failures = leaks = 0
    while not stop.wait(0.5):
        for address in ("/api/search?q=wheel trial", "/api/show?page=wheel"):
            reply = session.get(address)
            requests, failures = requests + 1, failures + (reply.status_code != 200)
            leaks += is_outsider and "closedwriter" in reply.text
    return requests, failures, leaks


def measure_writing(wiki, url, count):
    stop = threading.Event()
    with ThreadPoolExecutor(USERS) as pool:
        users = []
        for number in range(USERS):
            groups, writes = ["hr"] * (number % 2), number < WRITERS
            name = f"{'closed' if groups else 'open'}{'writer' if writes else 'reader'}{number}"
            token = wiki.add_user(name, role="contributor" if writes else "reader", groups=groups).token
            users.append((client(url, token), name, groups))
        writers = [
            pool.submit(write, session, name, count, {"access": "hr"} if groups else {})
            for session, name, groups in users[:WRITERS]
        ]
        readers = [pool.submit(read, session, stop, not groups) for session, _, groups in users[WRITERS:]]
        try:
            acknowledged = [own for writer in writers for own in writer.result()]
        finally:
            stop.set()
    requests, failures, leaks = map(sum, zip(*(own.result() for own in readers), strict=True))
    return acknowledged, f"{requests} reads meanwhile, {failures} failed, {leaks} showed a closed write"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sources", type=int, default=40)
    parser.add_argument("--writes", type=int, default=5, help="For each writer.")
    options = parser.parse_args()
    files = random.Random(1).sample(sorted((options.data / "peps" / "docs").iterdir()), options.sources)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=f"{folder}/config", CITEWIKI_LOCAL="off", CITEWIKI_MODEL="builtin")
        wiki = Wiki.init(f"{folder}/vault")
        wiki.ingest(*files[::5], access="hr")
        wiki.ingest(*(file for file in files if file not in files[::5]))
        print(f"{len(files)} sources, {len(files[::5])} of them closed, {len(wiki.pages())} pages")
        with server(str(wiki.root)) as url:
            measure_filtering(wiki, url)
            acknowledged, reads = measure_writing(wiki, url, options.writes)
        wiki.rebuild()
        lost = [
            word for source, word in acknowledged if source not in {own.source for own in wiki.search(word)}
        ]
        sent = WRITERS * options.writes
        print(f"{USERS} users, {WRITERS} writers: {len(acknowledged)} of {sent} writes acknowledged")
        print(f"{len(lost)} lost after a rebuild from the ledger, verify says {wiki.verify().ok}")
        print(reads)


if __name__ == "__main__":
    main()
