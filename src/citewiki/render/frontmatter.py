"""A page's properties: citewiki's, and those that a person added or changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import regex
import yaml

from citewiki.core.records.pages import Personal
from citewiki.render.moved_links import NO_MOVES, as_updated, however_linked
from citewiki.text.frontmatter import split_frontmatter
from citewiki.text.nested_data import DataLimitError, load_yaml

_ENTRY = regex.compile(r"^(?=[^\s-])", regex.MULTILINE)
REVISION = "citewiki-revision"
_ALWAYS_OURS = ("updated", "citewiki", REVISION)
_LISTS = ("aliases", "tags", "sources", "authors")


class _Dumper(yaml.SafeDumper):
    """Writes as Obsidian does: lists indented, and dates without quotes."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def take_frontmatter(text: str, page: str) -> tuple[str, str]:
    """Like `split_frontmatter`, but it also finds the page's own block under text that was put above it."""
    mark = regex.search(rf"(?m)^citewiki: ['\"]?{regex.escape(page)}['\"]? *$", text)
    start = text.rfind("\n---\n", 0, mark.start()) if mark else -1
    frontmatter, body = split_frontmatter(text[max(start, 0) :])
    return frontmatter, (text[:start].rstrip() + "\n\n" + body.lstrip("\n") if start > 0 else body)


def revisions_named(frontmatter: str) -> list[str]:
    """There is more than one after the versions of two clones were joined."""
    return regex.findall(rf"(?m)^{REVISION}: *['\"]?(\w+)", frontmatter)


def property_keys(entry: str) -> set[str]:
    return set(_parsed(entry))


def property_values(properties: Mapping[str, object]) -> dict[str, list[str]]:
    """The value or the items of each property, as they are read back from a file."""
    return {key: _items(_inert(key, value)) for key, value in properties.items()}


def write_frontmatter(properties: dict[str, object], personal: Personal) -> str:
    theirs = {key for entry in personal.properties for key in _parsed(entry)}
    ours = {key: _inert(key, value) for key, value in properties.items() if key not in theirs}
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
    return "---\n" + text + "".join(f"{entry}\n" for entry in _each_key_once(personal)) + "---"


def unite_frontmatter(versions: Iterable[str]) -> str:
    """Two clones' properties: each entry once, and the items of a list together."""
    entries: dict[str, None] = {}
    lists: dict[str, list[str]] = {}
    for entry in (own.rstrip() for text in versions for own in _ENTRY.split(text) if own.strip()):
        key, value = next(iter(_parsed(entry).items()), ("", None))
        if key in _LISTS and not isinstance(value, dict):
            lists[key] = list(dict.fromkeys([*lists.get(key, ()), *_items(value)]))
        else:
            entries[f"{entry}\n"] = None
    return "".join(entries) + (yaml.safe_dump(lists, allow_unicode=True, width=10_000) if lists else "")


def harvest_frontmatter(
    text: str,
    ours: dict[str, object],
    moves: Mapping[str, str] = NO_MOVES,
    folder: str = "",
    was_generated: Callable[[str, str], bool] = lambda key, value: False,
) -> Personal:
    """Values are compared, not text, since Obsidian rewrites the whole block when one property changes.

    `was_generated` tells whether the version that the person had open held a value or an item under a key.
    """
    ours = {key: _inert(key, value) for key, value in ours.items()}
    properties = []
    additions: dict[str, tuple[str, ...]] = {}
    for entry in filter(None, map(str.rstrip, _ENTRY.split(text))):
        key, value = next(iter(_parsed(entry).items()), ("", None))
        former = {item for item in _items(value) if was_generated(key, item)}
        if key in _LISTS and (key in ours or former) and not isinstance(value, dict):
            generated = {as_updated(item, moves) for item in _items(ours.get(key))}
            added = [
                item
                for item in _items(value)
                if item not in former
                and item not in _items(ours.get(key))
                and however_linked(item, moves) not in generated
                and not _is_ours(key, item, folder)
            ]
            additions |= {key: tuple(added)} if added else {}
        elif former and former.issuperset(_items(value)):
            continue
        elif key not in _ALWAYS_OURS and not (ours.get(key) and value == ours[key]):
            properties.append(entry)
    return Personal(properties=tuple(properties), additions=additions)


def _inert(key: str, value: object) -> object:
    """Obsidian takes a property that holds [[…]] or […](…) for a link. Only `sources` are meant as links."""
    if isinstance(value, list) and key != "sources":
        return [_inert(key, item) for item in value]
    return regex.sub(r"\[(?=\[)|\](?=\()", r"\g<0> ", value) if isinstance(value, str) else value


def _each_key_once(personal: Personal) -> Iterator[str]:
    """Two pages that became one may both have a key. YAML forbids that, so the later becomes a comment."""
    seen = set(personal.additions)
    for entry in personal.properties:
        keys = _parsed(entry).keys()
        yield entry if seen.isdisjoint(keys) else regex.sub(r"(?m)^", "# ", entry)
        seen |= keys


def _is_ours(key: str, item: str, folder: str) -> bool:
    """An editor that had the page open may put back the link to a source that has left it."""
    return key == "sources" and item.startswith(f"[[{folder}/")


def _parsed(entry: str) -> dict[str, Any]:
    """Every scalar is read as a string. What cannot be read has no key, and is kept as it is."""
    try:
        value = load_yaml(entry)
    except (yaml.YAMLError, DataLimitError):
        return {}
    return value if isinstance(value, dict) else {}


def _items(value: object) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list) else [value]) if item]
