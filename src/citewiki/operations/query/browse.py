"""`pages`, `show` and `claims`."""

from dataclasses import dataclass

from citewiki.core.records.pages import SOURCE, Page
from citewiki.core.records.sources import Quote
from citewiki.operations.query.adopted import adopted_markdown, adopted_rows
from citewiki.operations.query.results import cite
from citewiki.operations.query.shown import find_markdown, markdown_at
from citewiki.store.queries.lookup import UnknownNameError, find_page, find_source
from citewiki.store.vault import Vault
from citewiki.store.view import View


@dataclass(frozen=True)
class PageInfo:
    title: str
    type: str
    path: str
    aliases: list[str]
    origins: list[str]
    links: list[str]
    summary: str


@dataclass(frozen=True)
class ClaimInfo:
    id: str
    source: str
    origin: str
    quote: str
    subjects: list[str]
    location: str


def list_pages(vault: Vault, view: View, kind: str | None) -> list[PageInfo]:
    summaries = {card.path: summary for card, summary in view.catalog()}
    return [
        PageInfo(
            page.title,
            page.type,
            page.path,
            list(page.aliases),
            [view.source(source).origin for source in _sources_of(view, page)],
            [path for path in view.links(page.id) if path in summaries and path != page.path],
            summaries[page.path],
        )
        for page in view.pages()
        if kind in (None, page.type)
    ] + [PageInfo(*row) for row in adopted_rows(vault, view, kind)]


def show(vault: Vault, view: View, name: str) -> str:
    if (own := adopted_markdown(vault, view, name)) is not None:
        return own
    path = name.replace("\\", "/").removesuffix(".md") + ".md"
    if path == vault.layout.log or path.startswith("text/"):
        return markdown_at(vault, view, path)
    try:
        return markdown_at(vault, view, find_page(vault, view, name).path)
    except UnknownNameError:
        if found := find_markdown(vault, view, vault.layout.log if path == "log.md" else path):
            return found
        raise


def list_claims(vault: Vault, view: View, page_name: str | None, source_name: str | None) -> list[ClaimInfo]:
    page = None if page_name is None else find_page(vault, view, page_name)
    sources = view.sources() if source_name is None else [find_source(vault, view, source_name)]
    wanted = {quote.id for quote in _quotes_of(view, page)} if page else None
    among = _sources_of(view, page) if page else None
    titles: dict[str, str] = {}
    claims = []
    for source in (source for source in sources if among is None or source.id in among):
        filed: dict[str, tuple[Quote, set[str]]] = {}
        for filing in view.filings_from(source.id):
            if filing.key not in titles and (subject := view.subject(filing.key)):
                titles |= dict.fromkeys(subject.keys, subject.title)
            filed.setdefault(filing.quote.id, (filing.quote, set()))[1].add(titles[filing.key])
        for citing in view.pages_citing(source.id):
            filed = {quote.id: (quote, set()) for quote in citing.quotes if quote.source == source.id} | filed
        claims += [
            ClaimInfo(
                quote.id, source.id, source.origin, quote.text, sorted(names), cite(view, quote).location
            )
            for quote, names in filed.values()
            if wanted is None or quote.id in wanted
        ]
    return claims


def _quotes_of(view: View, page: Page) -> list[Quote]:
    filings = view.filings_from(page.of) if page.type == SOURCE else view.filings(page.keys)
    return [*(filing.quote for filing in filings), *page.quotes]


def _sources_of(view: View, page: Page) -> list[str]:
    others = sorted({quote.source for quote in _quotes_of(view, page)}, key=lambda s: view.source(s).origin)
    return list(dict.fromkeys([page.of, *others] if page.type == SOURCE else others))
