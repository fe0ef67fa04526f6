"""The footnotes of a page. A person's edit keeps those that it cites, even after its passage has gone."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain

import regex

from citewiki.core.records.pages import Note, UserEdits
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Footnote
from citewiki.render.page_layout import LINE, Fragment, PageLayout
from citewiki.render.quotes import format_footnote
from citewiki.render.user_edits.lines import split_at_line_ends
from citewiki.render.user_edits.markup import FOOTNOTE_MARK
from citewiki.text.patterns import lazy_compile

_FOOTNOTE_DEFINITION = lazy_compile(r"(?m)^\[\^(~?\w+)\]: ")


def footnotes_of_notes(notes: Iterable[Note]) -> dict[str, Footnote]:
    """Return the footnotes that a person's notes cite, by label."""
    footnotes = {}
    for note in notes:
        for footnote in note.footnotes:
            footnotes[footnote.label] = footnote
    return footnotes


def known_footnotes(layout: PageLayout, notes: Iterable[Note]) -> dict[str, Footnote]:
    """Return the footnotes of the layout and of a person's notes, by label."""
    return footnotes_of_notes(notes) | layout.footnotes


def footnote_fragments(
    layout: PageLayout, labels: Iterable[str], notes: Iterable[Note] = ()
) -> list[Fragment]:
    """Return the lines of the footnotes with these labels. One that lacks any of its quotes is left out."""
    footnotes = known_footnotes(layout, notes)
    quotes_by_id = {quote.id: quote for quote in layout.page.quotes}
    fragments = []
    for label in dict.fromkeys(labels):
        footnote = footnotes.get(label)
        if footnote is None or not all(quote_id in quotes_by_id for quote_id in footnote.quotes):
            continue
        quotes = [quotes_by_id[quote_id] for quote_id in footnote.quotes]
        text = format_footnote(layout, footnote, quotes)
        fragments += split_at_line_ends(Fragment((f"footnote:{label}",), text, LINE))
    return fragments


def with_footnote_fragments(layout: PageLayout, fragments: list[Fragment]) -> list[Fragment]:
    """Return the fragments, followed by the lines of the footnotes that they cite."""
    labels = chain.from_iterable(fragment.cites for fragment in fragments)
    return [*fragments, *footnote_fragments(layout, labels)]


def resolve_citations(note: Note, footnotes_by_label: Mapping[str, Footnote]) -> Note:
    """Return the note with the footnotes and the quotes that the marks in its text stand for."""
    labels = dict.fromkeys(FOOTNOTE_MARK.findall(note.text))
    footnotes = tuple(footnotes_by_label[label] for label in labels if label in footnotes_by_label)
    quote_ids = chain.from_iterable(footnote.quotes for footnote in footnotes)
    return replace(note, cites=tuple(dict.fromkeys(quote_ids)), footnotes=footnotes)


def unlink_citations(note: Note, labels_or_quote_ids: set[str]) -> Note:
    """Take out the marks that have one of these labels, or that stand for one of these quotes."""
    dead_labels = set(labels_or_quote_ids)
    for footnote in note.footnotes:
        if not labels_or_quote_ids.isdisjoint(footnote.quotes):
            dead_labels.add(footnote.label)

    def drop_if_dead(mark: regex.Match[str]) -> str:
        return "" if mark[1] in dead_labels else mark[0]

    text = _FOOTNOTE_DEFINITION.sub(drop_if_dead, note.text)
    text = FOOTNOTE_MARK.sub(drop_if_dead, text)
    return resolve_citations(replace(note, text=text), footnotes_of_notes([note]))


def keep_citations_of(personal: UserEdits, quotes: Iterable[Quote]) -> UserEdits:
    """Return a person's text without the marks that cite any other quote than these."""
    quote_ids = {quote.id for quote in quotes}
    notes = tuple(unlink_citations(note, set(note.cites) - quote_ids) for note in personal.notes)
    return replace(personal, notes=notes)
