"""Leaving out the page numbers and the heads that repeat in the top and bottom margins."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

import regex

from citewiki.convert.pdf.lines import Line, Page, body_size_of

_MARGIN = 0.12
"""The share of the page's height, at its top and at its bottom."""
_PAGE_NUMBER = regex.compile(
    r"(?i)[-–\s]*(page |seite |p\. ?)?(\d{1,4}|[ivx]{1,6})( ?(/|of|von) ?\d+)?[-–\s]*"
)
_OUTER_NUMBER = regex.compile(r"^\d{1,4}(?=\s)|(?<=\s)\d{1,4}(?=( ?(?:/|of|von) ?\d+)?$)")

_Trait = tuple[int, str | int]


def remove_running_heads(pages: Sequence[Page]) -> None:
    """A head stays where it first appears, since it may be the only place that says those words."""
    largest_size = 1.15 * body_size_of(pages)
    traits: dict[Line, set[_Trait]] = {}
    for page in pages:
        for line in _lines_in_margins(page):
            if line.size <= largest_size:
                traits[line] = _traits_of(line, page.number)
    counts = Counter(chain.from_iterable(traits.values()))
    enough = min(max(len(pages), 2), 3)

    dropped: set[Line] = set()
    first_heads: dict[str, Line] = {}
    for line, line_traits in traits.items():
        if _PAGE_NUMBER.fullmatch(line.text):
            dropped.add(line)
        elif not line.has_field and any(counts[trait] >= enough for trait in line_traits):
            dropped.add(line)
            first_heads.setdefault(_OUTER_NUMBER.sub("", line.text).strip(), line)
    asides = set(first_heads.values())
    for page in pages:
        kept_heads = [replace(line, is_aside=True) for line in page.lines if line in asides]
        page.items = [item for item in page.items if item not in dropped]
        page.items += kept_heads


def _lines_in_margins(page: Page) -> list[Line]:
    """Find the outermost lines, where white space sets them off from the rest of the page."""
    items = [item for item in page.items if not item.is_aside]
    from_bottom = sorted(items, key=lambda item: item.box.bottom)[:4]
    from_top = sorted(items, key=lambda item: -item.box.top)[:4]
    in_margins: list[Line] = []
    for inward in (from_bottom, from_top):
        outer_lines = []
        for line, following in pairwise(inward):
            if not isinstance(line, Line):
                break
            if _MARGIN < line.baseline / page.height < 1 - _MARGIN and not _PAGE_NUMBER.fullmatch(line.text):
                break
            outer_lines.append(line)
            if -line.box.shared_height(following.box) > 0.7 * line.size:
                in_margins += outer_lines
                break
    return in_margins


def _traits_of(line: Line, page_number: int) -> set[_Trait]:
    """A head shares its height with its repeats, and its words or a number that counts the pages."""
    height = round(line.baseline / 4)
    traits: set[_Trait] = {(height, line.text)}
    for number in _OUTER_NUMBER.finditer(line.text):
        traits.add((height, int(number[0]) - page_number))
    return traits
