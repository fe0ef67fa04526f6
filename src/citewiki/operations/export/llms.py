"""`llms.txt`: a map of the pages for a language model, beside the pages as plain Markdown."""

from collections.abc import Iterator
from itertools import groupby

from citewiki.core.records.pages import OVERVIEW, SOURCE, UNLISTED
from citewiki.operations.export.edition import Edition, Leaf
from citewiki.operations.export.markdown import Converted
from citewiki.operations.export.portable_links import Relinker, bullet, lines
from citewiki.store.schema.model import plural
from citewiki.store.schema.wording import words_in
from citewiki.text.escaping import escape
from citewiki.text.sentences import one_line, shorten

_MAP, _WHOLE = "llms.txt", "llms-full.txt"
_LONGEST_NOTE = 160
_HOW_TO_READ = "Each statement cites a quote, and each quote links to its place in the source's text."


def llms_files(edition: Edition) -> Iterator[tuple[str, bytes]]:
    leaves = [*edition.pages(), *edition.texts()]
    converted = Converted(edition, leaves, edition.vault.layout.in_home)
    for leaf in converted.leaves:
        yield leaf.path, leaf.body.lstrip().encode()
    yield from converted.images.items()
    purpose = edition.schema.purpose or "A wiki that is compiled from sources."
    opening = [f"# {escape(edition.vault.root.name)}", "", f"> {escape(purpose)}", "", _HOW_TO_READ]
    listed = sorted((leaf for leaf in leaves if leaf.type not in UNLISTED), key=_order)
    yield (
        _MAP,
        lines(
            opening,
            *(_section(edition, kind, list(own)) for kind, own in groupby(listed, lambda leaf: leaf.type)),
        ),
    )
    relinker = Relinker(
        {leaf.path: edition.vault.layout.in_home(leaf.path) for leaf in leaves}, lambda _: None
    )
    yield _WHOLE, lines(opening, (relinker.convert(leaf.body, _WHOLE) for leaf in listed if leaf.page))


def _order(leaf: Leaf) -> tuple[int, str, str, str]:
    return {OVERVIEW: 0, SOURCE: 2, "text": 3}.get(leaf.type, 1), leaf.type, leaf.title.casefold(), leaf.path


def _section(edition: Edition, kind: str, leaves: list[Leaf]) -> Iterator[str]:
    """A reader that is short of room may skip the section named Optional."""
    heading = "Optional" if kind == "text" else words_in("en").get(f"type_{kind}", plural(kind).capitalize())
    yield f"\n## {escape(heading)}\n"
    for leaf in leaves:
        note = "full text" if kind == "text" else shorten(one_line(leaf.summary), _LONGEST_NOTE)
        yield bullet(leaf.title, edition.vault.layout.in_home(leaf.path), _MAP, note)
