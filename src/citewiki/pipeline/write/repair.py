"""The one repair that a failed passage gets: a `write` task with only the passages that failed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from citewiki.core.records.citing_task import CitingTask
from citewiki.core.records.statements import Position
from citewiki.core.records.tasks import Json, Task
from citewiki.grounding.markdown.parse import parse_draft
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.citations import Citations, evidence_texts
from citewiki.pipeline.write.candidates import Author, Candidate, candidates_from, identity
from citewiki.pipeline.write.drafts import marked_text, with_title
from citewiki.pipeline.write.excerpts import Excerpts, describe_excerpts
from citewiki.pipeline.write.reply import WriteReply
from citewiki.pipeline.write.revision import Revision
from citewiki.pipeline.write.task import instructions
from citewiki.pipeline.write.titles import pages_by_title
from citewiki.store.queries import conflicts
from citewiki.store.schema import Schema
from citewiki.text.names import folded_words
from citewiki.text.sentences import shorten
from citewiki.text.stems import rough_stems

_SPARE_SENTENCES = 3
"""Shown for each failed passage, in case it cited the wrong ones."""
_PROBLEM_OPENING = 60
_NEARLY_AS_ALIKE = 0.2


def repair_task(
    citations: Citations, schema: Schema, revisions: Sequence[Revision], offered: Excerpts, author: Author
) -> Task[WriteReply]:
    pages: list[Json] = []
    problems: list[Json] = []
    excerpts: Excerpts = {}
    for revision in revisions:
        pages.append({"title": revision.title, "markdown": _failed_passages(citations, revision)})
        for candidate in revision.failed:
            opening = shorten(candidate.statement.text, _PROBLEM_OPENING)
            problems.append({"page": revision.title, "text": opening, "reason": candidate.problem})
            for source, numbers in _sentences_for(citations, candidate, offered).items():
                excerpts.setdefault(source, set()).update(numbers)
    task_input = {"pages": pages, "sources": describe_excerpts(citations, excerpts), "problems": problems}
    saw = tuple(
        sorted(citations.provenance(excerpts).union(author.saw, *_conflicts_seen(citations, revisions)))
    )
    seen = [quote for revision in revisions for quote in revision.page.quotes]
    for source, numbers in offered.items():
        seen += map(citations.numbered(source).sentence, numbers)
    prompt = instructions(schema, "repair")
    return CitingTask(
        "write", prompt, task_input, WriteReply, saw, evidence=evidence_texts(seen), accepts_objections=True
    )


def repair(
    runner: TaskRunner,
    citations: Citations,
    task: Task[WriteReply],
    revisions: Sequence[Revision],
    author: Author,
) -> None:
    """A repaired passage takes the place of the failed one that it is most like."""
    draft = parse_draft(runner.ask(task).content.markdown)
    written, _ = pages_by_title(draft, [revision.title for revision in revisions])
    for revision in revisions:
        if page := written.get(revision.title):
            repaired = candidates_from(citations, page.passages, replace(author, saw=task.saw))
            _replace_failed(citations, revision, repaired)
            revision.keep_locked(citations)


def _failed_passages(citations: Citations, revision: Revision) -> str:
    marks = {
        id(candidate.statement): citations.mark(candidate.statement.kind, candidate.quotes)
        if candidate.is_old
        else candidate.mark
        for candidate in revision.failed
    }
    statements = [candidate.statement for candidate in revision.failed]
    return with_title(revision.title, marked_text(statements, lambda statement: marks[id(statement)]))


def _conflicts_seen(citations: Citations, revisions: Sequence[Revision]) -> list[tuple[str, ...]]:
    """A problem may quote the answer that holds."""
    quotes = [quote for revision in revisions for failed in revision.failed for quote in failed.quotes]
    return [conflict.saw for conflict in conflicts.touching(citations.view, quotes)]


def _sentences_for(citations: Citations, candidate: Candidate, offered: Mapping[str, set[int]]) -> Excerpts:
    """What it cited with a sentence on either side, and the offered sentences that share most words."""
    excerpts: Excerpts = {}
    for source, numbers in citations.numbers(candidate.quotes).items():
        nearby = {number + step for number in numbers for step in (-1, 0, 1)}
        excerpts[source] = {number for number in nearby if number in citations.numbered(source).numbers}
    words = rough_stems(candidate.statement.text)
    ranked = []
    for source, numbers in offered.items():
        for number in numbers - excerpts.get(source, set()):
            shared = len(words & rough_stems(citations.numbered(source).sentence(number).text))
            ranked.append((-shared, source, number))
    for negative_shared, source, number in sorted(ranked)[:_SPARE_SENTENCES]:
        if negative_shared:
            excerpts.setdefault(source, set()).add(number)
    return excerpts


def _replace_failed(citations: Citations, revision: Revision, repaired: list[Candidate]) -> None:
    """A writer may send passages that have passed as well. Those stay as they are."""
    standing = {identity(citations, candidate) for candidate in revision.accepted}
    repaired = [candidate for candidate in repaired if identity(citations, candidate) not in standing]
    replacements: dict[int, list[Candidate]] = {}
    for candidate, original in zip(repaired, _originals(revision.failed, repaired), strict=True):
        candidate.statement = replace(candidate.statement, position=_position(original, candidate))
        replacements.setdefault(id(original), []).append(candidate)
    candidates = []
    for candidate in revision.candidates:
        candidates += replacements.get(id(candidate), [candidate])
    revision.candidates = candidates


def _originals(failed: list[Candidate], repaired: list[Candidate]) -> list[Candidate]:
    """Return the failed passage that each repaired one stands for.

    The most alike are paired first, one to one. A further passage is a piece of one that was split, unless
    the writer gave as many as had failed.
    """
    scores = []
    for new_index, candidate in enumerate(repaired):
        for old_index, original in enumerate(failed):
            scores.append((-_likeness(original, candidate), old_index, new_index))
    is_one_to_one = len(failed) == len(repaired)
    best: dict[int, tuple[float, int]] = {}
    paired: dict[int, int] = {}
    for score, old_index, new_index in sorted(scores):
        best.setdefault(new_index, (score, old_index))
        is_close = is_one_to_one or score - best[new_index][0] <= _NEARLY_AS_ALIKE
        if is_close and new_index not in paired and old_index not in paired.values():
            paired[new_index] = old_index
    return [failed[paired.get(index, best[index][1])] for index in range(len(repaired))]


def _position(original: Candidate, repaired: Candidate) -> Position:
    old, new = original.statement.position, repaired.statement.position
    headings = new.headings if original.has_bad_heading else old.headings
    if "row" not in (old.form, new.form):
        return replace(old, headings=headings)
    is_same_row = (old.header, old.row) == (new.header, new.row)
    return replace(new, headings=headings, block=old.block if is_same_row else new.block)


def _likeness(first: Candidate, second: Candidate) -> float:
    words, others = (set(folded_words(candidate.statement.text)) for candidate in (first, second))
    shares_quotes = not set(first.statement.cites).isdisjoint(second.statement.cites)
    same_section = first.statement.section == second.statement.section
    return len(words & others) / max(len(words | others), 1) + (shares_quotes + same_section) / 4
