"""The `okf` format: a bundle in Open Knowledge Format 0.2."""

from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import PurePosixPath

import regex
import yaml

from citewiki.core.records.pages import INDEX
from citewiki.core.records.sources import Source
from citewiki.operations.export.portable_files import encode_lines, link_item, make_portable
from citewiki.operations.export.portable_links import relative_url
from citewiki.operations.export.rendered_wiki import RenderedFile, RenderedWiki
from citewiki.render.layouts.conflict_list import is_conflict_list_path
from citewiki.render.links import full_title
from citewiki.store.view import View
from citewiki.text.escaping import escape
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import one_line, shorten

_INDEX_NAME = "index.md"
_LOG_NAME = "log.md"
_LOG_ENTRY = lazy_compile(r"^## \[(\d{4}-\d\d-\d\d)\] (.*)((?:\n+- .*)*)", regex.MULTILINE)
_MAX_DESCRIPTION_LENGTH = 200


def okf_files(wiki: RenderedWiki) -> Iterator[tuple[str, bytes]]:
    vault_layout = wiki.vault.layout
    files = [file for file in wiki.files() if not _is_wiki_index(wiki.view, file)]
    portable = make_portable(wiki.vault, files, lambda path: _avoid_reserved_name(vault_layout.in_home(path)))
    for file in portable.files:
        properties = _properties(wiki.view, file)
        frontmatter = yaml.safe_dump(properties, allow_unicode=True, sort_keys=False, width=10_000)
        yield file.path, f"---\n{frontmatter}---\n{file.body}".encode()
    yield from portable.images.items()
    yield from _index_files(portable.files)
    log_text = wiki.log_text()
    if log_text:
        yield _LOG_NAME, _convert_log(log_text)


def _is_wiki_index(view: View, file: RenderedFile) -> bool:
    """The bundle has indexes of its own. The list of conflicts is no mere index, so it stays."""
    page = file.page
    if page is None or page.keys or INDEX not in (page.id, page.of):
        return False
    return not is_conflict_list_path(view, file.path)


def _avoid_reserved_name(path: str) -> str:
    file = PurePosixPath(path)
    if file.name.lower() in (_INDEX_NAME, _LOG_NAME):
        file = file.with_stem(f"{file.stem} (page)")
    return str(file)


def _properties(view: View, file: RenderedFile) -> dict[str, object]:
    properties: dict[str, object] = {"type": file.type, "title": file.title, "description": _describe(file)}
    if file.page:
        properties["tags"] = [*file.page.tags, *file.page.personal.additions.get("tags", ())]
        properties["aliases"] = list(file.page.aliases)
        properties["sources"] = _source_entries(view, file)
    if file.updated:
        properties["generated"] = {
            "by": f"citewiki/{version('citewiki')}",
            "at": f"{file.updated[:10]}T00:00:00+00:00",
        }
    return {key: value for key, value in properties.items() if value}


def _source_entries(view: View, file: RenderedFile) -> list[dict[str, str]]:
    """Return an entry for each cited block, and one for each source that no footnote cites.

    An id must be unique, so only the first block of a footnote has the footnote's label as its id.
    """
    entries_by_id = {}
    cited_sources: set[str] = set()
    for label, quotes in file.footnotes.items():
        cited_sources.update(quote.source for quote in quotes)
        if f"[^{label}]:" not in file.body:
            continue
        blocks = dict.fromkeys((quote.source, quote.block) for quote in quotes)
        for number, (source_id, block_id) in enumerate(blocks, 1):
            entry_id = label if number == 1 else f"{label}-{number}"
            entry = _source_entry(view.source(source_id), file, anchor=f"#{block_id}")
            entries_by_id[entry_id] = {"id": entry_id} | entry
    uncited = [_source_entry(source, file) for source in file.sources if source.id not in cited_sources]
    return [*entries_by_id.values(), *uncited]


def _source_entry(source: Source, file: RenderedFile, *, anchor: str = "") -> dict[str, str]:
    url = relative_url(_avoid_reserved_name(source.text_path), file.path)
    entry = {"resource": url + anchor, "title": full_title(source)}
    if source.metadata.authors:
        entry["author"] = ", ".join(source.metadata.authors)
    return entry


def _describe(file: RenderedFile) -> str:
    return shorten(one_line(file.summary), _MAX_DESCRIPTION_LENGTH)


def _index_files(files: list[RenderedFile]) -> Iterator[tuple[str, bytes]]:
    """Yield an index for each top folder, and the root's index, which leads to them."""
    files_by_folder: dict[str, list[RenderedFile]] = defaultdict(list)
    for file in sorted(files, key=lambda file: (file.title.casefold(), file.path)):
        folder = file.path.partition("/")[0] if "/" in file.path else ""
        files_by_folder[folder].append(file)
    root_items = _index_items(files_by_folder.pop("", []), _INDEX_NAME)
    for folder, folder_files in sorted(files_by_folder.items()):
        index_path = f"{folder}/{_INDEX_NAME}"
        title = folder.capitalize()
        count = "1 page" if len(folder_files) == 1 else f"{len(folder_files)} pages"
        root_items.append(link_item(title=title, target=index_path, from_path=_INDEX_NAME, description=count))
        yield index_path, encode_lines([f"# {escape(title)}", "", *_index_items(folder_files, index_path)])
    yield _INDEX_NAME, encode_lines(["---", 'okf_version: "0.2"', "---", "", "# Index", "", *root_items])


def _index_items(files: list[RenderedFile], index_path: str) -> list[str]:
    items = []
    for file in files:
        item = link_item(
            title=file.title, target=file.path, from_path=index_path, description=_describe(file)
        )
        items.append(item)
    return items


def _convert_log(log_text: str) -> bytes:
    """Return the log with a section for each day, and the newest entry first."""
    lines_by_day: dict[str, list[str]] = defaultdict(list)
    for day, title, details in reversed(_LOG_ENTRY.findall(log_text)):
        lines_by_day[day].append(f"- {title}")
        lines_by_day[day].extend(f"  {line}" for line in details.split("\n") if line)
    lines = ["# Log"]
    for day in sorted(lines_by_day, reverse=True):
        lines += ["", f"## {day}", "", *lines_by_day[day]]
    return encode_lines(lines)
