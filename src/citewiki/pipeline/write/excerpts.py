"""Which sentences of the sources a writer is shown."""

from collections.abc import Callable, Collection, Iterable

from citewiki.core.records.sources import Quote
from citewiki.core.records.tasks import Json
from citewiki.grounding.markdown.marks import read_references
from citewiki.grounding.markdown.numbering import NumberedSource
from citewiki.pipeline.citations import CitationError, Citations
from citewiki.pipeline.write.reply import More

Excerpts = dict[str, set[int]]
"""Sentence numbers, by source."""

_MOST_SEARCHES = 6
_LONGEST_PARAGRAPH = 12
"""Sentences. Of a longer block, such as a table, only a claim's neighbours are shown."""
_Widening = Callable[[NumberedSource, int], Iterable[int]]


def excerpts_around(
    citations: Citations, quotes: Iterable[Quote], room: int, whole: Collection[str] = ()
) -> Excerpts:
    """The quotes, and as much around them as fits.

    A source in `whole` comes whole, or else as the sections around its quotes. The others come as the
    paragraphs around theirs.
    """
    claims = citations.numbers(quotes)
    excerpts = {source: _widened(citations.numbered(source), claims[source], _header) for source in claims}
    room -= size_of(citations, excerpts)
    steps: list[tuple[Collection[str], _Widening]] = [
        (claims, _paragraph),
        (whole, NumberedSource.section),
        (whole, lambda numbered, _: numbered.numbers),
    ]
    for sources, widen in steps:
        for source in (source for source in claims if source in sources):
            numbered = citations.numbered(source)
            added = _widened(numbered, claims[source], widen) - excerpts[source]
            if numbered.size(added) <= room:
                room -= numbered.size(added)
                excerpts[source] |= added
    return excerpts


def further_excerpts(
    citations: Citations, more: More, shown: Excerpts, room: int, search: Callable[[str], Iterable[Quote]]
) -> Excerpts:
    """What a writer asked for and has not seen, as far as it fits."""
    wanted: list[tuple[str, int]] = []
    for request in more.read:
        wanted += _requested(citations, request)
    for words in more.search[:_MOST_SEARCHES]:
        for source, numbers in excerpts_around(citations, search(words), room=0).items():
            wanted += [(source, number) for number in sorted(numbers)]
    excerpts: Excerpts = {}
    for source, number in dict.fromkeys(wanted):
        size = citations.numbered(source).size([number])
        if number not in shown.get(source, ()) and size <= room:
            room -= size
            excerpts.setdefault(source, set()).add(number)
    return excerpts


def describe_excerpts(citations: Citations, excerpts: Excerpts) -> list[Json]:
    """The oldest source comes first."""
    return [
        citations.describe(source, excerpts[source])
        for source in sorted(excerpts, key=citations.age)
        if excerpts[source]
    ]


def size_of(citations: Citations, excerpts: Excerpts) -> int:
    return sum(citations.numbered(source).size(numbers) for source, numbers in excerpts.items())


def _requested(citations: Citations, request: str) -> list[tuple[str, int]]:
    """A key alone asks for the whole source. A range may run past its end."""
    references, unreadable = read_references(request)
    wanted = []
    try:
        if unreadable:
            source = citations.source_with(request.strip())
            return [(source, number) for number in citations.numbered(source).numbers]
        for reference in references:
            source = citations.source_with(reference.key)
            numbers = citations.numbered(source).numbers[max(reference.first - 1, 0) : reference.last]
            wanted += [(source, number) for number in numbers]
    except CitationError:
        pass
    return wanted


def _widened(numbered: NumberedSource, numbers: Iterable[int], widen: _Widening) -> set[int]:
    widened: set[int] = set()
    for number in sorted(numbers):
        if number not in widened or widen in (_header, _paragraph):
            widened.update((number, *widen(numbered, number)))
    return widened


def _header(numbered: NumberedSource, number: int) -> list[int]:
    sentence = numbered.sentence(number)
    return [numbered.block(sentence.block).start] if sentence.kind == "table" else []


def _paragraph(numbered: NumberedSource, number: int) -> list[int]:
    """With the lead-in of a list or a code block, and the code that the paragraph introduces."""
    sentence = numbered.sentence(number)
    block = numbered.block(sentence.block)
    if len(block) > _LONGEST_PARAGRAPH:
        return [other for other in (number - 1, number + 1) if other in block]
    numbers = list(block)
    if sentence.kind in ("item", "code") and block.start > 1:
        numbers.append(block.start - 1)
    if block.stop in numbered.numbers and numbered.sentence(block.stop).kind == "code":
        numbers.append(block.stop)
    return numbers
