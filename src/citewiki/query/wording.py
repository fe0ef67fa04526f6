"""An answer in a model's words: one `write` task, one more if it asks for further quotes, and the gate."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from citewiki.compile.budget import prompt_tokens
from citewiki.compile.commission import Commission, Delivery, fulfil
from citewiki.compile.desk import Answer, Asked, Desk
from citewiki.compile.more import fetch_more
from citewiki.pages.weighing import in_turns
from citewiki.query.asking import Asking
from citewiki.query.drafting import Draft
from citewiki.query.gathering import Gathered, gather, without_repeats
from citewiki.records.pages import LEAD
from citewiki.records.replies import More, WriteReply, WrittenStatement
from citewiki.records.sources import Quote
from citewiki.records.tasks import Task
from citewiki.schema import load_schema
from citewiki.schema.wording import language_name
from citewiki.search import Meaning, Scope
from citewiki.store.view import View
from citewiki.text.sentences import one_line, shorten

MOST_TOKENS = 8_000
"""In all prompts for one question, the judge's included."""
_QUOTE_BYTES, _ANSWER_BYTES = 5_400, 3_400
"""Sized so that two rounds and a check of the longest answer stay within that."""
_BYTES_AROUND_QUOTE, _BYTES_AROUND_STATEMENT, _BYTES_FOR_SOURCE = 45, 45, 110
_LONGEST_QUESTION = 600
_SEARCHES = 3


class _MoreWantedError(Exception):
    def __init__(self, more: More) -> None:
        self.more = more


class SparingDesk(Desk):
    """For one question. It leaves a second round to its caller, and skips a repair that costs too much."""

    work = "query"

    def start(self, best_first: Sequence[Quote]) -> None:
        self._tokens: dict[str, int] = {}
        self._ranks = {quote.id: rank for rank, quote in enumerate(best_first)}
        self.unread = 0

    def ask(self, task: Task[Asked]) -> Answer[Asked]:
        spent = sum(self._tokens.values())
        if "rejected" in task.input and spent + 2.2 * prompt_tokens(task) > MOST_TOKENS:
            return Answer(task.shape.model_validate({"statements": []}), self.replier(task.kind), task.id)
        answer = super().ask(task)
        self._tokens[task.id] = prompt_tokens(task)
        if not isinstance(reply := answer.content, WriteReply):
            return answer
        may_ask = "rejected" not in task.input and "more" not in task.input["page"]
        if may_ask and reply.more and (reply.more.search or reply.more.around):
            raise _MoreWantedError(reply.more)
        kept = self._worth_checking(reply.statements)
        self.unread += len(reply.statements) - len(kept)
        return replace(answer, content=answer.content.model_copy(update={"statements": kept, "more": None}))

    def _worth_checking(self, statements: list[WrittenStatement]) -> list[WrittenStatement]:
        """Of an answer that is too long: its opening, and what cites the best quotes."""
        ranks = [min((self._ranks.get(claim, 0) for claim in own.claims), default=0) for own in statements]
        order = sorted(range(len(statements)), key=lambda place: (place > 0, ranks[place]))
        sizes = accumulate(len(statements[place].text.encode()) + _BYTES_AROUND_STATEMENT for place in order)
        kept = order[: max(1, sum(size <= _ANSWER_BYTES for size in sizes))]
        return [statements[place] for place in sorted(kept)]


class Writer:
    def __init__(self, desk: SparingDesk, view: View, scope: Scope, meaning: Meaning) -> None:
        self._desk, self._view, self._scope, self._meaning = desk, view, scope, meaning
        self._schema = load_schema(desk.vault.root)

    def write(self, asking: Asking, gathered: Gathered) -> Draft:
        language = self._schema.language and language_name(self._schema.language)
        page = {
            "title": shorten(one_line(asking.question), _LONGEST_QUESTION),
            "language": language or "that of the question",
            "earlier": list(asking.earlier),
        }
        prompts = ("answer",) if asking.format == "text" else ("answer", f"answer_{asking.format}")
        known = tuple(card.title for card in gathered.subjects.values())
        first = Commission(
            self._schema, prompts, page, _fitting(gathered.quotes), known=known, saw=asking.saw
        )
        delivery = self._desk.until_answered(lambda: self._deliver(first))
        statements = [(placed.section or LEAD, placed.statement) for placed in delivery.accepted]
        warnings = [f"Left out by the gate: “{text}” ({reason})" for text, reason in delivery.left_out]
        if self._desk.unread:
            warnings.append(f"The answer was too long, so {self._desk.unread} statements are left out.")
        if len(one_line(asking.question)) > _LONGEST_QUESTION:
            warnings.append(f"The model saw the first {_LONGEST_QUESTION} characters of the question.")
        return Draft(
            list({own.id: (name, own) for name, own in statements}.values()), delivery.quotes, warnings
        )

    def _deliver(self, first: Commission) -> Delivery:
        self._desk.start(first.quotes)
        try:
            return fulfil(self._desk, self._view, [first])[0]
        except _MoreWantedError as wanted:
            leads = self._followed(wanted.more, first.quotes) | {"": list(first.quotes)}
            quotes = _fitting(without_repeats(in_turns(leads)))
            saw = first.saw.union(quote.source for quote in first.quotes)
            second = replace(first, page=first.page | {"more": "given"}, quotes=quotes, saw=saw)
        return fulfil(self._desk, self._view, [second])[0]

    def _followed(self, more: More, quotes: Sequence[Quote]) -> dict[str, list[Quote]]:
        leads = {
            f"search {words}": gather(self._view, words, self._scope, self._meaning).quotes[:4]
            for words in more.search[:_SEARCHES]
        }
        return leads | {"around": fetch_more(self._view, More(around=more.around), quotes)}


def _fitting(quotes: Iterable[Quote]) -> list[Quote]:
    room, sources, kept = _QUOTE_BYTES, set(), []
    for quote in quotes:
        context = " ".join(
            [*quote.headings[-2:], quote.before if quote.kind == "table" else quote.before[-160:]]
        )
        size = len(f"{quote.text}{context}".encode()) + _BYTES_AROUND_QUOTE
        size += _BYTES_FOR_SOURCE * (quote.source not in sources)
        if size <= room:
            room -= size
            sources.add(quote.source)
            kept.append(quote)
    return kept
