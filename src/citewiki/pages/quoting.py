"""How quotes and sources are shown, the same on every page."""

from collections.abc import Iterable, Sequence

from citewiki.pages.links import quote_link, source_link
from citewiki.pages.sheet import LINE, Entry, Sheet
from citewiki.records.decisions import LESS_TRUSTED
from citewiki.records.leftovers import STALE
from citewiki.records.pages import Filing
from citewiki.records.sources import Quote, Source
from citewiki.text.escaping import escape
from citewiki.text.sentences import one_line, shorten

_LONGEST_CODE = 240
"""Code does not read well in one line. Its link opens all of it."""
_MOST_AUTHORS = 3
_MOST_SUCCESSORS = 3
_MOST_IN_FRONTMATTER = 25


def quoted(sheet: Sheet, quote: Quote) -> str:
    """The words, after the lead-in or header without which an item or a row means little."""
    if quote.kind == "description":
        return f"{escape(quote.text)} *({sheet.say('description')})*"
    leans = quote.kind == "table" or (quote.kind in ("item", "code") and quote.before.endswith(":"))
    context = f"*{escape(shorten(quote.before, 200))}* " if leans and quote.before else ""
    words = shorten(one_line(quote.text), _LONGEST_CODE) if quote.kind == "code" else quote.text
    return f"{context}“{escape(words)}”{_marks(sheet, quote)}"


def attributed(sheet: Sheet, quote: Quote, *, named: bool = True) -> str:
    link = quote_link(sheet.view.source(quote.source), quote, named=named)
    return f"{quoted(sheet, quote)} — {link}"


def add_notice(sheet: Sheet, filings: Sequence[Filing]) -> None:
    """Say so where no model wrote the page, or where its text is behind its claims."""
    offered = set(sheet.page.offered)
    if not sheet.page.statements:
        sheet.add("notice", f"*{sheet.say('quotes_only')}*")
    elif sheet.page.brief == STALE:
        sheet.add("notice", f"*{sheet.say('saw_removed')}*")
    elif any(not filing.mention and filing.quote.id not in offered for filing in filings):
        sheet.add("notice", f"*{sheet.say('stale')}*")


def add_block_quote(sheet: Sheet, quote: Quote) -> None:
    source = sheet.view.source(quote.source)
    sheet.add(f"quote:{quote.id}", f"> {quoted(sheet, quote)}")
    sheet.add(f"credit:{quote.id}", f"> — {quote_link(source, quote)}{in_brief(sheet, source)}", LINE)


def footnote(sheet: Sheet, quote: Quote) -> str:
    source = sheet.view.source(quote.source)
    return f"[^{quote.id}]: {quote_link(source, quote)}{in_brief(sheet, source)} {quoted(sheet, quote)}"


def in_brief(sheet: Sheet, source: Source) -> str:
    """The year and standing, in brackets."""
    standing = standing_of(sheet, source, linked=False)
    facts = ", ".join(filter(None, (escape(source.metadata.date[:4]), standing)))
    return facts and f" ({facts})"


def standing_of(sheet: Sheet, source: Source, *, linked: bool = True) -> str:
    successors = sheet.view.successors(source.id)[-_MOST_SUCCESSORS:]
    if not successors:
        return escape(shorten(source.metadata.standing, 60))
    names = (source_link(s) if linked else escape(shorten(s.metadata.short_title, 60)) for s in successors)
    trust = "".join(source.metadata.standing.partition(LESS_TRUSTED)[1:])
    return f"{sheet.say('replaced_by')} {', '.join(names)}" + (trust and f", {escape(trust)}")


def source_entry(sheet: Sheet, source: Source, key: str = "source") -> Entry:
    about = source.metadata
    authors = ", ".join(about.authors[:_MOST_AUTHORS]) + (" et al." * (len(about.authors) > _MOST_AUTHORS))
    facts = (escape(shorten(authors, 100)), escape(about.date), standing_of(sheet, source))
    return Entry(f"{key}:{source.id}", " · ".join([source_link(source, full=True), *filter(None, facts)]))


def add_sources(sheet: Sheet, sources: Sequence[Source]) -> None:
    """`sources` come in the order of their weight for this page."""
    sheet.properties["sources"] = [
        f"[[{source.page_path.removesuffix('.md')}]]" for source in sources[:_MOST_IN_FRONTMATTER]
    ]
    sheet.listing("sources", [source_entry(sheet, source) for source in newest_first(sources)], budget=24_000)


def newest_first(sources: Iterable[Source]) -> list[Source]:
    by_name = sorted(sources, key=lambda source: source.slug)
    return sorted(by_name, key=lambda source: source.metadata.date, reverse=True)


def _marks(sheet: Sheet, quote: Quote) -> str:
    marks = [sheet.say(mark) for mark in (quote.mark, quote.voice) if mark and mark != "author"]
    return f" *({', '.join(marks)})*" if marks else ""
