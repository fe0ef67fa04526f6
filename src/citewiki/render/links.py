"""Writing links. Each gives its full path, so that no later file can make it ambiguous."""

from dataclasses import replace

from citewiki.core.records.documents import Place
from citewiki.core.records.pages import Card
from citewiki.core.records.sources import Quote, Source
from citewiki.render.summaries import summary_markdown
from citewiki.store.view import View
from citewiki.text.escaping import escape, split_label
from citewiki.text.sentences import shorten

_LONGEST_LABEL, _LONGEST_GUIDE_WORDS = 140, 32
_NO_LABEL = "↗"
_HOLE = "\ue000"


def page_link(path: str, label: str, anchor: str = "") -> str:
    """A link that shows exactly this label. What a wikilink cannot hold stands beside it as text."""
    target = path.removesuffix(".md") + (anchor and f"#{anchor}")
    before, inside, after = split_label(shorten(label, _LONGEST_LABEL).replace(_HOLE, ""))
    link = f"[[{target}|{inside or _NO_LABEL}]]"
    if not before and not after:
        return link
    if before.endswith(("[", "!")):
        # Either character would become a part of the link.
        before += "\N{WORD JOINER}"
    return escape(before + _HOLE + after).replace(_HOLE, link)


def card_line(card: Card, summary: str, longest: int) -> str:
    return page_link(card.path, card.title) + (summary and f": {summary_markdown(summary, longest)}")


def guide_words(first: str, last: str) -> str:
    """What a part of a list is called, as on the head of a dictionary's page."""
    return " – ".join(dict.fromkeys(shorten(own, _LONGEST_GUIDE_WORDS) for own in (first, last)))


def source_link(source: Source, *, full: bool = False) -> str:
    return page_link(source.page_path, full_title(source) if full else source.metadata.short_title)


def member_link(view: View, member: str) -> str:
    if member.startswith("source:"):
        return source_link(view.source(member.removeprefix("source:")))
    card = view.card(member)
    return page_link(card.path, card.title) if card else escape(view.member_title(member))


def quote_link(source: Source, quote: Quote, *, named: bool = True) -> str:
    """A link that opens the quoted block."""
    name = "" if quote.place.file == source.metadata.title else shorten(source.metadata.short_title, 60)
    # In a text file the heading says where a quote is, and a line's number would only be noise.
    headings = tuple(heading for heading in quote.headings if heading != source.metadata.title)
    spot = quote.place if quote.place.file or not quote.place.line else replace(quote.place, line=0)
    place = ", ".join(filter(None, (*headings[-1:], str(spot))))
    label = ", ".join(filter(None, (name, place))) if named else place or name
    link = page_link(source.text_path, label, f"^{quote.block}")
    return " · ".join(filter(None, (link, original_page(source, quote.place, "PDF"))))


def original_page(source: Source, place: Place, label: str) -> str:
    """A link to the page of the original, if that is a PDF."""
    path = source.versions[-1].path
    return page_link(path, label, f"page={place.page}") if place.page and path.endswith(".pdf") else ""


def full_title(source: Source) -> str:
    label, title = source.metadata.label, source.metadata.title
    return f"{label}: {title}" if label and label.casefold() not in title.casefold() else title
