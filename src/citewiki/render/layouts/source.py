"""The page of a source."""

from collections import Counter
from dataclasses import replace
from itertools import takewhile

import regex

from citewiki.core.records.pages import SOURCE, Filing, Page
from citewiki.core.records.sources import Quote, Source
from citewiki.render.article import add_article, describe
from citewiki.render.disagreements import add_disagreements, is_overruled
from citewiki.render.images import add_images
from citewiki.render.links import page_link
from citewiki.render.page_layout import Entry, PageLayout, Piece
from citewiki.render.quotes import (
    add_block_quote,
    add_notice,
    attributed,
    quote_entry,
    source_entry,
    standing_of,
)
from citewiki.render.succession import add_succession
from citewiki.render.summaries import quote_summary
from citewiki.store.queries import conflicts
from citewiki.store.schema import Schema
from citewiki.store.view import View
from citewiki.text.escaping import escape
from citewiki.text.names import name_key
from citewiki.text.quotes import join_quotes
from citewiki.text.sentences import shorten

_ABSTRACT = regex.compile(r"abstract|summary|overview|tl;dr|résumé|zusammenfassung|摘要", regex.IGNORECASE)
_LONGEST_OPENING, _LONGEST_CAPTION = 600, 100
_SENTENCES_SEARCHED = 200
_QUOTES_PER_SUBJECT = 2
_MOST_AUTHORS = 20


def source_sheet(page: Page, view: View, schema: Schema) -> PageLayout:
    source = view.source(page.of)
    sheet = PageLayout.start(page, view, schema, [source])
    _add_facts(sheet, source)
    if not page.statements:
        _add_excerpts(sheet, source)
    else:
        add_notice(sheet, view.filings_from(source.id))
    add_article(sheet, page.statements)
    describe(sheet, page.statements, sheet.schema.page_type(SOURCE, source.kind).fields)
    add_disagreements(sheet)
    add_images(sheet, source)
    _add_subjects(sheet, source)
    kin = [*view.predecessors(source.id), *view.successors(source.id)]
    for name, others in (
        ("refers_to", view.referenced_sources(source.id)),
        ("named_by", view.referring_sources(source.id)),
    ):
        sheet.listing(
            name, [source_entry(sheet, other, name) for other in others if other not in kin], budget=8_000
        )
    drawing_on_it = view.pages_about([f"source:{source.id}"])
    related = [Entry(f"about:{other.id}", page_link(other.path, other.title)) for other in drawing_on_it]
    sheet.listing("related", related, budget=8_000)
    add_succession(sheet, source)
    return sheet


def _add_excerpts(sheet: PageLayout, source: Source) -> None:
    """Without a model: the opening, and that of each section which the schema lists for this kind."""
    sentences = sheet.view.sentences(source.id)
    opening = _opening(sentences)
    if opening is None:
        return
    sheet.disputes += conflicts.of_source(sheet.view, source.id)
    if is_overruled(sheet, opening):
        opening = _opening(_without_overruled(sheet, sentences[:_SENTENCES_SEARCHED]))
    if opening is None:
        add_notice(sheet, [])
        return
    add_block_quote(sheet, opening)
    sheet.summary = quote_summary(opening)
    add_notice(sheet, [])
    for name in sheet.schema.page_type(SOURCE, source.kind).sections:
        stem = name_key(name)[:6]
        section = [own for own in sentences if any(stem in heading.casefold() for heading in own.headings)]
        if (excerpt := _opening(section)) and excerpt.id != opening.id:
            sheet.heading(f"topic:{name}", name)
            sheet.add(f"excerpt:{name}", f"> {attributed(sheet, excerpt, named=False)}")


def _without_overruled(sheet: PageLayout, sentences: list[Quote]) -> list[Quote]:
    """A sentence after one that is left out has none before it, so no excerpt spans the gap."""
    kept = []
    follows_gap = False
    for sentence in sentences:
        is_left_out = is_overruled(sheet, sentence)
        if not is_left_out:
            kept.append(
                replace(sentence, before="") if follows_gap and sentence.kind != "table" else sentence
            )
        follows_gap = is_left_out
    return kept


def _add_facts(sheet: PageLayout, source: Source) -> None:
    about = source.metadata
    authors = [*about.authors[:_MOST_AUTHORS], *["et al."] * (len(about.authors) > _MOST_AUTHORS)]
    sheet.properties |= {
        "kind": source.kind,
        "authors": authors,
        "date": about.date,
        "standing": about.standing,
        "url": about.url,
    }
    facts = (
        escape(about.label),
        escape(", ".join(authors)),
        escape(about.date),
        standing_of(sheet, source),
        page_link(source.text_path, sheet.words["full_text"]),
        page_link(source.versions[-1].path, sheet.words["original"]),
    )
    sheet.add("facts", " · ".join(filter(None, facts)))
    for name, text in (("note", source.note), ("focus", source.focus)):
        if text:
            sheet.add(name, f"**{sheet.say(name)}:** {escape(text)}")


def _opening(sentences: list[Quote]) -> Quote | None:
    """The start of the abstract, or else of the first real paragraph."""
    prose = [
        quote for quote in sentences[:_SENTENCES_SEARCHED] if quote.kind in ("paragraph", "item", "quote")
    ]
    abstract = [quote for quote in prose if quote.headings and _ABSTRACT.match(quote.headings[-1])]
    full = [quote for quote in prose if quote.kind == "paragraph" and quote.text.endswith((".", "。"))]
    lengths = Counter[str]()
    for quote in full:
        lengths[quote.block] += len(quote.text)
    real = [quote for quote in full if lengths[quote.block] >= _LONGEST_CAPTION]
    rows = [quote for quote in sentences[:_SENTENCES_SEARCHED] if quote.kind == "table" and quote.before]
    first = next(iter(abstract or real or full or prose or rows), None)
    if first is None or first.kind == "table":
        return first
    # A sentence with none before it follows a retracted one.
    rest = [quote for quote in prose if quote.block == first.block][1:]
    run = [first, *takewhile(lambda quote: quote.before, rest)]
    while len(run) > 1 and len(join_quotes(run).text) > _LONGEST_OPENING:
        run.pop()
    return join_quotes(run)


def _add_subjects(sheet: PageLayout, source: Source) -> None:
    """A subject that has a page shows its best quotes here. One that has none yet shows them all."""
    filed: dict[str, list[Filing]] = {}
    for filing in sheet.view.filings_from(source.id):
        filed.setdefault(filing.key, []).append(filing)
    entries, done, shown = [], set(), set()
    for key, name, _ in sheet.view.subjects_named_by(source.id):
        card = sheet.view.card(key)
        if key not in filed or (card.id if card else key) in done:
            continue
        done.add(card.id if card else key)
        title = page_link(card.path, card.title) if card else escape(shorten(name, 140))
        quotes = [filing.quote for filing in filed[key]]
        quotes = sorted(quotes, key=lambda quote: quote.id in shown)[:_QUOTES_PER_SUBJECT] if card else quotes
        if card and sheet.page.statements:
            quotes = [
                own.quote for own in filed[key] if not own.mention and own.quote.id not in sheet.page.offered
            ]
        shown |= {quote.id for quote in quotes}
        if not quotes:
            entries.append(Entry(f"subject:{key}", title))
            continue
        group = Piece((f"subject:{key}",), f"### {title}")
        entries += [quote_entry(sheet, f"quote:{key}:{q.id}", q, group, named=False) for q in quotes]
    sheet.listing("subjects", sorted(entries, key=lambda entry: bool(entry.group)), budget=16_000)
    cards = {card for key in filed if (card := sheet.view.card(key)) and card.id not in done}
    others = sorted(cards, key=lambda card: (card.title.casefold(), card.path))
    mentions = [Entry(f"subject:{card.id}", page_link(card.path, card.title)) for card in others]
    sheet.listing("mentions", mentions, budget=10_000)
