"""A chart's data as tables, whichever format the chart came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from citewiki.convert.blocks import block, table
from citewiki.convert.files import SPLIT_IT, ExpansionError
from citewiki.convert.inline.styled_text import gap_mark
from citewiki.core.records.documents import Block

_MOST_GAPS = 1_000_000
"""Empty cells in one table. Series that share no points would fill a table of quadratic size with them."""


@dataclass(frozen=True, slots=True)
class Series:
    """One column of values. Points are kept by their index, so a missing point leaves a gap."""

    name: str
    values: dict[int, str]
    categories: dict[int, str] = field(default_factory=dict)
    """The label of each point, or its x value."""
    category_title: str = ""
    value_title: str = ""


def series_blocks(titles: Iterable[str], all_series: Sequence[Series]) -> list[Block]:
    """The titles, and then a table for each group of series that have the same categories."""
    blocks = [block("paragraph", title) for title in titles if title.strip()]
    groups: dict[tuple[tuple[int, str], ...], list[Series]] = {}
    categories: tuple[tuple[int, str], ...] = ()
    for series in all_series:
        # A series without categories of its own is drawn against those of the series before it.
        categories = tuple(sorted(series.categories.items())) or categories
        groups.setdefault(categories, []).append(series)
    if not any(series.values for series in all_series):
        return [*blocks, block("paragraph", gap_mark("chart"))]
    return [*blocks, *(_table(group) for group in groups.values())]


def _table(group: Sequence[Series]) -> Block:
    categories = group[0].categories
    indexes = set(categories)
    for series in group:
        indexes.update(series.values)
    point_count = sum(len(series.values) for series in group)
    if len(indexes) * len(group) - point_count > _MOST_GAPS:
        raise ExpansionError(f"a chart in it has more than the limit of {_MOST_GAPS:,} gaps", SPLIT_IT)

    header = [group[0].category_title]
    for position, series in enumerate(group, 1):
        # The axis often names the unit, which must travel with each value.
        names = dict.fromkeys(name for name in (series.value_title, series.name) if name)
        header.append(", ".join(names) or (f"Series {position}" if len(group) > 1 else "Value"))
    rows = [header]
    for index in sorted(indexes):
        category = categories.get(index, "") if categories else str(index + 1)
        rows.append([category, *(series.values.get(index, "") for series in group)])
    return table(rows)
