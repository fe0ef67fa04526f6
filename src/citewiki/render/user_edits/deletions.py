"""Leaving out the generated sentences, rows and quotes that a person deleted."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from citewiki.core.records.ids import derive_id
from citewiki.render.page_layout import BLOCK, SPACE, Fragment, PageLayout
from citewiki.render.user_edits.markup import fenced_blocks, fenced_line_numbers, plain_words, split_marker
from citewiki.render.user_edits.tables import find_tables
from citewiki.text.patterns import lazy_compile

SECTION_HEADING = lazy_compile(r"(##+) ")


class _Container(NamedTuple):
    """Some fragments that only hold or introduce others, all given by their numbers."""

    frame: Sequence[int]
    content: Sequence[int]


def deletion_keys(keys: Iterable[str]) -> set[str]:
    """Return the keys as `UserEdits.deleted` stores them.

    A statement goes by its id. Any other key may hold a name, and so is hashed.
    """
    return {derive_id(key) if ":" in key else key for key in keys}


def without_deleted(fragments: list[Fragment], deleted: Collection[str]) -> list[Fragment]:
    """Leave the deleted ones out of these single-line fragments.

    A table's header or a fence goes with the last thing that it held. A heading stays while it has content.
    """
    if not deleted:
        return fragments
    dropped = {number for number, fragment in enumerate(fragments) if _is_deleted(fragment, deleted)}
    for container in _find_containers(fragments):
        if container.content and dropped.issuperset(container.content):
            dropped.update(container.frame)
    for section in _sections_from_last(fragments):
        if not dropped.issuperset(section.content):
            dropped.difference_update(section.frame)
    return _close_gaps(fragments, dropped)


def summary_unless_deleted(layout: PageLayout) -> str:
    """Return the page's summary for the index, unless a person deleted the sentence that it repeats."""
    deleted = layout.page.personal.deleted
    summary_words = " ".join(plain_words(layout.summary)) if deleted else ""
    if not summary_words:
        return layout.summary
    for fragment in layout.fragments:
        if _is_deleted(fragment, deleted) and summary_words in " ".join(plain_words(fragment.text)):
            return ""
    return layout.summary


def _is_deleted(fragment: Fragment, deleted: Collection[str]) -> bool:
    return not deletion_keys(fragment.keys).isdisjoint(deleted)


def _close_gaps(fragments: Sequence[Fragment], dropped: set[int]) -> list[Fragment]:
    """Drop the fragments with these numbers. What follows takes their place at a line's or block's start."""
    kept = []
    gap_separator = SPACE
    gap_marker = ""
    for number, fragment in enumerate(fragments):
        if number in dropped:
            if fragment.separator != SPACE:
                gap_marker = split_marker(fragment.text)[0]
                if gap_separator != BLOCK:
                    gap_separator = fragment.separator
            continue
        if fragment.separator == SPACE and gap_separator != SPACE:
            fragment = replace(fragment, text=gap_marker + fragment.text, separator=gap_separator)
        elif gap_separator == BLOCK:
            fragment = replace(fragment, separator=BLOCK)
        kept.append(fragment)
        gap_separator = SPACE
        gap_marker = ""
    return kept


def _find_containers(fragments: Sequence[Fragment]) -> Iterator[_Container]:
    """Yield each fenced block, table, credited quote and callout."""
    for block in fenced_blocks([fragment.text for fragment in fragments]):
        code_lines = [number for number in block[1:-1] if fragments[number].text.strip()]
        yield _Container(frame=block, content=code_lines)
    for table in find_tables(fragments):
        yield _Container(frame=table.span[:2], content=table.span[2:])
    for number, fragment in enumerate(fragments):
        if fragment.keys[0].startswith("credit:"):
            yield _Container(frame=[number], content=[number - 1])
        elif fragment.text.startswith("> [!"):
            end = number + 1
            while end < len(fragments) and fragments[end].separator != BLOCK:
                end += 1
            yield _Container(frame=[number], content=range(number + 1, end))


def _sections_from_last(fragments: Sequence[Fragment]) -> Iterator[_Container]:
    """Yield each heading with all that stands under it, so that a subsection comes before its section."""
    in_code = fenced_line_numbers([fragment.text for fragment in fragments])
    levels = {}
    for number, fragment in enumerate(fragments):
        heading = SECTION_HEADING.match(fragment.text)
        if heading and number not in in_code:
            levels[number] = len(heading[1])
    for number, level in reversed(levels.items()):
        ends = (later for later in levels if later > number and levels[later] <= level)
        yield _Container(frame=[number], content=range(number + 1, next(ends, len(fragments))))
