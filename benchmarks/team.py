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
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import quote

import httpx2

from citewiki import Wiki

USERS = 20
WRITERS = 4
SAMPLE = 40


@contextmanager
def serving(root):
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
        order = (admin, outsider) if turn % 2 else (outsider, admin)
        for session in order:
            start = time.perf_counter()
            session.get(address).raise_for_status()
            seconds[session].append(time.perf_counter() - start)
    plain, filtered = (median(times) * 1000 for times in seconds.values())
    total = sum(seconds[outsider]) / sum(seconds[admin])
    print(f"{label:<20} {plain:>10.1f} {filtered:>10.1f} {filtered / plain:>8.2f} {total:>8.2f}")


def measure_filtering(wiki, url):
    admin, outsider = (client(url, wiki.add_user(role, role=role).token) for role in ("admin", "reader"))
    stored = {page.path for page in wiki.pages()}
    pages = [page for page in Wiki(wiki.root, user="reader").pages() if page.path in stored]
    warming, *pages = random.Random(1).sample(pages, min(2 * SAMPLE + 1, len(pages)))
    for session in (admin, outsider):
        session.get(f"/{quote(warming.path[:-3])}")
        session.get("/api/search?q=warming")
    print(f"{'median ms':<20} {'unfiltered':>10} {'filtered':>10} {'ratio':>8} {'of sums':>8}")
    for kind, addresses in (
        ("reader page", [f"/{quote(page.path[:-3])}" for page in pages[::2]]),
        ("API page", [f"/api/show?page={quote(page.path)}" for page in pages[1::2]]),
        ("search", [f"/api/search?q={quote(page.summary[:80] or page.title)}" for page in pages[::2]]),
    ):
        compare(f"{kind}, first", admin, outsider, addresses)
        compare(f"{kind}, again", admin, outsider, addresses)


def upload_notes(session, name, count, access):
    """Return the source's id and a unique word for each write that the server acknowledged."""
    acknowledged = []
    for number in range(count):
        word = f"{name}x{number}"
        text = f"# Note {word}\n\nThe wheel format was checked in trial {word}.\n"
        reply = session.post("/api/ingest", files={"files": (f"{word}.md", text)}, data=access)
        for source in reply.json().get("sources", ()):
            if source["state"] == "added":
                acknowledged.append((source["id"], word))
    return acknowledged


def read_until(session, stop, is_outsider):
    counts = Counter()
    while not stop.wait(0.5):
        for address in ("/api/search?q=wheel trial", "/api/show?page=wheel"):
            reply = session.get(address)
            counts["requests"] += 1
            if reply.status_code != 200:
                counts["failures"] += 1
            if is_outsider and "closedwriter" in reply.text:
                counts["leaks"] += 1
    return counts


def measure_writing(wiki, url, count):
    """Return the writes that the server acknowledged, and a line on the reads."""
    stop = threading.Event()
    acknowledged = []
    with ThreadPoolExecutor(USERS) as pool:
        users = []
        for number in range(USERS):
            groups = ["hr"] if number % 2 else []
            is_writer = number < WRITERS
            name = f"{'closed' if groups else 'open'}{'writer' if is_writer else 'reader'}{number}"
            token = wiki.add_user(name, role="contributor" if is_writer else "reader", groups=groups).token
            users.append((client(url, token), name, groups))
        writers = []
        for session, name, groups in users[:WRITERS]:
            access = {"access": "hr"} if groups else {}
            writers.append(pool.submit(upload_notes, session, name, count, access))
        readers = []
        for session, _, groups in users[WRITERS:]:
            readers.append(pool.submit(read_until, session, stop, is_outsider=not groups))
        try:
            for writer in writers:
                acknowledged += writer.result()
        finally:
            stop.set()
    counts = Counter()
    for reader in readers:
        counts += reader.result()
    reads = f"{counts['requests']} reads meanwhile, {counts['failures']} failed"
    return acknowledged, f"{reads}, {counts['leaks']} showed a closed write"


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
        with serving(str(wiki.root)) as url:
            measure_filtering(wiki, url)
            acknowledged, reads = measure_writing(wiki, url, options.writes)
        wiki.rebuild()
        lost = []
        for source_id, word in acknowledged:
            if source_id not in {hit.source for hit in wiki.search(word)}:
                lost.append(word)
        sent = WRITERS * options.writes
        print(f"{USERS} users, {WRITERS} writers: {len(acknowledged)} of {sent} writes acknowledged")
        print(f"{len(lost)} lost after a rebuild from the ledger, verify says {wiki.verify().ok}")
        print(reads)


if __name__ == "__main__":
    main()
