"""From parsed passages to candidate statements, with their quotes looked up."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from citewiki.core.records.ids import derive_id
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.draft import Passage
from citewiki.grounding.markdown.inline import Span, keep_addresses, render_inline
from citewiki.grounding.markdown.marks import Mark
from citewiki.grounding.markdown.pronouns import antecedent
from citewiki.pipeline.citations import CitationError, Citations

LONGEST_PASSAGE = 3_000
LONGEST_CODE = 6_000
_HOW_TO_MARK = "end it with [@key:12] for a fact, or with [~key:12] for an inference"


@dataclass
class Candidate:
    """A passage on its way to a page."""

    statement: Statement
    quotes: tuple[Quote, ...] = ()
    mark: Mark | None = None
    """As its writer gave it."""
    problem: str | None = None
    is_old: bool = False
    """It stood on the page already, and keeps its id, its verdict and its provenance."""
    has_bad_heading: bool = False


@dataclass(frozen=True)
class Author:
    name: str
    saw: tuple[str, ...]
    may_use_background: bool = True


def candidates_from(citations: Citations, passages: Iterable[Passage], author: Author) -> list[Candidate]:
    candidates = []
    for passage in passages:
        quotes: Sequence[Quote] = ()
        problem = _problem_in_form(passage, author)
        if passage.mark and not problem:
            try:
                quotes = citations.quotes(passage.mark.references)
            except CitationError as error:
                problem = str(error)
        statement = _statement(citations, passage, quotes, author)
        candidates.append(Candidate(statement, tuple(quotes), passage.mark, problem))
    return candidates


def old_candidates(statements: Iterable[Statement], quotes: Mapping[str, Quote]) -> list[Candidate]:
    return [
        Candidate(statement, tuple(quotes[quote] for quote in statement.cites), is_old=True)
        for statement in statements
    ]


def recognise_old(citations: Citations, candidates: Sequence[Candidate], old: Sequence[Candidate]) -> None:
    """A passage is old if its words, marks, headings and table header are, and what it refers to is too."""
    old_statements = [candidate.statement for candidate in old]
    known: dict[object, Candidate] = {}
    for index, candidate in enumerate(old):
        referent = antecedent(old_statements, index)
        known[identity(citations, candidate), referent and referent.text] = candidate
    statements = [candidate.statement for candidate in candidates]
    for index, candidate in enumerate(candidates):
        referent = antecedent(statements, index)
        match = known.pop((identity(citations, candidate), referent and referent.text), None)
        if match:
            candidate.statement = replace(match.statement, position=candidate.statement.position)
            candidate.quotes, candidate.problem, candidate.is_old = match.quotes, None, True


def identity(citations: Citations, candidate: Candidate) -> tuple[object, ...]:
    statement, position = candidate.statement, candidate.statement.position
    kind = "fact" if statement.kind == "quote" else statement.kind
    place = (position.headings, position.header, position.row, position.column)
    has_mark = candidate.is_old or candidate.mark is not None
    return statement.markdown, statement.code, kind, has_mark, cited_sentences(citations, candidate), place


def cited_sentences(citations: Citations, candidate: Candidate) -> frozenset[tuple[str, int]]:
    cited = citations.numbers(candidate.quotes)
    return frozenset((citations.numbered(source).key, number) for source in cited for number in cited[source])


def give_distinct_ids(candidates: Iterable[Candidate], taken: Collection[str]) -> None:
    """An id derives from a passage's words, and the same words may stand twice on a page."""
    candidates = list(candidates)
    uses = Counter([*taken, *(candidate.statement.id for candidate in candidates if candidate.is_old)])
    for candidate in candidates:
        if candidate.is_old:
            continue
        statement_id = candidate.statement.id
        while uses[statement_id]:
            statement_id = derive_id(statement_id)
        uses[statement_id] += 1
        candidate.statement = replace(candidate.statement, id=statement_id)


def _problem_in_form(passage: Passage, author: Author) -> str | None:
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


def _statement(citations: Citations, passage: Passage, quotes: Sequence[Quote], author: Author) -> Statement:
    cells = [_with_known_addresses(citations, cell, quotes) for cell in passage.cells]
    text = replace(passage, cells=cells).text
    return Statement(
        id=derive_id(text, *(block.code for block in passage.code)),
        text=text,
        markdown="\n".join(render_inline(cell) for cell in cells),
        cites=tuple(quote.id for quote in quotes),
        by=author.name,
        saw=tuple(sorted({*author.saw, *(quote.source for quote in quotes)})),
        kind=passage.mark.kind if passage.mark else "fact",
        position=passage.position,
        code=tuple(passage.code),
    )


def _with_known_addresses(citations: Citations, spans: list[Span], quotes: Sequence[Quote]) -> list[Span]:
    def is_in_evidence(address: str) -> bool:
        for quote in quotes:
            words = {word.strip("<>()[]\"'`.,;:!?") for word in quote.text.split()}
            if address in words or address == citations.view.source(quote.source).metadata.url:
                return True
        return False

    return keep_addresses(spans, is_in_evidence)
