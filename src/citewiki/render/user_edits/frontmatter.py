"""Extracting and merging a page's properties: citewiki's, and those that a person added or changed.

An entry is the text of one property in the frontmatter, with its key and all lines of its value.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import regex
import yaml

from citewiki.core.records.pages import UserEdits
from citewiki.render.user_edits.moved_links import NO_MOVES, normalize_links, normalize_links_after_moves
from citewiki.text.frontmatter import split_frontmatter
from citewiki.text.nested_data import DataLimitError, load_yaml
from citewiki.text.patterns import lazy_compile

REVISION_KEY = "citewiki-revision"
_ALWAYS_GENERATED_KEYS = ("updated", "citewiki", REVISION_KEY)
_LIST_KEYS = ("aliases", "tags", "sources", "authors")
"""A person can add items to these generated lists."""

_ENTRY_START = lazy_compile(r"^(?=[^\s-])", regex.MULTILINE)
_QUOTED_DATE = lazy_compile(r"(?m)^(date|updated): '(\d{4}-\d\d-\d\d)'$")
_LINK_SYNTAX = lazy_compile(r"\[(?=\[)|\](?=\()")
_NO_WRAPPING = 10_000


class _ObsidianDumper(yaml.SafeDumper):
    """Indents lists, as Obsidian does."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def split_page_frontmatter(text: str, page_id: str) -> tuple[str, str]:
    """Return the frontmatter and the body. The page's block is also found under text put above it."""
    id_line = regex.search(rf"(?m)^citewiki: ['\"]?{regex.escape(page_id)}['\"]? *$", text)
    start = text.rfind("\n---\n", 0, id_line.start()) if id_line else -1
    if start <= 0:
        return split_frontmatter(text)
    frontmatter, body = split_frontmatter(text[start:])
    return frontmatter, text[:start].rstrip() + "\n\n" + body.lstrip("\n")


def revisions_named(frontmatter: str) -> list[str]:
    """Return the revision ids in the frontmatter. Merging two clones' versions leaves several."""
    return regex.findall(rf"(?m)^{REVISION_KEY}: *['\"]?(\w+)", frontmatter)


def property_keys(entry: str) -> set[str]:
    return set(_parse(entry))


def property_values(properties: Mapping[str, object]) -> dict[str, list[str]]:
    """Return the value or the items of each property, as they are read back from a file."""
    return {key: _as_items(_break_links(key, value)) for key, value in properties.items()}


def write_frontmatter(generated: dict[str, object], personal: UserEdits) -> str:
    """Return the block with its fences. A person's entry takes the place of a generated one with its key."""
    overridden_keys: set[str] = set()
    for entry in personal.properties:
        overridden_keys |= property_keys(entry)
    properties = {
        key: _break_links(key, value) for key, value in generated.items() if key not in overridden_keys
    }
    for key, added_items in personal.additions.items():
        properties[key] = list(dict.fromkeys([*_as_items(properties.get(key)), *added_items]))
    text = yaml.dump(
        {key: value for key, value in properties.items() if value},
        Dumper=_ObsidianDumper,
        allow_unicode=True,
        sort_keys=False,
        width=_NO_WRAPPING,
    )
    # Obsidian writes dates without quotes.
    text = _QUOTED_DATE.sub(r"\1: \2", text)
    personal_text = "".join(f"{entry}\n" for entry in _comment_out_repeated_keys(personal))
    return f"---\n{text}{personal_text}---"


def merge_frontmatter(versions: Iterable[str]) -> str:
    """Merge two clones' properties. Each entry is kept once, and the items of a list are put together."""
    entries = []
    lists: dict[str, list[str]] = {}
    for version in versions:
        for entry in _split_entries(version):
            key, value = _key_and_value(entry)
            if key in _LIST_KEYS and not isinstance(value, dict):
                lists[key] = list(dict.fromkeys([*lists.get(key, ()), *_as_items(value)]))
            else:
                entries.append(f"{entry}\n")
    text = "".join(dict.fromkeys(entries))
    if lists:
        text += yaml.safe_dump(lists, allow_unicode=True, width=_NO_WRAPPING)
    return text


def extract_properties(
    frontmatter: str,
    generated: dict[str, object],
    *,
    moves: Mapping[str, str] = NO_MOVES,
    source_folder: str = "",
    was_generated: Callable[[str, str], bool] = lambda key, value: False,
) -> UserEdits:
    """Return the entries that a person wrote, and the items that they added to generated lists.

    Values are compared, not text, since Obsidian rewrites the whole block when one property changes.
    `was_generated` tells whether the version that the person had open held a value or an item under a key.
    """
    generated = {key: _break_links(key, value) for key, value in generated.items()}
    entries = []
    additions: dict[str, tuple[str, ...]] = {}
    for entry in _split_entries(frontmatter):
        key, value = _key_and_value(entry)
        items = _as_items(value)
        unknown_items = [item for item in items if not was_generated(key, item)]
        has_former_items = len(unknown_items) < len(items)
        if key in _LIST_KEYS and (key in generated or has_former_items) and not isinstance(value, dict):
            added_items = _without_generated_items(unknown_items, _as_items(generated.get(key)), moves)
            if key == "sources":
                # An editor that had the page open may put back the link to a source that has left it.
                added_items = [item for item in added_items if not item.startswith(f"[[{source_folder}/")]
            if added_items:
                additions[key] = tuple(added_items)
            continue
        is_former_value = has_former_items and not unknown_items
        is_current_value = generated.get(key) and value == generated[key]
        if key not in _ALWAYS_GENERATED_KEYS and not is_former_value and not is_current_value:
            entries.append(entry)
    return UserEdits(properties=tuple(entries), additions=additions)


def _without_generated_items(
    items: list[str], generated_items: list[str], moves: Mapping[str, str]
) -> list[str]:
    """Leave out the generated items, and those that differ from one only by a link that Obsidian updated."""
    normalized = {normalize_links_after_moves(item, moves) for item in generated_items}
    remaining = []
    for item in items:
        if item not in generated_items and normalize_links(item, moves) not in normalized:
            remaining.append(item)
    return remaining


def _break_links(key: str, value: object) -> object:
    """Obsidian takes a property that holds [[…]] or […](…) for a link. Only `sources` are meant as links."""
    if isinstance(value, list) and key != "sources":
        return [_break_links(key, item) for item in value]
    if isinstance(value, str):
        return _LINK_SYNTAX.sub(r"\g<0> ", value)
    return value


def _comment_out_repeated_keys(personal: UserEdits) -> Iterator[str]:
    """Two pages that became one may both have a key. YAML forbids that, so the later becomes a comment."""
    seen_keys = set(personal.additions)
    for entry in personal.properties:
        keys = property_keys(entry)
        yield entry if seen_keys.isdisjoint(keys) else regex.sub(r"(?m)^", "# ", entry)
        seen_keys |= keys


def _split_entries(frontmatter: str) -> list[str]:
    return [entry.rstrip() for entry in _ENTRY_START.split(frontmatter) if entry.strip()]


def _key_and_value(entry: str) -> tuple[str, object]:
    return next(iter(_parse(entry).items()), ("", None))


def _parse(entry: str) -> dict[str, Any]:
    """Every scalar is read as a string. What cannot be read has no key, and is kept as it is."""
    try:
        value = load_yaml(entry)
    except (yaml.YAMLError, DataLimitError):
        return {}
    return value if isinstance(value, dict) else {}


def _as_items(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [str(item) for item in values if item]
