"""The one repair that a failed passage gets: a `write` task with only the passages that failed."""

from collections.abc import Sequence
from dataclasses import replace

from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Position
from citewiki.core.records.tasks import Json, Task
from citewiki.grounding.markdown.parse import parse_draft
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.citations import Citations, evidence_texts
from citewiki.pipeline.write.input.excerpts import Excerpts, add_excerpts, describe_excerpts
from citewiki.pipeline.write.reply import WriteReply
from citewiki.pipeline.write.revisions.candidates import Author, Candidate, candidates_from, identity
from citewiki.pipeline.write.revisions.cited_markdown import marked_text, with_title
from citewiki.pipeline.write.revisions.revision import Revision
from citewiki.pipeline.write.revisions.titles import pages_by_title
from citewiki.pipeline.write.task import write_step
from citewiki.store.queries import conflicts
from citewiki.store.schema import Schema
from citewiki.store.view import View
from citewiki.text.names import folded_words
from citewiki.text.sentences import shorten
from citewiki.text.stems import rough_stems

_SPARE_SENTENCES = 3
"""This many are shown for each failed passage, in case it cited the wrong ones."""
_OPENING_LENGTH = 60
"""A problem names its passage by this many characters."""
_SIMILARITY_MARGIN = 0.2
"""A repaired passage may be paired with a failed one that is this much less similar than its best match."""


def repair_task(
    citations: Citations, schema: Schema, revisions: Sequence[Revision], offered: Excerpts, author: Author
) -> Task[WriteReply]:
    """Return the task for the failed passages. `offered` has the sentences that their writer was shown."""
    pages: list[Json] = []
    problems: list[Json] = []
    excerpts: Excerpts = {}
    evidence: list[Quote] = []
    for revision in revisions:
        pages.append({"title": revision.title, "markdown": _failed_markdown(citations, revision)})
        evidence += revision.page.quotes
        for candidate in revision.failed:
            opening = shorten(candidate.statement.text, _OPENING_LENGTH)
            problems.append({"page": revision.title, "text": opening, "reason": candidate.problem})
            add_excerpts(excerpts, _excerpts_for(citations, candidate, offered))
    for source_id, numbers in offered.items():
        evidence += map(citations.numbered(source_id).sentence, numbers)
    task_input = {"pages": pages, "sources": describe_excerpts(citations, excerpts), "problems": problems}
    saw = citations.provenance(excerpts).union(author.saw, _conflict_provenance(citations.view, revisions))
    return write_step("repair").citing_task(
        schema, task_input, saw=tuple(sorted(saw)), evidence=evidence_texts(evidence)
    )


def repair(
    runner: TaskRunner,
    citations: Citations,
    task: Task[WriteReply],
    revisions: Sequence[Revision],
    author: Author,
) -> None:
    """Ask for the repair, and put each repaired passage in place of the failed one that it is most like."""
    draft = parse_draft(runner.ask(task).content.markdown)
    repaired_pages, _ = pages_by_title(draft, [revision.title for revision in revisions])
    for revision in revisions:
        if page := repaired_pages.get(revision.title):
            repaired = candidates_from(citations, page.passages, replace(author, saw=task.saw))
            _replace_failed(citations, revision, repaired)
            revision.keep_locked(citations)


def _failed_markdown(citations: Citations, revision: Revision) -> str:
    # Two statements can be equal, so each is known by its identity.
    marks = {}
    statements = []
    for candidate in revision.failed:
        statement = candidate.statement
        statements.append(statement)
        mark = citations.mark(statement.kind, candidate.quotes) if candidate.is_old else candidate.mark
        marks[id(statement)] = mark
    return with_title(revision.title, marked_text(statements, lambda statement: marks[id(statement)]))


def _conflict_provenance(view: View, revisions: Sequence[Revision]) -> set[str]:
    """A problem may quote the answer that holds in a conflict, so the task sees what that conflict saw."""
    quotes: list[Quote] = []
    for revision in revisions:
        for candidate in revision.failed:
            quotes += candidate.quotes
    saw: set[str] = set()
    for conflict in conflicts.touching(view, quotes):
        saw.update(conflict.saw)
    return saw


def _excerpts_for(citations: Citations, candidate: Candidate, offered: Excerpts) -> Excerpts:
    """Return what the passage cited with a sentence on either side, and the offered ones most like it."""
    excerpts: Excerpts = {}
    for source_id, numbers in citations.numbers(candidate.quotes).items():
        nearby: set[int] = set()
        for number in numbers:
            nearby.update((number - 1, number, number + 1))
        existing = citations.numbered(source_id).numbers
        excerpts[source_id] = {number for number in nearby if number in existing}

    stems = rough_stems(candidate.statement.text)
    ranked = []
    for source_id, numbers in offered.items():
        for number in numbers - excerpts.get(source_id, set()):
            sentence = citations.numbered(source_id).sentence(number)
            if shared_stems := stems & rough_stems(sentence.text):
                ranked.append((-len(shared_stems), source_id, number))
    for _, source_id, number in sorted(ranked)[:_SPARE_SENTENCES]:
        excerpts.setdefault(source_id, set()).add(number)
    return excerpts


def _replace_failed(citations: Citations, revision: Revision, repaired: list[Candidate]) -> None:
    """A writer may also send passages that have passed. Those stay as they are."""
    accepted = {identity(citations, candidate) for candidate in revision.accepted}
    repaired = [candidate for candidate in repaired if identity(citations, candidate) not in accepted]
    replacements: dict[int, list[Candidate]] = {}
    for candidate, original in zip(repaired, _find_originals(revision.failed, repaired), strict=True):
        candidate.statement = replace(candidate.statement, position=_repaired_position(original, candidate))
        replacements.setdefault(id(original), []).append(candidate)
    candidates = []
    for candidate in revision.candidates:
        candidates += replacements.get(id(candidate), [candidate])
    revision.candidates = candidates


def _find_originals(failed: list[Candidate], repaired: list[Candidate]) -> list[Candidate]:
    """Return the failed passage that each repaired one stands for.

    The most similar are paired first, one to one. A further passage is a piece of one that was split,
    unless the writer gave as many as had failed.
    """
    pairs = []
    for new_index, candidate in enumerate(repaired):
        for old_index, original in enumerate(failed):
            distance = -_similarity(original, candidate)
            pairs.append((distance, old_index, new_index))
    is_one_to_one = len(failed) == len(repaired)
    least_distance: dict[int, float] = {}
    nearest: dict[int, int] = {}
    paired: dict[int, int] = {}
    for distance, old_index, new_index in sorted(pairs):
        least_distance.setdefault(new_index, distance)
        nearest.setdefault(new_index, old_index)
        is_close = is_one_to_one or distance - least_distance[new_index] <= _SIMILARITY_MARGIN
        if is_close and new_index not in paired and old_index not in paired.values():
            paired[new_index] = old_index
    old_indexes = nearest | paired
    return [failed[old_indexes[new_index]] for new_index in range(len(repaired))]


def _repaired_position(original: Candidate, repaired: Candidate) -> Position:
    """A repair keeps its original's place, unless the heading was at fault or a table's row is involved."""
    old = original.statement.position
    new = repaired.statement.position
    headings = new.headings if original.has_bad_heading else old.headings
    if "row" not in (old.form, new.form):
        return replace(old, headings=headings)
    is_same_row = (old.header, old.row) == (new.header, new.row)
    return replace(new, headings=headings, block=old.block if is_same_row else new.block)


def _similarity(first: Candidate, second: Candidate) -> float:
    """Return the share of common words, plus a quarter each for a common quote and a common section."""
    first_words = set(folded_words(first.statement.text))
    second_words = set(folded_words(second.statement.text))
    word_overlap = len(first_words & second_words) / max(len(first_words | second_words), 1)
    shares_quote = not set(first.statement.cites).isdisjoint(second.statement.cites)
    shares_section = first.statement.section == second.statement.section
    return word_overlap + (shares_quote + shares_section) / 4
