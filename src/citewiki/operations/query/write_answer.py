"""Has a model write an answer: one `write` task, another if it asks for more text, and then the gate."""

from collections.abc import Iterable

from citewiki.core.records.pages import QUERY, Page
from citewiki.core.records.sources import Quote
from citewiki.core.records.tasks import Task, without_empty_values
from citewiki.llm.budget import prompt_tokens
from citewiki.llm.runner import TaskRunner
from citewiki.operations.query.answer_draft import Draft
from citewiki.operations.query.gather import Gathered, gather
from citewiki.operations.query.question import QueryRequest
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

_MAX_TOKENS = 8_000
"""The limit for all prompts of one question together, the judge's included."""
# These four are sized so that two rounds and a check of the longest answer stay within that limit.
_MAX_QUOTE_BYTES = 4_600
_MAX_SHOWN_CHARACTERS = 4_600
_MAX_FURTHER_CHARACTERS = 1_600
_MAX_ANSWER_BYTES = 2_800
# These are the bytes that a prompt needs around each quote, statement and source.
_QUOTE_OVERHEAD = 25
_STATEMENT_OVERHEAD = 55
_SOURCE_OVERHEAD = 130

_REPAIR_COST_FACTOR = 2.2
"""The repaired passages are checked again, which costs about as much as the repair."""
_MAX_QUESTION_LENGTH = 600
_MAX_GAP_LENGTH = 200
_QUOTES_PER_SEARCH = 3


class AnswerWriter:
    """Has the model write an answer from the gathered quotes, and keeps what passes the gate."""

    def __init__(
        self, runner: TaskRunner, schema: Schema, view: View, scope: Scope, meaning: Meaning
    ) -> None:
        self._runner = runner
        self._schema = schema
        self._view = view
        self._scope = scope
        self._meaning = meaning

    def write(self, asking: QueryRequest, gathered: Gathered) -> Draft | None:
        """Return None if an agent skipped the writing or its check."""
        draft = self._runner.until_answered(lambda: self._draft(asking, gathered), work="query")
        if draft and len(one_line(asking.question)) > _MAX_QUESTION_LENGTH:
            draft.warnings.append(
                f"The model saw the first {_MAX_QUESTION_LENGTH} characters of the question."
            )
        return draft

    def _draft(self, asking: QueryRequest, gathered: Gathered) -> Draft | None:
        result = ask_writer(self._runner, self._request(asking, gathered))
        if result is None:
            return None
        revision = result.revisions[0]
        left_out = _cut_to_length(revision, gathered.quotes)
        check_and_repair(self._runner, result, may_repair=self._can_afford_repair)
        if revision.failure:
            raise revision.failure
        if revision.is_skipped:
            return None
        give_distinct_ids(revision.accepted, ())
        draft = Draft(saw=frozenset(result.author.saw), warnings=_warnings(revision, left_out))
        for candidate in revision.accepted:
            draft.statements.append(candidate.statement)
            draft.quotes.update({quote.id: quote for quote in candidate.quotes})
        offered_quotes = result.request.updates[0].new_claims.quotes
        draft.missing = self._checked_gaps(asking, result.reply, offered_quotes)
        return draft

    def _can_afford_repair(self, task: Task[WriteReply]) -> bool:
        used_tokens = sum(self._runner.used.prompt_tokens.values())
        return used_tokens + _REPAIR_COST_FACTOR * prompt_tokens(task) <= _MAX_TOKENS

    def _request(self, asking: QueryRequest, gathered: Gathered) -> WriteRequest:
        title = shorten(one_line(asking.question), _MAX_QUESTION_LENGTH)
        language = language_name(self._schema.language) if self._schema.language else "that of the question"
        subject_titles = tuple(subject.title for subject in gathered.subjects.values())
        page = Page(id="", type=QUERY, path="", title=title, aliases=subject_titles)
        update = PageUpdate(
            Revision(page, title),
            self._schema,
            NewClaims(_quotes_that_fit(gathered.quotes)),
            without_empty_values({"type": QUERY, "language": language, "earlier": list(asking.earlier)}),
            saw=asking.saw,
        )
        return WriteRequest(
            Citations(self._view, self._runner.outbound.masks),
            [update],
            prompts=("answer",) if asking.format == "text" else ("answer", f"answer_{asking.format}"),
            room=_MAX_SHOWN_CHARACTERS,
            further_room=_MAX_FURTHER_CHARACTERS,
            search=self._search,
        )

    def _search(self, words: str) -> list[Quote]:
        """Find further quotes, where the model asks for them."""
        return gather(self._view, words, self._scope, self._meaning).quotes[:_QUOTES_PER_SEARCH]

    def _checked_gaps(self, asking: QueryRequest, reply: WriteReply, quotes: list[Quote]) -> list[str]:
        """Return what the model says is missing. No judge reads that, so it may add no name or number."""
        question = asking.question[:_MAX_QUESTION_LENGTH]
        gaps = []
        for text in reply.missing:
            gap = shorten(one_line(text), _MAX_GAP_LENGTH)
            if gap and not apply_rules(self._view, Case(gap, tuple(quotes), "heading", known=(question,))):
                gaps.append(gap)
        return gaps


def _warnings(revision: Revision, left_out: int) -> list[str]:
    warnings = []
    for candidate in revision.failed:
        warnings.append(f"Left out by the gate: “{candidate.statement.text}” ({candidate.problem})")
    if not all(candidate.statement.is_judged for candidate in revision.accepted):
        warnings.append("Only the rules have checked this answer. No judge has read it.")
    if left_out:
        warnings.append(f"The answer was too long, so {left_out} passages are left out.")
    return warnings


def _cut_to_length(revision: Revision, best_quotes: list[Quote]) -> int:
    """Shorten an answer that is too long to check, and return how many passages are left out.

    Its first passage stays, and then those that cite the quotes which fit the question best.
    """
    candidates = revision.candidates

    def priority(position: int) -> int:
        if position == 0:
            return -1
        for rank, quote in enumerate(best_quotes):
            if is_among(quote, candidates[position].quotes):
                return rank
        return len(best_quotes)

    room = _MAX_ANSWER_BYTES
    kept_positions: list[int] = []
    for position in sorted(range(len(candidates)), key=priority):
        statement = candidates[position].statement
        text = " ".join([statement.text, *(block.code for block in statement.code)])
        room -= len(text.encode()) + _STATEMENT_OVERHEAD
        if room >= 0 or not kept_positions:
            kept_positions.append(position)
    left_out = len(candidates) - len(kept_positions)
    candidates[:] = [candidates[position] for position in sorted(kept_positions)]
    return left_out


def _quotes_that_fit(quotes: Iterable[Quote]) -> list[Quote]:
    """Return the quotes that fit into the prompt, in their order, without headings."""
    room = _MAX_QUOTE_BYTES
    source_ids = set()
    kept = []
    for quote in quotes:
        table_header = quote.before if quote.kind == "table" else ""
        context = " ".join([*quote.headings, table_header])
        size = len(f"{quote.text}{context}".encode()) + _QUOTE_OVERHEAD
        if quote.source not in source_ids:
            size += _SOURCE_OVERHEAD
        if size <= room and quote.kind != "heading":
            room -= size
            source_ids.add(quote.source)
            kept.append(quote)
    return kept
