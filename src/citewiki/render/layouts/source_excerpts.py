"""The excerpts that stand in for a summary on the page of a source that no model has written about."""

from collections import Counter
from dataclasses import replace
from itertools import takewhile

import regex

from citewiki.core.records.pages import SOURCE
from citewiki.core.records.sources import Quote, Source
from citewiki.render.article import add_notices
from citewiki.render.losing_quotes import is_losing
from citewiki.render.page_layout import PageLayout
from citewiki.render.quotes import add_block_quote, format_quote_with_link
from citewiki.render.summaries import quote_summary
from citewiki.store.queries import conflicts
from citewiki.text.names import name_key
from citewiki.text.patterns import lazy_compile
from citewiki.text.quotes import join_quotes

_ABSTRACT_HEADING = lazy_compile(
    r"abstract|summary|overview|tl;dr|résumé|zusammenfassung|摘要", regex.IGNORECASE
)
_MAX_EXCERPT_LENGTH = 600
_MIN_PARAGRAPH_LENGTH = 100
"""A shorter paragraph may well be a caption."""
_SENTENCES_SEARCHED = 200
_HEADING_STEM_LENGTH = 6


def add_excerpts(layout: PageLayout, source: Source) -> None:
    """Add the opening of the source, and that of each section which the schema lists for its kind."""
    sentences = layout.view.sentences(source.id)
    opening = _find_opening(sentences)
    if opening is None:
        return
    layout.conflicts += conflicts.of_source(layout.view, source.id)
    if is_losing(layout, opening):
        opening = _find_opening(_without_losing(layout, sentences[:_SENTENCES_SEARCHED]))
    if opening is None:
        add_notices(layout, [])
        return
    add_block_quote(layout, opening)
    layout.summary = quote_summary(opening)
    add_notices(layout, [])
    for name in layout.schema.page_type(SOURCE, source.kind).sections:
        excerpt = _find_opening(_sentences_in_section(sentences, name))
        if excerpt and excerpt.id != opening.id:
            layout.add_heading(f"topic:{name}", name)
            layout.add(f"excerpt:{name}", f"> {format_quote_with_link(layout, excerpt, names_source=False)}")


def _sentences_in_section(sentences: list[Quote], name: str) -> list[Quote]:
    stem = name_key(name)[:_HEADING_STEM_LENGTH]
    in_section = []
    for sentence in sentences:
        if any(stem in heading.casefold() for heading in sentence.headings):
            in_section.append(sentence)
    return in_section


def _without_losing(layout: PageLayout, sentences: list[Quote]) -> list[Quote]:
    """Leave out the losing sentences. The next one loses its `before`, so that no excerpt spans the gap."""
    kept = []
    follows_gap = False
    for sentence in sentences:
        if is_losing(layout, sentence):
            follows_gap = True
            continue
        if follows_gap and sentence.kind != "table":
            sentence = replace(sentence, before="")
        kept.append(sentence)
        follows_gap = False
    return kept


def _find_opening(sentences: list[Quote]) -> Quote | None:
    """Return the start of the abstract, or else of the first real paragraph, or else a table's first row."""
    sentences = sentences[:_SENTENCES_SEARCHED]
    prose = [sentence for sentence in sentences if sentence.kind in ("paragraph", "item", "quote")]
    if not prose:
        rows = (sentence for sentence in sentences if sentence.kind == "table" and sentence.before)
        return next(rows, None)
    first = _choose_first_sentence(prose)
    following = [sentence for sentence in prose if sentence.block == first.block][1:]
    # A sentence with none before it follows a retracted one.
    excerpt = [first, *takewhile(lambda sentence: sentence.before, following)]
    while len(excerpt) > 1 and len(join_quotes(excerpt).text) > _MAX_EXCERPT_LENGTH:
        excerpt.pop()
    return join_quotes(excerpt)


def _choose_first_sentence(prose: list[Quote]) -> Quote:
    whole_sentences = []
    paragraph_lengths: Counter[str] = Counter()
    for sentence in prose:
        if sentence.headings and _ABSTRACT_HEADING.match(sentence.headings[-1]):
            return sentence
        if sentence.kind == "paragraph" and sentence.text.endswith((".", "。")):
            whole_sentences.append(sentence)
            paragraph_lengths[sentence.block] += len(sentence.text)
    for sentence in whole_sentences:
        if paragraph_lengths[sentence.block] >= _MIN_PARAGRAPH_LENGTH:
            return sentence
    return whole_sentences[0] if whole_sentences else prose[0]
