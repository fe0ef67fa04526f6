"""What is new for a page, and what its tasks are told about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from citewiki.compile.change import Change
from citewiki.compile.commission import Commission
from citewiki.pages.weighing import by_source, in_turns
from citewiki.records.ids import derive_id
from citewiki.records.pages import COMPARISON, OVERVIEW, SOURCE, THEME, Filing, Page, Section
from citewiki.records.sources import Quote, Source
from citewiki.records.tasks import Json
from citewiki.schema import Schema
from citewiki.schema.instructions import instructions
from citewiki.schema.wording import language_name
from citewiki.store.view import View

_MOST_NEW = 160
"""Claims for one page in one run. The rest waits for `refresh`."""
_MOST_FOR_SOURCE, _MOST_FOR_SIDE, _MOST_OLD = 32, 24, 60
_MENTIONS, _MENTIONS_FOR_THIN_PAGE = 3, 8
_STUB = 8
_PROMPTS = {
    SOURCE: ("source",),
    COMPARISON: ("layout", "lead", "insight", "page", "comparison"),
    THEME: ("layout", "lead", "insight", "page", "theme"),
    OVERVIEW: ("layout", "lead", "insight", "page", "overview"),
}


@dataclass(frozen=True)
class Order:
    page: Page
    schema: Schema
    about: Json
    """What the prompts call `page`."""
    new: list[Quote]
    old: list[Quote]
    """Claims that the page has seen before, the cited ones first and across sources."""
    passed_over: list[Quote]
    """Claims that the page does without. They count as offered."""
    waiting: int
    saw: frozenset[str]

    def commission(
        self,
        prompts: tuple[str, ...],
        quotes: Sequence[Quote],
        sections: Iterable[Section],
        /,
        **about: object,
    ) -> Commission:
        """The writer gets the quotes behind the statements it sees: prose is never written from prose."""
        sections = tuple(sections)
        cited = {quote for section in sections for own in section.statements for quote in own.cites}
        old = [quote for quote in self.page.quotes if quote.id in cited][:_MOST_OLD]
        known = (self.page.title, *self.page.aliases, *self.about.get("compares", ()))
        new = frozenset(quote.id for quote in self.new)
        return Commission(
            self.schema, prompts, self.about | about, [*old, *quotes], new, sections, known, self.saw
        )

    def whole_page(self) -> Commission:
        quotes = [*self.new, *self.old]
        is_plain = not any(self.about[key] for key in ("instruction", "sections", "fields", "tags"))
        insight = ("insight",) if len({quote.source for quote in quotes}) > 1 else ()
        prompts = ("stub",) if is_plain and len(quotes) <= _STUB else ("layout", "lead", *insight, "page")
        return self.commission(_PROMPTS.get(self.page.type, prompts), quotes, self.page.sections)


def order_for(change: Change, page: Page, supplied: Sequence[Quote] = ()) -> Order | None:
    """None where the page has nothing new to be written from. The overview's quotes are `supplied`."""
    view, offered = change.view, set(page.offered)
    filings = filings_for(view, page)
    own = [filing for filing in filings if not filing.mention and filing.quote.id not in offered]
    new = _spread(view, own)
    if page.type == SOURCE:
        new, limit = _across_sections(new), _MOST_FOR_SOURCE
    elif page.type == COMPARISON:
        sides = (_spread(view, view.filings_of(member))[:_MOST_FOR_SIDE] for member in page.members)
        chosen = [quote for side in sides for quote in side if quote.id not in offered]
        new, limit = [*chosen, *new], len(chosen)
    elif page.keys:
        new, limit = [*new, *_mentions(view, page, filings, has_news=bool(new))], _MOST_NEW
    else:
        new = [quote for quote in supplied or page.quotes if quote.id not in offered]
        limit = len(new)
    if not new[:limit]:
        return None
    sources = sources_for(view, page, [*(filing.quote for filing in filings), *supplied])
    schema = change.schema.for_origins(source.origin for source in sources)
    rest = new[limit:]
    saw = frozenset(view.namers(page.title)[:1]).union(*(statement.saw for statement in page.statements))
    about = _about(view, page, schema, sources)
    seen = (
        [filing for filing in filings if filing.quote.id in offered and not filing.mention]
        if page.keys
        else []
    )
    cited = [Filing("", quote, 0, False) for quote in page.quotes if quote.id in offered]
    old = list({quote.id: quote for own in (cited, seen) for quote in _spread(view, own)}.values())
    return Order(
        page,
        schema,
        about,
        new[:limit],
        old if page.keys else [],
        [] if page.keys else rest,
        len(rest) if page.keys else 0,
        saw,
    )


def filings_for(view: View, page: Page) -> list[Filing]:
    if page.type == SOURCE:
        return view.filings_of(f"source:{page.of}")
    if page.type == COMPARISON:
        return [filing for member in page.members for filing in view.filings_of(member)]
    return view.filings(page.keys)


def sources_for(view: View, page: Page, quotes: Iterable[Quote]) -> list[Source]:
    ids = {quote.source for quote in (*quotes, *page.quotes)} | ({page.of} if page.type == SOURCE else set())
    return [view.source(source) for source in sorted(ids)]


def brief_for(change: Change, page: Page) -> str:
    """A hash of all that shapes a page besides its claims. `refresh` writes it anew when this differs."""
    sources = sources_for(change.view, page, (filing.quote for filing in filings_for(change.view, page)))
    schema = change.schema.for_origins(source.origin for source in sources)
    kind = schema.page_type(page.type, sources[0].kind if sources else "")
    wishes = (schema.language, kind.sections, kind.fields, page.type != SOURCE and schema.tags)
    prompts = instructions("write", schema, *_PROMPTS.get(page.type, ("layout", "lead", "insight", "page")))
    return derive_id(change.desk.replier("write"), prompts, repr(wishes))


def _spread(view: View, filings: list[Filing]) -> list[Quote]:
    """The best of each source, or of each subject in one source, before anyone's second best."""
    return in_turns(by_source(view, sorted(filings, key=lambda own: (own.mention, own.rank)), ()))


def _across_sections(quotes: list[Quote]) -> list[Quote]:
    """A summary must hear from every section of its source."""
    sections: dict[str, list[Quote]] = {}
    for quote in quotes:
        sections.setdefault(" > ".join(quote.headings[:2]), []).append(quote)
    return in_turns(sections)


def _mentions(view: View, page: Page, filings: list[Filing], *, has_news: bool) -> list[Quote]:
    """A passing mention rewrites no page by itself, and only a few of them go to a model."""
    if page.offered and not has_news:
        return []
    is_thin = sum(not filing.mention for filing in filings) < _STUB
    unseen = [filing for filing in filings if filing.mention and filing.quote.id not in page.offered]
    return _spread(view, unseen)[: _MENTIONS_FOR_THIN_PAGE if is_thin else _MENTIONS]


def _about(view: View, page: Page, schema: Schema, sources: list[Source]) -> Json:
    kind = schema.page_type(page.type, sources[0].kind if sources else "")
    return {
        "title": page.title,
        "type": (page.type == SOURCE and kind.name) or page.type,
        "language": language_name(schema.language_for(source.metadata.language for source in sources)),
        "instruction": page.instruction or (page.type == SOURCE and sources[0].focus),
        "sections": list(kind.sections),
        "fields": list(kind.fields),
        "tags": [] if page.type == SOURCE else list(schema.tags),
        "compares": [view.member_title(member) for member in page.members] if page.type == COMPARISON else [],
    }
