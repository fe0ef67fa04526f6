"""The `check` task: passages, with each sentence that they cite shown once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from citewiki.core.records.sources import Quote
from citewiki.core.records.tasks import Json, Task, without_empty_values
from citewiki.grounding.markdown.marks import Reference, format_briefly
from citewiki.grounding.markdown.numbering import NumberedSource, escape_brackets
from citewiki.grounding.markdown.pronouns import opens_with_pronoun
from citewiki.llm.step import ModelStep, load_prompt
from citewiki.pipeline.check.reply import SAME_DOUBT, CheckReply
from citewiki.pipeline.citations import Citations, evidence_texts, source_details
from citewiki.store.schema import Schema
from citewiki.text.stems import rough_stems

CHECK = ModelStep(kind="check", prompt=load_prompt(__package__), reply=CheckReply)
"""The judge is told neither the schema's wishes nor a reviewer's objections, since they are no evidence."""

_FARTHEST_LEAD_IN = 60
"""A list's lead-in is looked for this many sentences back."""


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
    """A point that the judge must clear, or else the case fails."""
    saw: tuple[str, ...] = ()


def statement_id(index: int) -> str:
    return f"s{index + 1}"


def check_task(citations: Citations, cases: Sequence[Case]) -> Task[CheckReply]:
    sources = _numbered_sources(citations, cases)
    task_input = {
        "sources": _describe_sources(citations, sources, cases),
        "statements": _describe_statements(sources, cases),
    }
    saw = citations.provenance(sources)
    evidence: list[Quote] = []
    for case in cases:
        saw.update(case.saw)
        evidence += case.quotes
    # A passage may repeat personal data from a sentence that it does not cite.
    for source_id in filter(citations.is_masked, sources):
        evidence += sources[source_id].sentences
    return CHECK.citing_task(Schema(), task_input, saw=tuple(sorted(saw)), evidence=evidence_texts(evidence))


def _numbered_sources(citations: Citations, cases: Sequence[Case]) -> dict[str, NumberedSource]:
    """Evidence that a user gave, and that no source of the vault holds, is numbered by itself."""
    quotes_by_source: dict[str, dict[str, Quote]] = {}
    for case in cases:
        for quote in _shown_quotes(case):
            quotes_by_source.setdefault(quote.source, {})[quote.id] = quote
    sources = {}
    for source_id, quotes in quotes_by_source.items():
        sources[source_id] = citations.numbered(source_id)
        if not all(sources[source_id].numbers_of(quote) for quote in quotes.values()):
            sentences = [replace(quote, block=quote.id, kind="paragraph") for quote in quotes.values()]
            sources[source_id] = NumberedSource(f"evidence{len(sources)}", sentences)
    return sources


def _describe_sources(
    citations: Citations, sources: dict[str, NumberedSource], cases: Sequence[Case]
) -> list[Json]:
    shown: dict[str, set[int]] = {source_id: set() for source_id in sources}
    for case in cases:
        for source_id, numbers in _cited_numbers(sources, case).items():
            shown[source_id] |= numbers | _context_numbers(sources[source_id], numbers, case)
    descriptions = []
    for source_id, numbered in sources.items():
        text = numbered.text(shown[source_id], marks_gaps=False)
        descriptions.append({"key": numbered.key, **source_details(citations.view, source_id), "text": text})
    return descriptions


def _describe_statements(sources: dict[str, NumberedSource], cases: Sequence[Case]) -> list[Json]:
    """To save tokens, a place, an antecedent or a doubt that the judge has read already is not repeated."""
    statements = []
    texts = {case.text for case in cases}
    previous_place = ""
    first_with_doubt: dict[str, int] = {}
    for index, case in enumerate(cases):
        references: list[Reference] = []
        for source_id, numbers in _cited_numbers(sources, case).items():
            references += sources[source_id].references(numbers)
        doubt = case.doubt
        if doubt in first_with_doubt:
            doubt = SAME_DOUBT + statement_id(first_with_doubt[doubt])
        elif doubt:
            first_with_doubt[doubt] = index
        statement = {
            "id": statement_id(index),
            "under": "" if case.under == previous_place else case.under,
            "kind": "" if case.kind == "fact" else case.kind,
            "follows": "" if case.follows in texts else escape_brackets(case.follows),
            "text": escape_brackets(case.text),
            "cites": format_briefly(references),
            "doubt": doubt,
        }
        statements.append(without_empty_values(statement))
        previous_place = case.under
    return statements


def _shown_quotes(case: Case) -> tuple[Quote, ...]:
    """A heading is judged by the passages under it, so its quotes are for the rules alone."""
    return () if case.kind == "heading" else case.quotes


def _cited_numbers(sources: dict[str, NumberedSource], case: Case) -> dict[str, set[int]]:
    cited: dict[str, set[int]] = {}
    for quote in _shown_quotes(case):
        numbered = sources[quote.source]
        cited.setdefault(quote.source, set()).update(numbered.numbers_of(quote) or numbered.block(quote.id))
    return cited


def _context_numbers(numbered: NumberedSource, cited: set[int], case: Case) -> set[int]:
    """Return a table's header, a list's lead-in, and a preceding sentence that the quote or passage needs."""
    unquoted_stems = rough_stems(case.text).difference(*(rough_stems(quote.text) for quote in case.quotes))
    context = set()
    for number in cited:
        sentence = numbered.sentence(number)
        if not sentence.before:
            continue
        if sentence.kind == "table":
            context.add(numbered.block(sentence.block).start)
            continue
        refers_back = sentence.kind != "paragraph" or opens_with_pronoun(sentence.text)
        if refers_back or unquoted_stems & rough_stems(sentence.before):
            lead_in = _find_lead_in(numbered, number)
            if lead_in is not None:
                context.add(lead_in)
    return context


def _find_lead_in(numbered: NumberedSource, number: int) -> int | None:
    """Return the number of the sentence that this one has as its `before`."""
    opening = numbered.sentence(number).before.removesuffix("…")
    for earlier in range(number - 1, max(number - _FARTHEST_LEAD_IN, 0), -1):
        if numbered.sentence(earlier).text.startswith(opening):
            return earlier
    return None
