"""Which version of a page a person had open, as the revision id in the saved file tells."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from citewiki.core.records.pages import LastRender
from citewiki.core.records.revisions import Revision


@dataclass(frozen=True)
class Baseline:
    """What citewiki had generated in a saved file, as the hashes of `fragments.py`."""

    possible: frozenset[str]
    """All that the file may have held when it was opened."""
    certain: frozenset[str]
    """What it surely held. Only this can have been deleted."""
    ever: frozenset[str]
    """All that any version of the page held."""
    personal: frozenset[str]
    """People's text that it surely held, if it is an older copy."""
    is_known: bool
    """Whether the file names a revision that the ledger has."""
    is_older: bool
    """Whether that is another revision than the last one written."""


def find_baseline(named: Sequence[str], printed: LastRender, revisions: Sequence[Revision]) -> Baseline:
    """A file names several revisions after two clones' versions were joined, and none without properties."""
    last = frozenset(printed.fragments.split())
    ever = last.union(*(revision.added.split() for revision in revisions))
    contents = [last if name == printed.revision else _content(name, revisions) for name in named]
    if not contents or not all(contents):
        return Baseline(ever, frozenset(), ever, frozenset(), is_known=False, is_older=False)
    held = [frozenset(revision.personal.split()) for revision in revisions if revision.id in named]
    return Baseline(
        possible=frozenset.union(*contents),
        certain=frozenset.intersection(*contents),
        ever=ever,
        personal=frozenset.intersection(*held) if held else frozenset(),
        is_known=True,
        is_older=bool(printed.revision) and printed.revision not in named,
    )


def _content(wanted: str, revisions: Sequence[Revision]) -> frozenset[str]:
    """Replay the differences up to a revision. Any path to it gives the same content."""
    successors = defaultdict(list)
    for revision in revisions:
        successors[revision.previous].append(revision)
    reached_by: dict[str, Revision] = {}
    queue = [""]
    for current in queue:
        for revision in successors[current]:
            if revision.id not in reached_by:
                reached_by[revision.id] = revision
                queue.append(revision.id)
    path = []
    while wanted in reached_by:
        path.append(reached_by[wanted])
        wanted = path[-1].previous
    content: set[str] = set()
    for revision in reversed(path):
        content.difference_update(revision.dropped.split())
        content.update(revision.added.split())
    return frozenset(content)
