"""Frontmatter as agents really write it, which is often not quite YAML."""

import regex
import yaml

from citewiki.text.nested_data import DataLimitError, load_yaml

_BLOCK = regex.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", regex.DOTALL | regex.MULTILINE)
_ENTRY = regex.compile(r"^(?P<key>\w[\w -]*?)[ \t]*:(?P<value>.*(?:\n[ \t-].*)*)", regex.MULTILINE)
_WIKILINK = regex.compile(r"\[\[[^\[\]\n]+\]\]")

Properties = dict[str, list[str]]


def split_properties(text: str) -> tuple[Properties, str]:
    """The values under each key in lower case, and the body. One bad entry spoils no other."""
    block = _BLOCK.match(text)
    if block is None:
        return {}, text
    entries = _ENTRY.finditer(block[1])
    return {entry["key"].casefold(): _values(entry["value"]) for entry in entries}, text[block.end() :]


def _values(text: str) -> list[str]:
    if links := _WIKILINK.findall(text):
        return list(links)
    try:
        value = load_yaml(f"key:{text.expandtabs(2)}")["key"]
    except (yaml.YAMLError, DataLimitError, TypeError, KeyError):
        value = [line.strip(" \t-\"'[]") for line in text.splitlines()]
    return [own for own in (value if isinstance(value, list) else [value]) if own and isinstance(own, str)]
