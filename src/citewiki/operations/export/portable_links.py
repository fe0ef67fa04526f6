"""Obsidian's links, block ids and callouts as Markdown that GitHub and other editors read."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePosixPath
from urllib.parse import quote

import regex

from citewiki.store.index import fold_path
from citewiki.text.escaping import escape

_TOKENS = regex.compile(
    r"""^[ \t>]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}) (?s:.*?) (?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)
      | \\.
      | (?P<ticks>`++) (?:[^\n]|\n(?!\n))+? (?<!`)(?P=ticks)(?!`)
      | (?P<comment>%%(?s:.*?)%%)
      | (?P<embed>!)? \[\[ (?P<wiki>[^\[\]\n]+) \]\]
      | (?<=^|\ ) \^(?P<block>[A-Za-z0-9-]+)$
      | (?<=^>\ ) \[!\w+\][-+]?\ (?P<callout>[^\[\n*]+)$
    """,
    regex.VERBOSE | regex.MULTILINE,
)
IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


class Relinker:
    """`places` maps each path of the vault that is exported to its path in the export."""

    def __init__(self, places: Mapping[str, str], attach: Callable[[str], str | None]) -> None:
        self._places = {fold_path(PurePosixPath(path).name): place for path, place in sorted(places.items())}
        self._places |= {fold_path(path): place for path, place in places.items()}
        self._attach = attach

    def convert(self, markdown: str, place: str) -> str:
        return _TOKENS.sub(lambda token: self._replacement(token, place), markdown)

    def _replacement(self, token: regex.Match[str], place: str) -> str:
        if token["wiki"]:
            return self._link(token["wiki"], place, is_embedded=bool(token["embed"]))
        if token["block"]:
            return f'<a id="{token["block"]}"></a>'
        if token["callout"]:
            return f"**{token['callout'].strip()}**\n>"
        return "" if token["comment"] else token[0]

    def _link(self, inside: str, place: str, *, is_embedded: bool) -> str:
        """A link to something that is not exported becomes its label."""
        address, _, label = inside.partition("|")
        target, _, anchor = address.removesuffix("\\").partition("#")
        label, target = escape(label or target or anchor), target.strip()
        found = (
            self._places.get(fold_path(f"{target}.md")) or self._places.get(fold_path(target))
            if target
            else place
        )
        found = found or (self._attach(target) if is_embedded else None)
        if found is None:
            return label
        fragment = (
            anchor[1:]
            if anchor.startswith("^")
            else regex.sub(r"[^\w -]", "", anchor.lower()).replace(" ", "-")
        )
        mark = "!" * (is_embedded and found.lower().endswith(IMAGES))
        return f"{mark}[{label}]({relative(found, place)}{fragment and '#' + quote(fragment)})"


def relative(target: str, place: str) -> str:
    return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{place}")))


def bullet(title: str, target: str, place: str, description: str) -> str:
    return f"- [{escape(title)}]({relative(target, place)})" + (description and f": {escape(description)}")


def lines(*parts: Iterable[str]) -> bytes:
    return ("\n".join(line for part in parts for line in part).strip() + "\n").encode()
