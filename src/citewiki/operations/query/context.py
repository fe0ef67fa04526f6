"""`context`: the best cited material for another program's prompt, within its budget."""

from dataclasses import dataclass
from math import ceil

from citewiki.core.records.sources import Quote
from citewiki.operations.query.gather import gather, without_repeats
from citewiki.operations.query.results import Citation, cite
from citewiki.search import Meaning, Scope
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.sentences import one_line

_BYTES_PER_TOKEN = 3.5
"""On the safe side of the usual 4, since ids and paths take more tokens than prose."""
_TOKENS_PER_PASSAGE, _MOST_PASSAGES = 150, 300


@dataclass(frozen=True)
class Context:
    text: str
    tokens: int
    """An estimate for `text`."""
    citations: list[Citation]
    """In the order of their numbers in `text`."""
    left_out: int
    """Matching quotes that did not fit."""


def context(view: View, question: str, tokens: int, scope: Scope, meaning: Meaning) -> Context:
    passages = min(max(12, tokens // _TOKENS_PER_PASSAGE), _MOST_PASSAGES)
    quotes = gather(view, question, scope, meaning, passages).quotes
    disputes = [own for own in conflicts.touching(view, quotes) if own.state != "dismissed"]
    contested = [
        answer for conflict in disputes for answer in conflict.answers if answer.id != conflict.holds
    ]
    entries: list[str] = []
    citations: list[Citation] = []
    room, offered = tokens * _BYTES_PER_TOKEN, []
    for quote in quotes:
        opposed = (own.sides for own in disputes if any(conflicts.overlap(quote, side) for side in own.sides))
        offered += [quote, *(side for sides in opposed for side in sides)]
    offered = list(without_repeats(offered))
    for quote in offered:
        cited = cite(view, quote)
        is_disputed = any(conflicts.is_given_by(answer, [quote]) for answer in contested)
        entry = _entry(len(entries) + 1, quote, cited, is_disputed=is_disputed)
        if len(entry.encode()) <= room:
            room -= len(entry.encode())
            entries.append(entry)
            citations.append(cited)
    text = "".join(entries).rstrip()
    return Context(text, ceil(len(text.encode()) / _BYTES_PER_TOKEN), citations, len(offered) - len(entries))


def _entry(number: int, quote: Quote, cited: Citation, *, is_disputed: bool) -> str:
    marks = [quote.mark, is_disputed and "disputed"]
    heading = next((own for own in quote.headings[-1:] if own != cited.title), "")
    about = ", ".join(own for own in (cited.credit, heading, *marks) if own)
    lead_in = cited.lead_in and f"{cited.lead_in} "
    return f"[{number}] {about} ({cited.location})\n{lead_in}{one_line(cited.marked())}\n\n"
