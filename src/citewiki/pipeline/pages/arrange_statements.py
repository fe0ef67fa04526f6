"""Putting statements into an article at the places that they have in another version of it."""

from collections.abc import Container, Iterable, Sequence

from citewiki.core.records.statements import Statement


def reinsert(
    article: Iterable[Statement], other: Iterable[Statement], ids: Container[str]
) -> list[Statement]:
    """Add the statements of `other` that have these ids, each behind what stands before it there."""
    arranged = list(article)
    earlier: list[Statement] = []
    for statement in other:
        if statement.id in ids:
            arranged.insert(_insertion_index(arranged, statement, earlier), statement)
        earlier.append(statement)
    return arranged


def join_articles(first: Sequence[Statement], second: Sequence[Statement]) -> tuple[Statement, ...]:
    """Return one article from two. Each statement of the second stands at the end of its section."""
    arranged = list(first)
    present = {statement.id for statement in first}
    for statement in second:
        if statement.id not in present:
            end = _end_of_section(arranged, statement)
            arranged.insert(len(arranged) if end is None else end, statement)
            present.add(statement.id)
    return tuple(arranged)


def _insertion_index(article: list[Statement], statement: Statement, earlier: list[Statement]) -> int:
    """Return where a statement goes. `earlier` are those that stand before it in its own version."""
    headings = statement.position.headings
    indexes_by_id = {other.id: index for index, other in enumerate(article)}
    present_ids = (other.id for other in reversed(earlier) if other.id in indexes_by_id)
    predecessor_id = next(present_ids, None)
    predecessor = None if predecessor_id is None else article[indexes_by_id[predecessor_id]]
    if predecessor and predecessor.position.headings == headings:
        return _end_of_block(article, indexes_by_id[predecessor.id], statement)

    if under_heading := _indexes_under(article, headings):
        opens_section = not earlier or earlier[-1].position.headings != headings
        return under_heading[0] if opens_section else under_heading[-1] + 1
    end = _end_of_section(article, statement)
    if end is not None:
        return end
    # Its section is missing, and goes behind that of its predecessor.
    section = predecessor.section if predecessor else ""
    return max((index + 1 for index, other in enumerate(article) if other.section == section), default=0)


def _end_of_block(article: list[Statement], index: int, statement: Statement) -> int:
    """Return the place behind this index, or behind its paragraph if the statement is not part of that."""
    block = article[index].position.block
    index += 1
    if block != statement.position.block:
        while index < len(article) and article[index].position.block == block:
            index += 1
    return index


def _end_of_section(article: list[Statement], statement: Statement) -> int | None:
    """Return the place behind the last statement under the same headings, or under as many as exist."""
    headings = statement.position.headings
    if under_heading := _indexes_under(article, headings):
        return under_heading[-1] + 1
    if not headings:
        return 0
    for depth in range(len(headings), 0, -1):
        prefix = headings[:depth]
        indexes = [index for index, other in enumerate(article) if other.position.headings[:depth] == prefix]
        if indexes:
            # A section's own text stands before its subsections.
            return indexes[0] if depth == len(headings) else indexes[-1] + 1
    return None


def _indexes_under(article: list[Statement], headings: tuple[str, ...]) -> list[int]:
    return [index for index, statement in enumerate(article) if statement.position.headings == headings]
