"""Quotes as the public API shows them."""

from dataclasses import dataclass

from citewiki.records.sources import Quote
from citewiki.store.view import View


@dataclass(frozen=True)
class Citation:
    source: str
    origin: str
    location: str
    """The block in text/ that holds the quote: `text/name.md#^id`."""
    quote: str
    title: str
    section: str
    date: str
    standing: str


def cite(view: View, quote: Quote) -> Citation:
    source, evidence = view.source(quote.source), view.evidence(quote)
    about = source.metadata
    return Citation(
        source.id,
        source.origin,
        f"{source.text_path}#^{quote.block}",
        quote.text,
        about.short_title,
        quote.location,
        about.date,
        f"Superseded by {', '.join(evidence.replaced_by)}" if evidence.replaced_by else about.standing,
    )
