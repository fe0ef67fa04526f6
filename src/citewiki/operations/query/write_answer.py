"""An answer in a model's words: one `write` task, one more if it asks for further text, and the gate."""

from collections.abc import Iterable

from citewiki.core.records.pages import QUERY, Page
from citewiki.core.records.sources import Quote
from citewiki.core.records.tasks import Task, given
from citewiki.llm.budget import prompt_tokens
from citewiki.llm.runner import TaskRunner
from citewiki.operations.query.answer_draft import Draft
from citewiki.operations.query.gather import Gathered, gather
from citewiki.operations.query.question import Asking
from citewiki.pipeline.check.judge import apply_rules
from citewiki.pipeline.check.run import check_and_repair
from citewiki.pipeline.check.task import Case
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.write.input.new_claims import NewClaims
from citewiki.pipeline.write.input.request import WriteRequest
from citewiki.pipeline.write.input.updates import PageUpdate
from citewiki.pipeline.write.process_reply import ask_writer
from citewiki.pipeline.write.reply import WriteReply
from citewiki.pipeline.write.revisions.candidates import give_distinct_ids
from citewiki.pipeline.write.revisions.revision import Revision
from citewiki.search import Meaning, Scope
from citewiki.store.queries.conflicts import is_among
from citewiki.store.schema import Schema
from citewiki.store.schema.wording import language_name
from citewiki.store.view import View
from citewiki.text.sentences import one_line, shorten

MOST_TOKENS = 8_000
"""In all prompts for one question, the judge's included."""
_QUOTE_BYTES, _SHOWN_CHARACTERS, _FURTHER_CHARACTERS, _ANSWER_BYTES = 4_600, 4_600, 1_600, 2_800
"""Sized so that two rounds and a check of the longest answer stay within that."""
_BYTES_AROUND_QUOTE, _BYTES_AROUND_STATEMENT, _BYTES_FOR_SOURCE = 25, 55, 130
_LONGEST_QUESTION, _LONGEST_GAP = 600, 200
_QUOTES_FOR_SEARCH = 3


class Writer:
    def __init__(
        self, runner: TaskRunner, schema: Schema, view: View, scope: Scope, meaning: Meaning
    ) -> None:
        self._runner, self._view, self._scope, self._meaning = runner, view, scope, meaning
        self._schema = schema

    def write(self, asking: Asking, gathered: Gathered) -> Draft | None:
        """Return None if an agent skipped the writing or its check."""
        draft = self._runner.until_answered(lambda: self._draft(asking, gathered), work="query")
        if draft and len(one_line(asking.question)) > _LONGEST_QUESTION:
            draft.warnings.append(f"The model saw the first {_LONGEST_QUESTION} characters of the question.")
        return draft

    def _draft(self, asking: Asking, gathered: Gathered) -> Draft | None:
        result = ask_writer(self._runner, self._request(asking, gathered))
        if result is None:
            return None
        revision = result.revisions[0]
        unread = _cut_to_length(revision, gathered.quotes)
        check_and_repair(self._runner, result, may_repair=self._can_afford_repair)
        if revision.failure:
            raise revision.failure
        if revision.is_skipped:
            return None
        give_distinct_ids(revision.accepted, ())
        draft = Draft([candidate.statement for candidate in revision.accepted])
        draft.quotes = {quote.id: quote for candidate in revision.accepted for quote in candidate.quotes}
        draft.saw = frozenset(result.author.saw)
        draft.warnings = [
            f"Left out by the gate: “{item.statement.text}” ({item.problem})" for item in revision.failed
        ]
        if not all(statement.is_judged for statement in draft.statements):
            draft.warnings.append("Only the rules have checked this answer. No judge has read it.")
        if unread:
            draft.warnings.append(f"The answer was too long, so {unread} passages are left out.")
        draft.missing = self._gaps(asking, result.reply, result.request.updates[0].new_claims.quotes)
        return draft

    def _can_afford_repair(self, task: Task[WriteReply]) -> bool:
        """The repaired passages are checked again, which costs about as much."""
        used_tokens = sum(self._runner.used.prompt_tokens.values())
        return used_tokens + 2.2 * prompt_tokens(task) <= MOST_TOKENS

    def _request(self, asking: Asking, gathered: Gathered) -> WriteRequest:
        title = shorten(one_line(asking.question), _LONGEST_QUESTION)
        language = language_name(self._schema.language) if self._schema.language else "that of the question"
        page = Page("", QUERY, "", title, aliases=tuple(card.title for card in gathered.subjects.values()))
        update = PageUpdate(
            Revision(page, title),
            self._schema,
            NewClaims(_fitting(gathered.quotes)),
            given({"type": QUERY, "language": language, "earlier": list(asking.earlier)}),
            saw=asking.saw,
        )
        return WriteRequest(
            Citations(self._view, self._runner.outbound.masks),
            [update],
            prompts=("answer",) if asking.format == "text" else ("answer", f"answer_{asking.format}"),
            room=_SHOWN_CHARACTERS,
            further_room=_FURTHER_CHARACTERS,
            search=self._search,
        )

    def _search(self, words: str) -> list[Quote]:
        return gather(self._view, words, self._scope, self._meaning).quotes[:_QUOTES_FOR_SEARCH]

    def _gaps(self, asking: Asking, reply: WriteReply, quotes: list[Quote]) -> list[str]:
        """No judge reads these, so they may bring no name or number of their own."""
        gaps = [shorten(one_line(gap), _LONGEST_GAP) for gap in reply.missing]
        cases = [
            Case(gap, tuple(quotes), "heading", known=(asking.question[:_LONGEST_QUESTION],)) for gap in gaps
        ]
        return [case.text for case in cases if case.text and not apply_rules(self._view, case)]


def _cut_to_length(revision: Revision, best_first: list[Quote]) -> int:
    """Shorten an answer that is too long to check, and return how many passages are left out.

    Its first passage stays, and then those that cite the quotes which fit the question best.
    """

    def rank(number: int) -> int:
        cited = revision.candidates[number].quotes
        ranks = (place for place, quote in enumerate(best_first) if is_among(quote, cited))
        return next(ranks, len(best_first)) if number else -1

    room = _ANSWER_BYTES
    kept: list[int] = []
    for number in sorted(range(len(revision.candidates)), key=rank):
        statement = revision.candidates[number].statement
        text = " ".join([statement.text, *(block.code for block in statement.code)])
        room -= len(text.encode()) + _BYTES_AROUND_STATEMENT
        if room >= 0 or not kept:
            kept.append(number)
    left_out = len(revision.candidates) - len(kept)
    revision.candidates[:] = [revision.candidates[number] for number in sorted(kept)]
    return left_out


def _fitting(quotes: Iterable[Quote]) -> list[Quote]:
    room, sources, kept = _QUOTE_BYTES, set(), []
    for quote in quotes:
        context = " ".join([*quote.headings, quote.before if quote.kind == "table" else ""])
        size = len(f"{quote.text}{context}".encode()) + _BYTES_AROUND_QUOTE
        size += _BYTES_FOR_SOURCE * (quote.source not in sources)
        if size <= room and quote.kind != "heading":
            room -= size
            sources.add(quote.source)
            kept.append(quote)
    return kept
