"""Writing links. Each gives its full path, so that no later file can make it ambiguous."""

from dataclasses import replace

from citewiki.core.records.documents import Place
from citewiki.core.records.pages import Card
from citewiki.core.records.sources import Quote, Source
from citewiki.render.summaries import summary_markdown
from citewiki.store.view import View
from citewiki.text.escaping import escape, split_label
from citewiki.text.sentences import shorten

_MAX_LABEL_LENGTH = 140
_MAX_RANGE_END_LENGTH = 32
_MAX_SOURCE_NAME_LENGTH = 60
_FALLBACK_LABEL = "↗"
_LINK_PLACEHOLDER = "\ue000"
"""This private-use character stands for a link while the text around the link is escaped."""


def page_link(path: str, label: str, anchor: str = "") -> str:
    """Return a link that shows exactly this label. What a wikilink cannot hold stands beside it as text."""
    target = path.removesuffix(".md")
    if anchor:
        target += f"#{anchor}"
    label = shorten(label, _MAX_LABEL_LENGTH).replace(_LINK_PLACEHOLDER, "")
    before, inside, after = split_label(label)
    link = f"[[{target}|{inside or _FALLBACK_LABEL}]]"
    if not before and not after:
        return link
    if before.endswith(("[", "!")):
        # Either character would become a part of the link.
        before += "\N{WORD JOINER}"
    return escape(before + _LINK_PLACEHOLDER + after).replace(_LINK_PLACEHOLDER, link)


def link_with_summary(card: Card, summary: str, *, max_length: int) -> str:
    """Return a link to the page, followed by at most `max_length` characters of its summary."""
    link = page_link(card.path, card.title)
    if not summary:
        return link
    return f"{link}: {summary_markdown(summary, max_length)}"


def range_label(first: str, last: str) -> str:
    """Name a part of a list by its first and last members, like the head of a dictionary's page."""
    first = shorten(first, _MAX_RANGE_END_LENGTH)
    last = shorten(last, _MAX_RANGE_END_LENGTH)
    return first if first == last else f"{first} – {last}"


def source_link(source: Source, *, with_full_title: bool = False) -> str:
    title = full_title(source) if with_full_title else source.metadata.short_title
    return page_link(source.page_path, title)


def member_link(view: View, member: str) -> str:
    """Return a link to a member of a comparison. A subject that has no page is only named."""
    if member.startswith("source:"):
        return source_link(view.source(member.removeprefix("source:")))
    card = view.card(member)
    if card is None:
        return escape(view.member_title(member))
    return page_link(card.path, card.title)


def quote_link(source: Source, quote: Quote, *, names_source: bool = True) -> str:
    """Return a link that opens the quoted block. For a PDF, a link to the original's page follows."""
    source_name = ""
    if quote.place.file != source.metadata.title:
        source_name = shorten(source.metadata.short_title, _MAX_SOURCE_NAME_LENGTH)
    place = _describe_place(source, quote)
    label = ", ".join(filter(None, [source_name, place])) if names_source else place or source_name
    link = page_link(source.text_path, label, f"^{quote.block}")
    pdf_link = pdf_page_link(source, quote.place, "PDF")
    return f"{link} · {pdf_link}" if pdf_link else link


def pdf_page_link(source: Source, place: Place, label: str) -> str:
    """Return a link to this page of the source's original, or "" if the original is no PDF."""
    path = source.versions[-1].path
    if not place.page or not path.endswith(".pdf"):
        return ""
    return page_link(path, label, f"page={place.page}")


def full_title(source: Source) -> str:
    """Return the source's title, after its label unless the title holds the label already."""
    label = source.metadata.label
    title = source.metadata.title
    if label and label.casefold() not in title.casefold():
        return f"{label}: {title}"
    return title


def _describe_place(source: Source, quote: Quote) -> str:
    """Return the nearest heading above the quote, and its page, time or other place."""
    headings = [heading for heading in quote.headings if heading != source.metadata.title]
    place = quote.place
    if place.line and not place.file:
        # In a text file the heading says where a quote is, and a line's number would only be noise.
        place = replace(place, line=0)
    return ", ".join(filter(None, [*headings[-1:], str(place)]))
