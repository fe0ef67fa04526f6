"""Times the graph and the digest at two sizes, and sees whether clusters find planted groups.

    python benchmarks/digest.py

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

FIELDS = 10
LINKS_PER_PAGE = 15
SHARE_INSIDE = 0.7
"""The share of a page's links that stay inside its field."""


def make_wiki(root: Path, size: int) -> Wiki:
    wiki = Wiki.init(root, git=False)
    wiki.pages()  # This creates the index.
    rng = random.Random(0)
    pages = []
    for number in range(size):
        title = f"Field {number % FIELDS} page {number}"
        pages.append(Page(id=f"p{number}", type="concept", path=f"wiki/concepts/{number}.md", title=title))
    with closing(Index(Vault(wiki.root))) as index:
        index.begin()
        for number, page in enumerate(pages):
            same_field = pages[number % FIELDS :: FIELDS]
            pools = rng.choices([same_field, pages], [SHARE_INSIDE, 1 - SHARE_INSIDE], k=LINKS_PER_PAGE)
            links = {pool[int(rng.random() ** 2 * len(pool))].path for pool in pools}
            enter_page(index, page)
            record_render(index, page.id, summary="", links=links, tags=())
            event = Event("addition", "page", (page.id,), (), weight=rng.random())
            change_events.put(index, Commit(page.id, change_events.stamp(), (event,)))
        index.commit()
    return wiki


def cpu_seconds(work: Callable[[], object]) -> str:
    start = time.process_time()
    work()
    return f"{time.process_time() - start:.3f}"


def report(size: int, wiki: Wiki) -> None:
    times = {
        "graph": cpu_seconds(wiki.graph),
        "graph again": cpu_seconds(wiki.graph),
        "one cluster": cpu_seconds(lambda: wiki.graph(cluster="1")),
        "neighbourhood": cpu_seconds(lambda: wiki.neighbourhood("wiki/concepts/7.md")),
        "digest": cpu_seconds(wiki.digest),
        "a page's history": cpu_seconds(lambda: wiki.changes(page="wiki/concepts/7.md")),
    }
    clusters = [wiki.graph(cluster=cluster.id, limit=size).hubs for cluster in wiki.graph().clusters]
    in_main_field = 0
    for nodes in clusters:
        fields = Counter(node.title.split()[1] for node in nodes)
        in_main_field += max(fields.values())
    purity = in_main_field / sum(map(len, clusters))
    print(f"{size} pages, CPU seconds: {times}")
    print(f"  {len(clusters)} clusters for {FIELDS} fields, purity {purity:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        for size in (200, 10_000):
            report(size, make_wiki(Path(folder, str(size)), size))
