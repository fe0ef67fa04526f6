"""Times the graph and the digest at two sizes, and sees whether clusters find planted groups.

    python benchmarks/keeping_up.py

The pages, links and history are synthetic, and are put straight into the index of an empty vault.
"""

import os
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from citewiki import Wiki
from citewiki.core.records.events import Commit, Event
from citewiki.core.records.pages import Page
from citewiki.store.index import Index
from citewiki.store.index.pages import enter_page
from citewiki.store.index.renders import record_render
from citewiki.store.queries import change_events
from citewiki.store.vault import Vault

FIELDS, LINKS_A_PAGE, SHARE_INSIDE = 10, 15, 0.7


def planted(root: Path, size: int) -> Wiki:
    wiki, chance = Wiki.init(root, git=False), random.Random(0)
    wiki.pages()
    pages = [
        Page(f"p{n}", "concept", f"wiki/concepts/{n}.md", f"Field {n % FIELDS} page {n}") for n in range(size)
    ]
    with closing(Index(Vault(wiki.root))) as index:
        index.begin()
        for number, page in enumerate(pages):
            pools = chance.choices(
                [pages[number % FIELDS :: FIELDS], pages], [SHARE_INSIDE, 1 - SHARE_INSIDE], k=LINKS_A_PAGE
            )
            enter_page(index, page)
            record_render(
                index, page.id, "", {pool[int(chance.random() ** 2 * len(pool))].path for pool in pools}, ()
            )
            event = Event("addition", "page", (page.id,), (), weight=chance.random())
            change_events.put(index, Commit(page.id, change_events.stamp(), (event,)))
        index.commit()
    return wiki


def seconds(work: Callable[[], object]) -> str:
    start = time.process_time()
    work()
    return f"{time.process_time() - start:.3f}"


def report(size: int, wiki: Wiki) -> None:
    times = {
        "graph": seconds(wiki.graph),
        "graph again": seconds(wiki.graph),
        "one cluster": seconds(lambda: wiki.graph(cluster="1")),
        "neighbourhood": seconds(lambda: wiki.neighbourhood("wiki/concepts/7.md")),
        "digest": seconds(wiki.digest),
        "a page's history": seconds(lambda: wiki.changes(page="wiki/concepts/7.md")),
    }
    found = [wiki.graph(cluster=own.id, limit=size).hubs for own in wiki.graph().clusters]
    right = sum(max(Counter(node.title.split()[1] for node in own).values()) for own in found)
    print(f"{size} pages, CPU seconds: {times}")
    print(f"  {len(found)} clusters for {FIELDS} fields, purity {right / sum(map(len, found)):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        for size in (200, 10_000):
            report(size, planted(Path(folder, str(size)), size))
