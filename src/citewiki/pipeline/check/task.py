"""The `check` task: passages, with each sentence that they cite shown once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from citewiki.core.records.citing_task import CitingTask
from citewiki.core.records.sources import Quote
from citewiki.core.records.tasks import Task
from citewiki.grounding.markdown.marks import format_briefly
from citewiki.grounding.markdown.numbering import NumberedSource, shield_brackets
from citewiki.grounding.markdown.pronouns import opens_with_pronoun
from citewiki.llm.step import load_prompt
from citewiki.pipeline.check.reply import SAME_DOUBT, CheckReply
from citewiki.pipeline.citations import Citations, evidence_texts, source_details
from citewiki.text.stems import rough_stems

_FARTHEST_LEAD_IN = 60


@dataclass(frozen=True)
class Case:
    """A text, and the evidence that must bear it out."""

    text: str
    quotes: tuple[Quote, ...]
    kind: Literal["fact", "inference", "background", "heading"] = "fact"
    under: str = ""
    """The page's title and the headings."""
    follows: str = ""
    """The passage that a pronoun or a list item refers to."""
    known: tuple[str, ...] = ()
    """Names that need no evidence."""
    is_attributed: bool = False
    """Its surroundings have said whose words it reports."""
    doubt: str = ""
    saw: tuple[str, ...] = ()


def instructions() -> str:
    """Return the judge's prompt. It is told no reviewer's objections, since those are no evidence."""
    return load_prompt(__package__).strip()


def statement_id(index: int) -> str:
    return f"s{index + 1}"


def check_task(citations: Citations, cases: Sequence[Case]) -> Task[CheckReply]:
    sources = _numbered_sources(citations, cases)
    shown: dict[str, set[int]] = {source: set() for source in sources}
    statements = []
    texts = {case.text for case in cases}
    under = ""
    first_with_doubt: dict[str, int] = {}
    for index, case in enumerate(cases):
        cited = _cited_numbers(sources, case)
        for source, numbers in cited.items():
            shown[source] |= numbers | _context(sources[source], numbers, case)
        references = [entry for source in cited for entry in sources[source].references(cited[source])]
        statement = {
            "id": statement_id(index),
            "under": case.under if case.under != under else "",
            "kind": "" if case.kind == "fact" else case.kind,
            "follows": "" if case.follows in texts else shield_brackets(case.follows),
            "text": shield_brackets(case.text),
            "cites": format_briefly(references),
            "doubt": _doubt(case, index, first_with_doubt),
        }
        statements.append({name: value for name, value in statement.items() if value})
        under = case.under
    described = [
        {"key": numbered.key}
        | source_details(citations.view, source)
        | {"text": numbered.text(shown[source], marks_gaps=False)}
        for source, numbered in sources.items()
    ]
    saw = citations.provenance(sources).union(*(case.saw for case in cases))
    task_input = {"sources": described, "statements": statements}
    quotes = [quote for case in cases for quote in case.quotes]
    # A passage may repeat personal data from a sentence that it does not cite.
    for source in filter(citations.is_masked, sources):
        quotes += sources[source].sentences
    evidence = evidence_texts(quotes)
    return CitingTask("check", instructions(), task_input, CheckReply, tuple(sorted(saw)), evidence=evidence)


def _doubt(case: Case, index: int, first_with_doubt: dict[str, int]) -> str:
    """One rule may doubt many passages in the same words, as those from a superseded source."""
    first = first_with_doubt.setdefault(case.doubt, index)
    return f"{SAME_DOUBT}{statement_id(first)}" if case.doubt and first != index else case.doubt


def _numbered_sources(citations: Citations, cases: Sequence[Case]) -> dict[str, NumberedSource]:
    """Evidence that a user gave, and that no source of the vault holds, is numbered by itself."""
    quotes: dict[str, dict[str, Quote]] = {}
    for case in cases:
        for quote in () if case.kind == "heading" else case.quotes:
            quotes.setdefault(quote.source, {})[quote.id] = quote
    sources = {}
    for source, cited in quotes.items():
        sources[source] = citations.numbered(source)
        if not all(sources[source].numbers_of(quote) for quote in cited.values()):
            sentences = [replace(quote, block=quote.id, kind="paragraph") for quote in cited.values()]
            sources[source] = NumberedSource(f"evidence{len(sources)}", sentences)
    return sources


def _cited_numbers(sources: dict[str, NumberedSource], case: Case) -> dict[str, set[int]]:
    cited: dict[str, set[int]] = {}
    for quote in () if case.kind == "heading" else case.quotes:
        numbered = sources[quote.source]
        cited.setdefault(quote.source, set()).update(numbered.numbers_of(quote) or numbered.block(quote.id))
    return cited


def _context(numbered: NumberedSource, cited: set[int], case: Case) -> set[int]:
    """A table's header, a list's lead-in, and a preceding sentence that the quote or the passage leans on."""
    unmet = rough_stems(case.text).difference(*(rough_stems(quote.text) for quote in case.quotes))
    context = set()
    for number in cited:
        sentence = numbered.sentence(number)
        if not sentence.before:
            continue
        if sentence.kind == "table":
            context.add(numbered.block(sentence.block).start)
            continue
        leans_back = sentence.kind != "paragraph" or opens_with_pronoun(sentence.text)
        if leans_back or unmet & rough_stems(sentence.before):
            context.update(_number_before(numbered, number))
    return context


def _number_before(numbered: NumberedSource, number: int) -> list[int]:
    start = numbered.sentence(number).before.removesuffix("…")
    earlier = range(number - 1, max(number - _FARTHEST_LEAD_IN, 0), -1)
    return [other for other in earlier if numbered.sentence(other).text.startswith(start)][:1]
