"""Obsidian's links, block ids and callouts as Markdown that GitHub and other editors read."""

import posixpath
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from urllib.parse import quote

import regex

from citewiki.store.index import fold_path
from citewiki.text.escaping import escape
from citewiki.text.patterns import lazy_compile
from citewiki.text.wikilinks import WIKILINK_OR_EMBED

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")

# Fenced code, escapes and inline code are matched first, so that what they hold stays as it is.
_TOKEN = lazy_compile(
    r"""^[ \t>]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}) (?s:.*?) (?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)
      | \\.
      | (?P<ticks>`++) (?:[^\n]|\n(?!\n))+? (?<!`)(?P=ticks)(?!`)
      | (?P<comment>%%(?s:.*?)%%)
      | (?<=^|\ ) \^(?P<block_id>[A-Za-z0-9-]+)$
      | (?<=^>\ ) \[!\w+\][-+]?\ (?P<callout_title>[^\[\n*]+)$
    """
    f"| (?P<link>{WIKILINK_OR_EMBED.pattern})",
    regex.VERBOSE | regex.MULTILINE,
)


class LinkConverter:
    """Converts the bodies of an export's files."""

    def __init__(self, export_paths: Mapping[str, str], attach_image: Callable[[str], str | None]) -> None:
        """`export_paths` has the path in the export of each exported file, by its path in the vault.

        `attach_image` adds an embedded image to the export, and returns its path there if it could.
        """
        self._attach_image = attach_image
        # A link gives either the name of a file or its full path, which wins over an equal name.
        self._paths_by_target = {}
        for vault_path, export_path in sorted(export_paths.items()):
            self._paths_by_target[fold_path(PurePosixPath(vault_path).name)] = export_path
        for vault_path, export_path in export_paths.items():
            self._paths_by_target[fold_path(vault_path)] = export_path

    def convert(self, markdown: str, from_path: str) -> str:
        """Return the text for the file at `from_path` in the export. Obsidian's comments are left out."""
        return _TOKEN.sub(lambda token: self._convert_token(token, from_path), markdown)

    def _convert_token(self, token: regex.Match[str], from_path: str) -> str:
        if token["link"]:
            return self._convert_link(token, from_path)
        if token["block_id"]:
            return f'<a id="{token["block_id"]}"></a>'
        if token["callout_title"]:
            return f"**{token['callout_title'].strip()}**\n>"
        if token["comment"]:
            return ""
        return token[0]

    def _convert_link(self, link: regex.Match[str], from_path: str) -> str:
        """A link to something that is not exported becomes its label."""
        target, _, anchor = link["address"].removesuffix("\\").partition("#")
        label = escape(link["label"] or target or anchor)
        target = target.strip()
        path = self._find_export_path(target) if target else from_path
        if not path and link["embed"]:
            path = self._attach_image(target)
        if path is None:
            return label
        url = relative_url(path, from_path)
        fragment = _url_fragment(anchor)
        if fragment:
            url += f"#{quote(fragment)}"
        if link["embed"] and path.lower().endswith(IMAGE_SUFFIXES):
            return f"![{label}]({url})"
        return f"[{label}]({url})"

    def _find_export_path(self, target: str) -> str | None:
        page_path = self._paths_by_target.get(fold_path(f"{target}.md"))
        return page_path or self._paths_by_target.get(fold_path(target))


def relative_url(target: str, from_path: str) -> str:
    """Return the URL by which the file at `from_path` refers to the file at `target`."""
    return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{from_path}")))


def _url_fragment(anchor: str) -> str:
    """Return the id of a block, or the id that GitHub gives to a heading."""
    if anchor.startswith("^"):
        return anchor[1:]
    return regex.sub(r"[^\w -]", "", anchor.lower()).replace(" ", "-")
