"""What a reply takes off a page: when that is too much, and when an old passage comes back."""

from collections.abc import Iterable, Sequence

from citewiki.grounding.markdown.pronouns import antecedent
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.write.candidates import Candidate, cited_sentences
from citewiki.pipeline.write.revision import Revision
from citewiki.pipeline.write.updates import word_count
from citewiki.text.names import folded_words

_MUCH_OF_A_PAGE = 0.4
_SEVERAL_PASSAGES = 2
_SHRUNK = 0.7
_SAME_WORDS = 0.5
"""Two passages that share this much of their words are taken for two wordings of one thing."""


def unreplaced(citations: Citations, revision: Revision, revisions: Sequence[Revision]) -> list[Candidate]:
    """The old passages that have gone, and whose evidence no new passage on any of these pages cites."""
    cited: set[tuple[str, int]] = set()
    for other in revisions:
        if other.lands:
            cited |= _sentences(citations, (passage for passage in other.accepted if not passage.is_old))
    return [old for old in revision.dropped() if cited.isdisjoint(cited_sentences(citations, old))]


def is_gutted(revision: Revision, lost: Sequence[Candidate]) -> bool:
    before = word_count(revision.shown)
    has_lost_much = word_count(passage.statement for passage in lost) > _MUCH_OF_A_PAGE * before
    has_shrunk = word_count(passage.statement for passage in revision.accepted) < _SHRUNK * before
    return len(lost) >= _SEVERAL_PASSAGES and has_lost_much and has_shrunk


def settle_failures(citations: Citations, revisions: Sequence[Revision]) -> None:
    """What refers to a failed passage goes with it, and what one reworded or moved comes back."""
    for revision in revisions:
        _fail_dependants(revision)
    for revision in revisions:
        _restore_reworded(citations, revision, revisions)


def _fail_dependants(revision: Revision) -> None:
    statements = [candidate.statement for candidate in revision.candidates]
    gone: set[int] = set()
    for index, candidate in enumerate(revision.candidates):
        is_free = not candidate.problem and candidate.statement.id not in revision.locked
        if is_free and id(antecedent(statements, index)) in gone:
            candidate.problem = "it refers to a passage that was left out"
        if candidate.problem:
            gone.add(id(candidate.statement))


def _restore_reworded(citations: Citations, revision: Revision, revisions: Sequence[Revision]) -> None:
    """A new page may hold what was split off this one, so the two are taken together."""
    accepted: list[Candidate] = []
    failed: list[Candidate] = []
    failed_anywhere: list[Candidate] = []
    for other in revisions:
        lost = [passage for passage in other.lost if not passage.is_old]
        failed_anywhere += lost
        if other is revision or other.is_new:
            accepted += other.accepted if other.lands else []
            failed += lost
    covered = _sentences(citations, accepted)
    uncovered = _sentences(citations, failed) - covered
    refused = {passage.statement.id for passage in revision.failed if passage.is_old}
    returning = []
    for old in revision.dropped():
        sentences = cited_sentences(citations, old)
        is_reworded = not sentences <= covered and any(_says_the_same(old, new) for new in failed_anywhere)
        if (sentences & uncovered or is_reworded) and old.statement.id not in refused:
            returning.append(old)
    restore_with_referents(revision, returning)


def restore_with_referents(revision: Revision, returning: Sequence[Candidate]) -> None:
    """Put old passages back, except one whose pronoun would then refer to another passage."""
    revision.restore(returning)
    referents = {}
    for index, statement in enumerate(revision.shown):
        referent = antecedent(revision.shown, index)
        referents[statement.id] = referent.id if referent else None
    for old in returning:
        statements = [candidate.statement for candidate in revision.accepted]
        referent = antecedent(statements, statements.index(old.statement))
        if (referent.id if referent else None) != referents[old.statement.id]:
            revision.candidates = [candidate for candidate in revision.candidates if candidate is not old]


def _says_the_same(old: Candidate, new: Candidate) -> bool:
    old_words = set(folded_words(old.statement.text))
    new_words = set(folded_words(new.statement.text))
    return len(old_words & new_words) >= _SAME_WORDS * len(old_words | new_words)


def _sentences(citations: Citations, candidates: Iterable[Candidate]) -> set[tuple[str, int]]:
    sentences: set[tuple[str, int]] = set()
    for candidate in candidates:
        sentences |= cited_sentences(citations, candidate)
    return sentences
