"""Putting an event into words: its title, its reason, and the passage."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from citewiki.core.records.events import Matter
from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Statement
from citewiki.operations.digest.quote_pairs import closest_pair
from citewiki.operations.digest.results import Excerpt, Item, PageName, SourceName
from citewiki.operations.digest.standing import Standing
from citewiki.render.links import full_title
from citewiki.store.queries import change_events
from citewiki.store.queries.pages import stored_summary
from citewiki.store.view import View
from citewiki.text.plurals import counted
from citewiki.text.sentences import one_line, shorten

_LONGEST_NAME, _LONGEST_LABEL = 60, 20
_CONFLICT_REASONS = {
    "open": "There are different answers in {sources}, and nothing settles it.",
    "possible": "There may be different answers in {sources}. No one has judged it yet.",
    "source-error": "One of {sources} appears to be in error.",
    "replaced": "A later source replaces the earlier answer.",
    "qualified": "The earlier answer now holds only in part.",
    "settled": "It was in dispute between {sources}, and has been settled.",
    "dismissed": "It was found to be no disagreement.",
}


def tell(view: View, found: Standing) -> Item:
    event, page = found.event, found.page
    item = Item(
        event.id,
        event.kind,
        found.time,
        title=page.title if page else event.was,
        reason="",
        page=PageName(page.title, page.path) if page else None,
        link=page.path if page else None,
        sources=_named(view, found.sources),
    )
    if event.kind == "removal" or page is None:
        gone = f"The {event.matter} was removed."
        return replace(item, reason=f"{counted(len(event.ids), 'statement')} went." if page else gone)
    return _TELLERS[event.matter](view, found, page, _with_passage(item, found.statements))


def in_a_row(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def _statements(_view: View, found: Standing, page: Page, item: Item) -> Item:
    title, sources = page.title, _listed(item.sources)
    match item.kind:
        case "answer":
            return replace(item, title=found.event.was, reason=f"It is no longer open, given {sources}.")
        case "conclusion":
            reason = f"The wiki now concludes this from {sources}."
            return replace(item, title=title, reason=reason, was=found.event.was)
        case "connection":
            return replace(item, title=title, reason=f"An inference that joins {sources}.")
        case _:
            noun = (
                "open question"
                if all(statement.is_question for statement in found.statements)
                else "statement"
            )
            return replace(item, reason=f"{counted(len(found.statements), f'new {noun}')}, from {sources}.")


def _quotes(view: View, found: Standing, page: Page, item: Item) -> Item:
    filings = view.filings(page.keys)
    recent = (own.event for own in change_events.on_pages(view, [page.id], found.time))
    newcomers = {event.ids[0] for event in recent if event.matter == "quotes"}
    pair = closest_pair(filings, found.sources[0], newcomers)
    if pair is None:
        return replace(item, reason=f"{_listed(item.sources)} now speaks of it.")
    new, other = _named(view, (quote.source for quote in pair))
    total = len({filing.quote.source for filing in filings})
    others = f", and {counted(total - 2, 'more source')}" * (total > 2)
    reason = f"{_listed([new])} now speaks of it, as does {_listed([other])}{others}."
    return replace(item, reason=reason, quotes=_excerpts(view, pair), sources=(new, other))


def _conflict(view: View, found: Standing, _page: Page, item: Item) -> Item:
    conflict = found.conflict
    assert conflict
    sources = "two passages of " * (len(item.sources) == 1) + _listed(item.sources)
    holding = conflict.holding.quotes if conflict.holding else ()
    verdict = f" {_listed(_named(view, [holding[0].source]))} holds." if holding else ""
    oldest, *later = (answer.quotes[0] for answer in conflict.answers)
    return replace(
        item,
        title=conflict.question,
        reason=_CONFLICT_REASONS[conflict.state].format(sources=sources) + verdict,
        text=conflict.note,
        conflict=conflict.id,
        quotes=_excerpts(view, [oldest, *([side for side in later if side in holding] or later[-1:])]),
    )


def _page(view: View, _found: Standing, page: Page, item: Item) -> Item:
    text = item.text or _summary(view, page)
    if item.kind == "connection":
        joined = f", which draws on {_listed(item.sources)}" * bool(item.sources)
        return replace(item, text=text, reason=f"A new {page.type}{joined}.")
    return replace(item, text=text, reason="A new page.")


def _source(view: View, _found: Standing, page: Page, item: Item) -> Item:
    return replace(
        item, title=full_title(view.source(page.of)), text=_summary(view, page), reason="A new source."
    )


def _version(view: View, found: Standing, page: Page, item: Item) -> Item:
    new = {own.id: own for own in view.sentences(page.of) if own.id in found.event.ids[2:]}
    return replace(
        item,
        title=full_title(view.source(page.of)),
        reason="The source has a new version.",
        quotes=_excerpts(view, list(new.values())),
        was=found.event.was,
    )


def _successor(view: View, found: Standing, page: Page, item: Item) -> Item:
    [new] = _named(view, found.event.ids[1:])
    old = _named(view, (own.id for own in view.predecessors(new.source)))
    citing = {own.id for source in old for own in view.pages_citing(source.source)}
    cited = f" That bears on statements on {counted(len(citing), 'page')}." * bool(citing)
    return replace(
        item,
        title=f"{_listed([new])} supersedes {_listed(old)}",
        text=_summary(view, page),
        reason=f"What the wiki has from {_listed(old)} may no longer hold.{cited}",
        sources=(new, *old),
    )


def _with_passage(item: Item, statements: Sequence[Statement]) -> Item:
    texts = (statement.summary for statement in statements)
    return replace(item, text=" ".join(texts), statements=tuple(own.id for own in statements))


def _summary(view: View, page: Page) -> str:
    """The index's summary is from the full view, so it may rest on a closed source."""
    if view.is_restricted:
        return next((statement.summary for statement in page.statements), "")
    return stored_summary(view.index, page.id)


def _named(view: View, sources: Iterable[str]) -> tuple[SourceName, ...]:
    return tuple(
        SourceName(own.id, own.origin, shorten(own.metadata.short_title, _LONGEST_NAME))
        for own in map(view.source, sources)
    )


def _listed(sources: Sequence[SourceName]) -> str:
    """Their names, or their number where the names would bury the sentence."""
    names = in_a_row([_in_prose(own.title) for own in sources])
    return counted(len(sources), "source") if len(names) > _LONGEST_NAME and len(sources) > 1 else names


def _in_prose(title: str) -> str:
    return f"“{title}”" if len(title) > _LONGEST_LABEL else title


def _excerpts(view: View, quotes: Sequence[Quote]) -> tuple[Excerpt, ...]:
    return tuple(
        Excerpt(
            own.source,
            own.origin,
            own.title,
            one_line(quote.text),
            f"{view.source(own.source).text_path}#^{quote.block}",
            quote.code,
        )
        for own, quote in zip(_named(view, (quote.source for quote in quotes)), quotes, strict=True)
    )


_TELLERS: dict[Matter, Callable[[View, Standing, Page, Item], Item]] = {
    "statements": _statements,
    "quotes": _quotes,
    "conflict": _conflict,
    "page": _page,
    "source": _source,
    "version": _version,
    "successor": _successor,
}
