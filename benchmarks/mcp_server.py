"""What MCP adds to a warm `search`, and whether the server's memory grows.

    python benchmarks/mcp_server.py --data FOLDER [--sources 10] [--calls 5000]

The first files of FOLDER make a small vault. Library calls, MCP calls and empty round trips take turns, so
that a busy machine slows them alike. Memory is read with `ps`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import anyio
from mcp import Client, StdioServerParameters

from citewiki import Wiki

ROUNDS = 300
WARM_UP = 30


def make_vault(folder, data, count):
    wiki = Wiki.init(folder, git=False)
    wiki.ingest(*sorted(path for path in data.iterdir() if path.is_file())[:count], model="builtin")
    return wiki


def resident_megabytes():
    """Return the memory of the server, which is the child process that has `mcp` among its arguments."""
    rows = subprocess.check_output(["ps", "-A", "-ww", "-o", "ppid=,rss=,args="], text=True).splitlines()
    (size,) = [
        fields[1] for fields in map(str.split, rows) if int(fields[0]) == os.getpid() and "mcp" in fields
    ]
    return int(size) / 1024


async def search(client, query):
    result = await client.call_tool("search", {"query": query})
    assert not result.is_error, result.content


async def compare(client, wiki, queries):
    rows = []
    for query in islice(queries, WARM_UP + ROUNDS):
        start = time.perf_counter()
        wiki.search(query)
        library = time.perf_counter()
        await client.session.send_ping()
        ping = time.perf_counter()
        await search(client, query)
        rows.append((library - start, ping - library, time.perf_counter() - ping))
    library, ping, served = (median(column) * 1000 for column in zip(*rows[WARM_UP:], strict=True))
    print(
        f"Medians of {ROUNDS}: library {library:.1f} ms, empty round trip {ping:.1f} ms, MCP {served:.1f} ms"
    )
    print(f"MCP / (library + empty round trip) = {served / (library + ping):.2f}")


async def watch_memory(client, queries, calls):
    for calls_made, query in enumerate(islice(queries, calls + 1)):
        if calls_made % max(calls // 5, 1) == 0:
            print(f"After {calls_made:,} more calls: {resident_megabytes():.1f} MB", flush=True)
        await search(client, f"{query} {calls_made}")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sources", type=int, default=10)
    parser.add_argument("--calls", type=int, default=5_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        wiki = make_vault(folder, options.data, options.sources)
        queries = cycle(page.title for page in wiki.catalog())
        arguments = ["-m", "citewiki", "mcp", "--vault", folder]
        server = StdioServerParameters(command=sys.executable, args=arguments, env={**os.environ})
        # The newest revision of the protocol has no ping.
        async with Client(server, mode="legacy") as client:
            await compare(client, wiki, queries)
            await watch_memory(client, queries, options.calls)


if __name__ == "__main__":
    anyio.run(main)
