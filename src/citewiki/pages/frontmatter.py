"""A page's properties: citewiki's, and those that a person added or changed."""

from typing import Any

import regex
import yaml

from citewiki.records.pages import Personal

_BLOCK = regex.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", regex.DOTALL | regex.MULTILINE)
_ENTRY = regex.compile(r"^(?=[^\s-])", regex.MULTILINE)
_ALWAYS_OURS = ("updated", "citewiki")
_LISTS = ("aliases", "tags", "sources", "authors")


class _Dumper(yaml.SafeDumper):
    """Writes as Obsidian does: lists indented, and dates without quotes."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def split_frontmatter(text: str) -> tuple[str, str]:
    found = _BLOCK.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def write_frontmatter(properties: dict[str, object], personal: Personal) -> str:
    theirs = {key for entry in personal.properties for key in _parsed(entry)}
    ours = {key: value for key, value in properties.items() if key not in theirs}
    for key, added in personal.additions.items():
        ours[key] = list(dict.fromkeys([*_items(ours.get(key)), *added]))
    text = yaml.dump(
        {key: value for key, value in ours.items() if value},
        Dumper=_Dumper,
        allow_unicode=True,
        sort_keys=False,
        width=10_000,
    )
    text = regex.sub(r"(?m)^(date|updated): '(\d{4}-\d\d-\d\d)'$", r"\1: \2", text)
    return "---\n" + text + "".join(f"{entry}\n" for entry in personal.properties) + "---"


def harvest_frontmatter(text: str, ours: dict[str, object]) -> Personal:
    """Values are compared, not text, since Obsidian rewrites the whole block when one property changes."""
    properties = []
    additions: dict[str, tuple[str, ...]] = {}
    for entry in filter(None, map(str.rstrip, _ENTRY.split(text))):
        key, value = next(iter(_parsed(entry).items()), ("", None))
        if key in _LISTS and key in ours and not isinstance(value, dict):
            added = [
                item for item in _items(value) if item not in _items(ours[key]) and not _is_ours(key, item)
            ]
            additions |= {key: tuple(added)} if added else {}
        elif key not in _ALWAYS_OURS and not (ours.get(key) and value == ours[key]):
            properties.append(entry)
    return Personal(properties=tuple(properties), additions=additions)


def _is_ours(key: str, item: str) -> bool:
    return key == "sources" and item.startswith("[[wiki/sources/")


def _parsed(entry: str) -> dict[str, Any]:
    """Every scalar is read as a string. What is no YAML has no key, and is kept as it is."""
    try:
        value = yaml.load(entry, Loader=yaml.BaseLoader)
    except yaml.YAMLError:
        return {}
    return value if isinstance(value, dict) else {}


def _items(value: object) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list) else [value]) if item]
