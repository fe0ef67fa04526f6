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
            arranged.insert(_place(arranged, statement, earlier), statement)
        earlier.append(statement)
    return arranged


def join_articles(first: Sequence[Statement], second: Sequence[Statement]) -> tuple[Statement, ...]:
    """One article from two. Each statement of the second stands at the end of its section."""
    arranged = list(first)
    present = {statement.id for statement in first}
    for statement in second:
        if statement.id not in present:
            end = _end_of_section(arranged, statement)
            arranged.insert(len(arranged) if end is None else end, statement)
            present.add(statement.id)
    return tuple(arranged)


def _place(article: list[Statement], statement: Statement, earlier: list[Statement]) -> int:
    headings = statement.position.headings
    places = {other.id: index for index, other in enumerate(article)}
    before = next((article[places[other.id]] for other in reversed(earlier) if other.id in places), None)
    if before and before.position.headings == headings:
        return _end_of_block(article, places[before.id], statement)
    same_heading = [index for index, other in enumerate(article) if other.position.headings == headings]
    if same_heading:
        opens_section = not earlier or earlier[-1].position.headings != headings
        return same_heading[0] if opens_section else same_heading[-1] + 1
    end = _end_of_section(article, statement)
    if end is not None:
        return end
    section = before.section if before else ""
    return max((index + 1 for index, other in enumerate(article) if other.section == section), default=0)


def _end_of_block(article: list[Statement], index: int, statement: Statement) -> int:
    """A statement goes into a paragraph only if it belongs to it."""
    block = article[index].position.block
    index += 1
    while (
        block != statement.position.block and index < len(article) and article[index].position.block == block
    ):
        index += 1
    return index


def _end_of_section(article: list[Statement], statement: Statement) -> int | None:
    """Behind the last statement under the same headings, or under as many of them as exist."""
    headings = statement.position.headings
    places = [index for index, other in enumerate(article) if other.position.headings == headings]
    if places or not headings:
        return places[-1] + 1 if places else 0
    for depth in range(len(headings), 0, -1):
        prefix = headings[:depth]
        places = [index for index, other in enumerate(article) if other.position.headings[:depth] == prefix]
        if places:
            return places[0] if depth == len(headings) else places[-1] + 1
    return None
