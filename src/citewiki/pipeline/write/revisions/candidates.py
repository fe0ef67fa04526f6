"""From parsed passages to candidate statements, with their quotes looked up."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from citewiki.core.records.ids import derive_id
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.draft import Passage
from citewiki.grounding.markdown.inline import Span, keep_addresses, render_inline
from citewiki.grounding.markdown.marks import Mark
from citewiki.grounding.markdown.pronouns import antecedent
from citewiki.pipeline.citations import CitationError, Citations
from citewiki.pipeline.shorten_task import SentenceId

LONGEST_PASSAGE = 3_000
LONGEST_CODE = 6_000
_HOW_TO_MARK = "end it with [@key:12] for a fact, or with [~key:12] for an inference"


@dataclass
class Candidate:
    """A passage on its way to a page."""

    statement: Statement
    quotes: tuple[Quote, ...] = ()
    mark: Mark | None = None
    """The citation mark as its writer gave it."""
    problem: str | None = None
    """Why it may not stand on the page."""
    is_old: bool = False
    """It stood on the page already, and keeps its id, its verdict and its provenance."""
    has_bad_heading: bool = False


@dataclass(frozen=True)
class Author:
    """The model or the person behind a draft, and the sources that they saw."""

    name: str
    saw: tuple[str, ...]
    may_use_background: bool = True


def candidates_from(citations: Citations, passages: Iterable[Passage], author: Author) -> list[Candidate]:
    """Return a candidate for each passage. One that is malformed or cites nothing real has its `problem`."""
    candidates = []
    for passage in passages:
        quotes: Sequence[Quote] = ()
        problem = _form_problem(passage, author)
        if passage.mark and not problem:
            try:
                quotes = citations.quotes(passage.mark.references)
            except CitationError as error:
                problem = str(error)
        statement = _to_statement(citations, passage, quotes, author)
        candidates.append(Candidate(statement, tuple(quotes), mark=passage.mark, problem=problem))
    return candidates


def old_candidates(statements: Iterable[Statement], quotes: Iterable[Quote]) -> list[Candidate]:
    """Return candidates for the statements that stand on a page. `quotes` are that page's."""
    quotes_by_id = {quote.id: quote for quote in quotes}
    candidates = []
    for statement in statements:
        cited = tuple(quotes_by_id[quote_id] for quote_id in statement.cites)
        candidates.append(Candidate(statement, cited, is_old=True))
    return candidates


def recognise_old(citations: Citations, candidates: Sequence[Candidate], old: Sequence[Candidate]) -> None:
    """Give each candidate that repeats an old passage that passage's statement, at its new position."""
    unmatched = dict(zip(_identities_in_context(citations, old), old, strict=True))
    for key, candidate in zip(_identities_in_context(citations, candidates), candidates, strict=True):
        match = unmatched.pop(key, None)
        if match:
            candidate.statement = replace(match.statement, position=candidate.statement.position)
            candidate.quotes = match.quotes
            candidate.problem = None
            candidate.is_old = True


def identity(citations: Citations, candidate: Candidate) -> tuple[object, ...]:
    """Return what two passages share if they are the same: words, mark, headings and place in a table."""
    statement = candidate.statement
    position = statement.position
    kind = "fact" if statement.kind == "quote" else statement.kind
    place = (position.headings, position.header, position.row, position.column)
    has_mark = candidate.is_old or candidate.mark is not None
    return statement.markdown, statement.code, kind, has_mark, cited_sentences(citations, candidate), place


def cited_sentences(citations: Citations, candidate: Candidate) -> frozenset[SentenceId]:
    sentences: set[SentenceId] = set()
    for source_id, numbers in citations.numbers(candidate.quotes).items():
        key = citations.numbered(source_id).key
        sentences.update((key, number) for number in numbers)
    return frozenset(sentences)


def give_distinct_ids(candidates: Iterable[Candidate], taken: Collection[str]) -> None:
    """An id derives from a passage's words, and the same words may stand twice on a page."""
    candidates = list(candidates)
    used_ids = {candidate.statement.id for candidate in candidates if candidate.is_old}.union(taken)
    for candidate in candidates:
        if candidate.is_old:
            continue
        statement_id = candidate.statement.id
        while statement_id in used_ids:
            statement_id = derive_id(statement_id)
        used_ids.add(statement_id)
        candidate.statement = replace(candidate.statement, id=statement_id)


def _identities_in_context(citations: Citations, candidates: Sequence[Candidate]) -> list[object]:
    """A passage with a pronoun is the same only while the passage that it refers to is."""
    statements = [candidate.statement for candidate in candidates]
    identities: list[object] = []
    for index, candidate in enumerate(candidates):
        referent = antecedent(statements, index)
        identities.append((identity(citations, candidate), referent.text if referent else None))
    return identities


def _form_problem(passage: Passage, author: Author) -> str | None:
    mark = passage.mark
    if not passage.text:
        return "this code block has no passage before it: introduce it with a cited sentence"
    if mark is None:
        return f"it has no citation: {_HOW_TO_MARK}"
    if mark.unreadable:
        return f"'{mark.unreadable}' is no citation: {_HOW_TO_MARK}"
    if mark.kind == "background" and not author.may_use_background:
        return "the schema does not allow [background]: cite a source, or leave it out"
    if len(passage.text) > LONGEST_PASSAGE:
        return f"it is longer than {LONGEST_PASSAGE:,} characters: cite each part where it ends"
    if sum(len(block.code) for block in passage.code) > LONGEST_CODE:
        return f"its code is longer than {LONGEST_CODE:,} characters: show only the lines that make the point"
    return None


def _to_statement(
    citations: Citations, passage: Passage, quotes: Sequence[Quote], author: Author
) -> Statement:
    cells = [_with_known_addresses(citations, cell, quotes) for cell in passage.cells]
    text = replace(passage, cells=cells).text
    saw = {quote.source for quote in quotes}.union(author.saw)
    return Statement(
        id=derive_id(text, *(block.code for block in passage.code)),
        text=text,
        markdown="\n".join(render_inline(cell) for cell in cells),
        cites=tuple(quote.id for quote in quotes),
        by=author.name,
        saw=tuple(sorted(saw)),
        kind=passage.mark.kind if passage.mark else "fact",
        position=passage.position,
        code=tuple(passage.code),
    )


def _with_known_addresses(citations: Citations, spans: list[Span], quotes: Sequence[Quote]) -> list[Span]:
    """A web address stays a link only if a cited quote has it, or if it is that of a cited source."""

    def is_in_evidence(address: str) -> bool:
        for quote in quotes:
            words = {word.strip("<>()[]\"'`.,;:!?") for word in quote.text.split()}
            if address in words or address == citations.view.source(quote.source).metadata.url:
                return True
        return False

    return keep_addresses(spans, is_in_evidence)
