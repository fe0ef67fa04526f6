"""The `llms` format: the pages as plain Markdown, with `llms.txt` as a map of them for a language model."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from citewiki.core.records.layout import Layout
from citewiki.core.records.pages import OVERVIEW, SOURCE, UNLISTED
from citewiki.operations.export.portable_files import encode_lines, link_item, make_portable
from citewiki.operations.export.portable_links import LinkConverter
from citewiki.operations.export.rendered_wiki import SOURCE_TEXT, RenderedFile, RenderedWiki
from citewiki.store.schema.model import plural
from citewiki.store.schema.wording import words_in
from citewiki.text.escaping import escape
from citewiki.text.sentences import one_line, shorten

_MAP_PATH = "llms.txt"
_FULL_TEXT_PATH = "llms-full.txt"
_MAX_DESCRIPTION_LENGTH = 160
_DEFAULT_PURPOSE = "A wiki that is compiled from sources."
_HOW_TO_READ = "Each statement cites a quote, and each quote links to its place in the source's text."
_TYPE_RANKS = {OVERVIEW: 0, SOURCE: 2, SOURCE_TEXT: 3}
_RANK_OF_OTHER_TYPES = 1


def llms_files(wiki: RenderedWiki) -> Iterator[tuple[str, bytes]]:
    vault_layout = wiki.vault.layout
    files = wiki.files()
    portable = make_portable(wiki.vault, files, vault_layout.in_home)
    for file in portable.files:
        yield file.path, file.body.lstrip().encode()
    yield from portable.images.items()

    purpose = wiki.schema.purpose or _DEFAULT_PURPOSE
    opening = [f"# {escape(wiki.vault.root.name)}", "", f"> {escape(purpose)}", "", _HOW_TO_READ]
    listed = sorted((file for file in files if file.type not in UNLISTED), key=_sort_key)
    yield _MAP_PATH, encode_lines([*opening, *_map_lines(listed, vault_layout)])

    export_paths = {file.path: vault_layout.in_home(file.path) for file in files}
    converter = LinkConverter(export_paths, attach_image=lambda target: None)
    page_bodies = [converter.convert(file.body, _FULL_TEXT_PATH) for file in listed if file.page]
    yield _FULL_TEXT_PATH, encode_lines([*opening, *page_bodies])


def _sort_key(file: RenderedFile) -> tuple[int, str, str, str]:
    return _TYPE_RANKS.get(file.type, _RANK_OF_OTHER_TYPES), file.type, file.title.casefold(), file.path


def _map_lines(files: Iterable[RenderedFile], vault_layout: Layout) -> Iterator[str]:
    for file_type, files_of_type in groupby(files, key=lambda file: file.type):
        yield f"\n## {escape(_section_title(file_type))}\n"
        for file in files_of_type:
            target = vault_layout.in_home(file.path)
            yield link_item(title=file.title, target=target, from_path=_MAP_PATH, description=_describe(file))


def _section_title(file_type: str) -> str:
    """A model that is short of room may skip the section named Optional."""
    if file_type == SOURCE_TEXT:
        return "Optional"
    return words_in("en").get(f"type_{file_type}", plural(file_type).capitalize())


def _describe(file: RenderedFile) -> str:
    if file.type == SOURCE_TEXT:
        return "full text"
    return shorten(one_line(file.summary), _MAX_DESCRIPTION_LENGTH)
