"""The `markdown` format: plain Markdown with relative links."""

from collections.abc import Iterator
from functools import partial

import regex

from citewiki.core.records.layout import Layout
from citewiki.operations.export.portable_files import make_portable
from citewiki.operations.export.rendered_wiki import RenderedFile, RenderedWiki
from citewiki.text.patterns import lazy_compile

_SOURCES_PROPERTY = lazy_compile(r"^sources:\n(?: +- .*\[\[.*\n)+(?! +- )", regex.MULTILINE)
"""It matches the property if all of its items are wikilinks, which only Obsidian can follow."""


def markdown_files(wiki: RenderedWiki) -> Iterator[tuple[str, bytes]]:
    vault_layout = wiki.vault.layout
    files = wiki.files()
    log_text = wiki.log_text()
    if log_text:
        files.append(RenderedFile(path=vault_layout.log, type="log", title="Log", body=log_text))
    portable = make_portable(wiki.vault, files, partial(_export_path, vault_layout))
    for file in portable.files:
        properties = _SOURCES_PROPERTY.sub("", file.frontmatter)
        frontmatter = f"---\n{properties}---\n" if properties else ""
        yield file.path, (frontmatter + file.body).encode()
    yield from portable.images.items()


def _export_path(vault_layout: Layout, path: str) -> str:
    """The index becomes the README, which GitHub shows for a folder."""
    return "README.md" if path == vault_layout.index else vault_layout.in_home(path)
