"""`context` gives another program the best cited material for its prompt, within a token budget."""

from dataclasses import dataclass
from math import ceil

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.sources import Quote
from citewiki.operations.query.gather import gather, without_repeats
from citewiki.operations.query.results import Citation, cite
from citewiki.search import Meaning, Scope
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.sentences import one_line

_BYTES_PER_TOKEN = 3.5
"""This is on the safe side of the usual 4, since ids and paths take more tokens than prose."""
_TOKENS_PER_PASSAGE = 150
_MIN_PASSAGES = 12
_MAX_PASSAGES = 300


@dataclass(frozen=True)
class Context:
    """Numbered quotes, ready to be put into a prompt."""

    text: str
    tokens: int
    """An estimate for `text`."""
    citations: list[Citation]
    """In the order of their numbers in `text`."""
    left_out: int
    """How many matching quotes did not fit."""


def build_context(view: View, question: str, tokens: int, scope: Scope, meaning: Meaning) -> Context:
    passages = min(max(_MIN_PASSAGES, tokens // _TOKENS_PER_PASSAGE), _MAX_PASSAGES)
    matches = gather(view, question, scope, meaning, passages).quotes
    disputes = [conflict for conflict in conflicts.touching(view, matches) if conflict.state != "dismissed"]
    quotes = _with_other_sides(matches, disputes)
    entries: list[str] = []
    citations = []
    room = tokens * _BYTES_PER_TOKEN
    for quote in quotes:
        citation = cite(view, quote)
        entry = _format_entry(len(entries) + 1, quote, citation, is_disputed=_is_disputed(quote, disputes))
        size = len(entry.encode())
        if size <= room:
            room -= size
            entries.append(entry)
            citations.append(citation)
    text = "".join(entries).rstrip()
    return Context(
        text=text,
        tokens=ceil(len(text.encode()) / _BYTES_PER_TOKEN),
        citations=citations,
        left_out=len(quotes) - len(entries),
    )


def _with_other_sides(quotes: list[Quote], disputes: list[Conflict]) -> list[Quote]:
    """Put all sides of a conflict right after a quote that takes part in it."""
    extended = []
    for quote in quotes:
        extended.append(quote)
        for conflict in disputes:
            if any(conflicts.overlap(quote, side) for side in conflict.sides):
                extended += conflict.sides
    return list(without_repeats(extended))


def _is_disputed(quote: Quote, disputes: list[Conflict]) -> bool:
    """Return whether the quote gives an answer in a conflict, other than one that was decided to hold."""
    for conflict in disputes:
        for answer in conflict.answers:
            if answer.id != conflict.holds and conflicts.is_given_by(answer, [quote]):
                return True
    return False


def _format_entry(number: int, quote: Quote, citation: Citation, *, is_disputed: bool) -> str:
    details = [citation.credit]
    if quote.headings and quote.headings[-1] != citation.title:
        details.append(quote.headings[-1])
    if quote.mark:
        details.append(quote.mark)
    if is_disputed:
        details.append("disputed")
    header = ", ".join(detail for detail in details if detail)
    lead_in = f"{citation.lead_in} " if citation.lead_in else ""
    return f"[{number}] {header} ({citation.location})\n{lead_in}{one_line(citation.marked())}\n\n"
