"""Which version of a page a person had open, as the revision id in the saved file tells."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

from citewiki.core.records.pages import LastRender
from citewiki.core.records.revisions import Revision


@dataclass(frozen=True)
class Baseline:
    """What citewiki had generated in a saved file, as the hashes of `fingerprints.py`."""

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


def find_baseline(
    named_ids: Sequence[str], last_render: LastRender, revisions: Sequence[Revision]
) -> Baseline:
    """Return the baseline of a file that names these revisions.

    A file names several after two clones' versions were joined, and none if it has lost its properties.
    """
    last_hashes = frozenset(last_render.fragments.split())
    ever = last_hashes.union(*(revision.added.split() for revision in revisions))
    versions = []
    for revision_id in named_ids:
        is_last = revision_id == last_render.revision
        versions.append(last_hashes if is_last else _replay(revision_id, revisions))
    if not versions or not all(versions):
        return Baseline(
            possible=ever,
            certain=frozenset(),
            ever=ever,
            personal=frozenset(),
            is_known=False,
            is_older=False,
        )
    personal = [frozenset(revision.personal.split()) for revision in revisions if revision.id in named_ids]
    return Baseline(
        possible=frozenset.union(*versions),
        certain=frozenset.intersection(*versions),
        ever=ever,
        personal=frozenset.intersection(*personal) if personal else frozenset(),
        is_known=True,
        is_older=bool(last_render.revision) and last_render.revision not in named_ids,
    )


def _replay(revision_id: str, revisions: Sequence[Revision]) -> frozenset[str]:
    """Return a revision's hashes by applying the differences that lead to it. An unknown one has none."""
    hashes: set[str] = set()
    for revision in _find_path(revision_id, revisions):
        hashes.difference_update(revision.dropped.split())
        hashes.update(revision.added.split())
    return frozenset(hashes)


def _find_path(revision_id: str, revisions: Sequence[Revision]) -> list[Revision]:
    """Return a shortest chain of differences from the empty page. Any chain gives the same content."""
    successors = defaultdict(list)
    for revision in revisions:
        successors[revision.previous].append(revision)
    reached_by: dict[str, Revision] = {}
    queue = deque([""])
    while queue:
        for revision in successors[queue.popleft()]:
            if revision.id not in reached_by:
                reached_by[revision.id] = revision
                queue.append(revision.id)
    path = []
    while revision_id in reached_by:
        path.append(reached_by[revision_id])
        revision_id = path[-1].previous
    return path[::-1]
