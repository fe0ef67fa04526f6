"""Struck text, and what stands by an unticked box, support no plain statement."""

from citewiki.core.records.sources import Quote
from citewiki.grounding.reading.passage import read
from citewiki.grounding.reading.words import letters
from citewiki.grounding.rules.passage_check import PassageCheck
from citewiki.text.unasserted import asserted_text, has_unticked_box, struck_parts, without_struck

_ADVICE = "say that it is struck out or not ticked, or leave it out"


def asserted_part(quote: Quote) -> str:
    """Return what a quote asserts. An item under an unticked box asserts nothing."""
    if quote.kind == "item" and has_unticked_box(quote.before):
        return ""
    return asserted_text(quote.text)


def has_unasserted_part(quote: Quote) -> bool:
    return asserted_part(quote) != quote.text


def repeats_unasserted(check: PassageCheck) -> str | None:
    """Refuse a statement that stands word for word in unasserted text, and nowhere else."""
    parts = _unasserted_parts(check)
    wording = letters(asserted_text(check.text)) if parts else ""
    if not wording or any(wording in letters(asserted_part(cited.quote)) for cited in check.evidence):
        return None
    if any(wording in letters(part) for part in parts):
        return f"the evidence has this only as struck text or by an unticked box: {_ADVICE}"
    return None


def uses_unasserted(check: PassageCheck) -> str | None:
    """Doubt a statement with a word or a number that the quotes have only in unasserted text."""
    language = check.statement.language
    unasserted_stems: set[str] = set()
    for part in _unasserted_parts(check):
        unasserted_stems.update(word.stem for word in read(part, language).words)
    if not unasserted_stems:
        return None
    for cited in check.evidence:
        unasserted_stems -= {word.stem for word in read(asserted_part(cited.quote), language).words}
    for word in read(asserted_text(check.text), language).words:
        if word.is_content and word.stem in unasserted_stems:
            return f"the evidence has “{word.text}” only as struck text or by an unticked box: {_ADVICE}"
    return None


def _unasserted_parts(check: PassageCheck) -> list[str]:
    """Return the struck text of each quote, and its lines that stand by an unticked box."""
    parts = []
    for cited in check.evidence:
        quote = cited.quote
        if not has_unasserted_part(quote):
            continue
        if struck := struck_parts(quote.text):
            parts.append(" ".join(struck))
        asserted_lines = set(asserted_part(quote).split("\n"))
        parts += [line for line in without_struck(quote.text).split("\n") if line not in asserted_lines]
    return parts
