"""What a web page states about itself. Nothing is guessed from its prose, where dates and names abound."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import regex

from citewiki.text.sentences import one_line

if TYPE_CHECKING:
    from lxml.html import HtmlElement

_TITLE = ("citation_title", "og:title", "dc.title")
_AUTHOR = ("citation_author", "author", "dc.creator", "article:author")
_DATE = (
    "citation_publication_date",
    "citation_date",
    "article:published_time",
    "datepublished",
    "date",
    "dc.date",
)
_SITE_SEPARATOR = regex.compile(r" [-–—|·:»]+ ")


def page_properties(page: HtmlElement) -> dict[str, Any]:
    linked = _linked_data(page)
    tags: dict[str, list[str]] = {}
    for tag in page.iter("meta"):
        name = tag.get("property") or tag.get("name") or tag.get("itemprop") or ""
        if content := tag.get("content", "").strip():
            tags.setdefault(name.lower(), []).append(content)

    def stated(names: tuple[str, ...]) -> list[str]:
        return next((tags[name] for name in names if name in tags), [])

    def first(*values: object) -> str:
        return next((value for value in values if isinstance(value, str) and value.strip()), "")

    authors = _names(linked.get("author")) or [name for name in stated(_AUTHOR) if "://" not in name]
    return {
        "title": _without_site(one_line(first(*stated(_TITLE), page.findtext("head/title"))), page),
        "authors": authors if len(authors) > 1 or "citation_author" in tags else first(*authors),
        "date": first(*stated(_DATE), linked.get("datePublished"), *page.xpath("(//time/@datetime)[1]")),
        "url": first(*map(str, page.xpath("//link[@rel='canonical']/@href")), *stated(("og:url",))),
        "language": page.get("lang"),
    }


def _without_site(title: str, page: HtmlElement) -> str:
    """A page's title often adds the site's name to the article's heading."""
    headings = [one_line(heading.text_content()).rstrip(" ¶#") for heading in page.xpath("//h1")[:10]]
    parts = _SITE_SEPARATOR.split(title)
    within = [h for h in headings if h and (h == parts[0] or (h in title and len(h) > len(title) / 2))]
    return max(within, key=len, default=title)


def _linked_data(page: HtmlElement) -> dict[str, Any]:
    for script in page.xpath("//script[@type='application/ld+json']/text()"):
        try:
            data = json.loads(script, strict=False)
        except ValueError:
            continue
        things = data.get("@graph", [data]) if isinstance(data, dict) else data
        for thing in things if isinstance(things, list) else ():
            if isinstance(thing, dict) and "datePublished" in thing:
                return thing
    return {}


def _names(author: object) -> list[str]:
    if isinstance(author, list):
        return [name for one in author for name in _names(one)]
    if isinstance(author, dict):
        return _names(author.get("name"))
    return [author] if isinstance(author, str) else []
