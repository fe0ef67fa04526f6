"""Open Knowledge Format 0.2."""

from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import PurePosixPath

import regex
import yaml

from citewiki.core.records.pages import INDEX
from citewiki.core.records.sources import Source
from citewiki.operations.export.edition import Edition, Leaf
from citewiki.operations.export.markdown import Converted, log_text
from citewiki.operations.export.portable_links import bullet, lines, relative
from citewiki.render.layouts.conflict_list import is_list_path
from citewiki.render.links import full_title
from citewiki.text.escaping import escape
from citewiki.text.sentences import one_line, shorten

_RESERVED = ("index.md", "log.md")
_LOG_ENTRY = regex.compile(r"^## \[(\d{4}-\d\d-\d\d)\] (.*)((?:\n+- .*)*)", regex.MULTILINE)
_LONGEST_DESCRIPTION = 200


def okf_files(edition: Edition) -> Iterator[tuple[str, bytes]]:
    leaves = [leaf for leaf in (*edition.pages(), *edition.texts()) if not _is_our_index(edition, leaf)]
    converted = Converted(edition, leaves, lambda path: _place(edition.vault.layout.in_home(path)))
    for leaf in converted.leaves:
        properties = yaml.safe_dump(
            _properties(edition, leaf), allow_unicode=True, sort_keys=False, width=10_000
        )
        yield leaf.path, f"---\n{properties}---\n{leaf.body}".encode()
    yield from converted.images.items()
    yield from _indexes(converted.leaves)
    if log := log_text(edition):
        yield "log.md", _log(log)


def _is_our_index(edition: Edition, leaf: Leaf) -> bool:
    """The bundle has indexes of its own. The list of conflicts is no mere index, so it stays."""
    is_index = leaf.page and INDEX in (leaf.page.id, leaf.page.of) and not leaf.page.keys
    return bool(is_index) and not is_list_path(edition.view, leaf.path)


def _place(path: str) -> str:
    own = PurePosixPath(path)
    return str(own.with_stem(f"{own.stem} (page)") if own.name.lower() in _RESERVED else own)


def _properties(edition: Edition, leaf: Leaf) -> dict[str, object]:
    page = leaf.page
    generated = {"by": f"citewiki/{version('citewiki')}", "at": f"{leaf.updated[:10]}T00:00:00+00:00"}
    properties = {
        "type": leaf.type,
        "title": leaf.title,
        "description": _description(leaf),
        "tags": page and [*page.tags, *page.personal.additions.get("tags", ())],
        "aliases": page and list(page.aliases),
        "sources": page and _sources(edition, leaf),
        "generated": leaf.updated and generated,
    }
    return {key: value for key, value in properties.items() if value}


def _sources(edition: Edition, leaf: Leaf) -> list[dict[str, str]]:
    """An entry for each cited block. An id must be unique, so a footnote's label is that of its first."""
    entries: dict[str, dict[str, str]] = {}
    for label, quotes in leaf.footnotes.items():
        if f"[^{label}]:" not in leaf.body:
            continue
        blocks = dict.fromkeys((quote.source, quote.block) for quote in quotes)
        for number, (source, block) in enumerate(blocks, 1):
            entry_id = label if number == 1 else f"{label}-{number}"
            entries[entry_id] = {"id": entry_id} | _resource(edition.view.source(source), leaf, f"#{block}")
    cited = {quote.source for quotes in leaf.footnotes.values() for quote in quotes}
    return [
        *entries.values(),
        *(_resource(source, leaf) for source in leaf.sources if source.id not in cited),
    ]


def _resource(source: Source, leaf: Leaf, anchor: str = "") -> dict[str, str]:
    entry = {"resource": relative(_place(source.text_path), leaf.path) + anchor, "title": full_title(source)}
    return entry | ({"author": ", ".join(source.metadata.authors)} if source.metadata.authors else {})


def _description(leaf: Leaf) -> str:
    return shorten(one_line(leaf.summary), _LONGEST_DESCRIPTION)


def _indexes(leaves: list[Leaf]) -> Iterator[tuple[str, bytes]]:
    """One for each top folder, and the root's, which leads to them."""
    folders: dict[str, list[Leaf]] = defaultdict(list)
    for leaf in sorted(leaves, key=lambda leaf: (leaf.title.casefold(), leaf.path)):
        folders[leaf.path.partition("/")[0] if "/" in leaf.path else ""].append(leaf)
    root = [bullet(leaf.title, leaf.path, "index.md", _description(leaf)) for leaf in folders.pop("", [])]
    for folder, own in sorted(folders.items()):
        place = f"{folder}/index.md"
        root.append(bullet(folder.capitalize(), place, "index.md", f"{len(own)} page{'s' * (len(own) > 1)}"))
        entries = (bullet(leaf.title, leaf.path, place, _description(leaf)) for leaf in own)
        yield place, lines([f"# {escape(folder.capitalize())}", ""], entries)
    yield "index.md", lines(["---", 'okf_version: "0.2"', "---", "", "# Index", ""], root)


def _log(text: str) -> bytes:
    days: dict[str, list[str]] = defaultdict(list)
    for day, title, details in reversed(_LOG_ENTRY.findall(text)):
        days[day] += [f"- {title}", *(f"  {line}" for line in details.split("\n") if line)]
    return lines(["# Log"], *(["", f"## {day}", "", *days[day]] for day in sorted(days, reverse=True)))
