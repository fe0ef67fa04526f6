"""What a draft takes off a page: when that is too much, and when an old passage comes back."""

from collections.abc import Iterable, Sequence

from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.pronouns import antecedent
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.shorten_task import SentenceId
from citewiki.pipeline.write.revisions.candidates import Candidate, cited_sentences
from citewiki.pipeline.write.revisions.revision import Revision, word_count
from citewiki.text.names import folded_words

_LEAST_LOST_PASSAGES = 2
_MOST_LOST_SHARE = 0.4
_LEAST_REMAINING_SHARE = 0.7
_REWORDING_OVERLAP = 0.5
"""Two passages that share this much of their words are taken for two wordings of one thing."""


def lost_passages(citations: Citations, revision: Revision, revisions: Sequence[Revision]) -> list[Candidate]:
    """Return the dropped passages whose evidence no new passage in any of these revisions cites."""
    newly_cited: set[SentenceId] = set()
    for other in revisions:
        if other.will_be_stored:
            newly_cited |= _all_cited_sentences(citations, _only_new(other.accepted))
    return [old for old in revision.dropped() if newly_cited.isdisjoint(cited_sentences(citations, old))]


def has_lost_too_much(revision: Revision, lost: Sequence[Candidate]) -> bool:
    """Return whether several passages and much of the page's text are lost, and the page is far shorter."""
    words_before = word_count(revision.shown)
    words_lost = word_count(candidate.statement for candidate in lost)
    words_after = word_count(candidate.statement for candidate in revision.accepted)
    return (
        len(lost) >= _LEAST_LOST_PASSAGES
        and words_lost > _MOST_LOST_SHARE * words_before
        and words_after < _LEAST_REMAINING_SHARE * words_before
    )


def apply_failures(citations: Citations, revisions: Sequence[Revision]) -> None:
    """Fail what refers to a failed passage, and restore the old passages that one reworded or moved."""
    for revision in revisions:
        _fail_dependants(revision)
    for revision in revisions:
        _restore_reworded(citations, revision, revisions)


def restore_with_referents(revision: Revision, returning: Sequence[Candidate]) -> None:
    """Put old passages back, except one whose pronoun would then refer to another passage."""
    revision.restore(returning)
    old_referents = {}
    for index, statement in enumerate(revision.shown):
        old_referents[statement.id] = _referent_id(revision.shown, index)
    for old in returning:
        statements = [candidate.statement for candidate in revision.accepted]
        if _referent_id(statements, statements.index(old.statement)) != old_referents[old.statement.id]:
            revision.candidates = [candidate for candidate in revision.candidates if candidate is not old]


def _fail_dependants(revision: Revision) -> None:
    statements = [candidate.statement for candidate in revision.candidates]
    # New statements have no distinct ids yet, so each is known by its identity.
    failed: set[int] = set()
    for index, candidate in enumerate(revision.candidates):
        may_fail = not candidate.problem and candidate.statement.id not in revision.locked
        if may_fail and id(antecedent(statements, index)) in failed:
            candidate.problem = "it refers to a passage that was left out"
        if candidate.problem:
            failed.add(id(candidate.statement))


def _restore_reworded(citations: Citations, revision: Revision, revisions: Sequence[Revision]) -> None:
    """A new page may hold what was split off this one, so the two are taken together."""
    accepted: list[Candidate] = []
    left_out_here: list[Candidate] = []
    left_out_anywhere: list[Candidate] = []
    for other in revisions:
        left_out = _only_new(other.left_out)
        left_out_anywhere += left_out
        if other is revision or other.is_new:
            left_out_here += left_out
            if other.will_be_stored:
                accepted += other.accepted
    covered = _all_cited_sentences(citations, accepted)
    uncovered = _all_cited_sentences(citations, left_out_here) - covered

    refused_ids = {candidate.statement.id for candidate in revision.failed if candidate.is_old}
    returning = []
    for old in revision.dropped():
        sentences = cited_sentences(citations, old)
        if old.statement.id in refused_ids or sentences <= covered:
            continue
        if sentences & uncovered or any(_is_rewording(old, new) for new in left_out_anywhere):
            returning.append(old)
    restore_with_referents(revision, returning)


def _referent_id(statements: Sequence[Statement], index: int) -> str | None:
    referent = antecedent(statements, index)
    return referent.id if referent else None


def _is_rewording(old: Candidate, new: Candidate) -> bool:
    old_words = set(folded_words(old.statement.text))
    new_words = set(folded_words(new.statement.text))
    return len(old_words & new_words) >= _REWORDING_OVERLAP * len(old_words | new_words)


def _only_new(candidates: Iterable[Candidate]) -> list[Candidate]:
    return [candidate for candidate in candidates if not candidate.is_old]


def _all_cited_sentences(citations: Citations, candidates: Iterable[Candidate]) -> set[SentenceId]:
    sentences: set[SentenceId] = set()
    for candidate in candidates:
        sentences |= cited_sentences(citations, candidate)
    return sentences
