"""How quotes and sources are shown, the same on every page."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from textwrap import indent

from citewiki.core.records.decisions import LESS_TRUSTED
from citewiki.core.records.leftovers import STALE
from citewiki.core.records.pages import Filing
from citewiki.core.records.sources import Quote, Source
from citewiki.core.records.statements import CodeBlock, Footnote
from citewiki.grounding.markdown.code import block_lines, code_span
from citewiki.grounding.markdown.inline import source_markdown
from citewiki.render.links import quote_link, source_link
from citewiki.render.page_layout import LINE, Entry, PageLayout, Piece
from citewiki.text.escaping import escape
from citewiki.text.sentences import one_line, shorten

_LONGEST_CODE = 240
"""Code does not read well in one line. Its link opens all of it."""
_MOST_CODE_LINES = 30
_MOST_AUTHORS = 3
_MOST_SUCCESSORS = 3
_MOST_IN_FRONTMATTER = 25


def quoted(sheet: PageLayout, quote: Quote) -> str:
    """The words, after the lead-in or header without which an item or a row means little."""
    if quote.kind == "description":
        return f"{source_markdown(quote.text, quote.code)} *({sheet.say('description')})*"
    context = _context(quote)
    if quote.kind == "code":
        return f"{context}{code_span(shorten(one_line(quote.text), _LONGEST_CODE))}{_marks(sheet, quote)}"
    return f"{context}“{source_markdown(quote.text, quote.code)}”{_marks(sheet, quote)}"


def attributed(sheet: PageLayout, quote: Quote, *, named: bool = True) -> str:
    link = quote_link(sheet.view.source(quote.source), quote, named=named)
    return f"{quoted(sheet, quote)} — {link}"


def quote_entry(
    sheet: PageLayout, key: str, quote: Quote, group: Piece | None = None, *, named: bool = True
) -> Entry:
    """A quote for a list. Code of several lines keeps them, below its lead-in and its link."""
    if not _has_lines(quote):
        return Entry(key, attributed(sheet, quote, named=named), group)
    link = quote_link(sheet.view.source(quote.source), quote, named=named)
    context = _context(quote)
    text = f"{context}— {link}" if context else link
    return Entry(key, text + _marks(sheet, quote), group, tuple(_code_lines(quote.text)))


def add_stand_in(sheet: PageLayout, key: str, quote: Quote) -> None:
    """A quote that stands where a writer's passage would."""
    entry = quote_entry(sheet, key, quote)
    sheet.add(key, f"> {entry.text}")
    sheet.add_code(key, entry.code, indent="> ")


def add_notice(sheet: PageLayout, filings: Sequence[Filing]) -> None:
    """Say so where no model wrote the page, where it is behind its claims, or where no judge read it."""
    offered = set(sheet.page.offered)
    if not sheet.page.statements:
        sheet.add("notice", f"*{sheet.say('quotes_only')}*")
    elif sheet.page.brief == STALE:
        sheet.add("notice", f"*{sheet.say('saw_removed')}*")
    elif any(statement.kind == "quote" for statement in sheet.page.statements) or any(
        not filing.mention and filing.quote.id not in offered for filing in filings
    ):
        sheet.add("notice", f"*{sheet.say('stale')}*")
    if not all(statement.is_judged for statement in sheet.page.statements):
        sheet.add("unjudged", f"*{sheet.say('unjudged')}*")


def add_block_quote(sheet: PageLayout, quote: Quote) -> None:
    source = sheet.view.source(quote.source)
    sheet.add(f"quote:{quote.id}", f"> {quoted(sheet, quote)}")
    sheet.add(f"credit:{quote.id}", f"> — {quote_link(source, quote)}{in_brief(sheet, source)}", LINE)


def footnote(sheet: PageLayout, note: Footnote, quotes: Sequence[Quote]) -> str:
    """Each quote has a paragraph, and code keeps its lines."""
    if note.kind == "background":
        return f"[^{note.label}]: *{sheet.say('background')}*"
    paragraphs = []
    for quote in quotes:
        if quote.before and any(other.text.endswith(quote.before) for other in quotes):
            quote = replace(quote, before="")
        source = sheet.view.source(quote.source)
        credit = quote_link(source, quote) + in_brief(sheet, source)
        if _has_lines(quote):
            paragraphs += [credit, "\n".join(_code_lines(quote.text))]
        else:
            paragraphs.append(f"{credit} {quoted(sheet, quote)}")
    if note.kind == "inference":
        paragraphs.insert(0, f"*{sheet.say('inferred_from')}*")
    return f"[^{note.label}]: " + indent("\n\n".join(paragraphs), "    ").lstrip()


def _context(quote: Quote) -> str:
    leans = quote.kind == "table" or (quote.kind in ("item", "code") and quote.before.endswith(":"))
    if not leans or not quote.before:
        return ""
    return f"*{source_markdown(shorten(quote.before, 200), quote.code_before)}* "


def _has_lines(quote: Quote) -> bool:
    return quote.kind == "code" and "\n" in quote.text


def _code_lines(code: str) -> list[str]:
    lines = code.split("\n")
    shown = [*lines[:_MOST_CODE_LINES], "…"] if len(lines) > _MOST_CODE_LINES + 1 else lines
    return block_lines(CodeBlock("\n".join(shown)))


def in_brief(sheet: PageLayout, source: Source) -> str:
    """The year and standing, in brackets."""
    standing = standing_of(sheet, source, linked=False)
    facts = ", ".join(filter(None, (escape(source.metadata.date[:4]), standing)))
    return facts and f" ({facts})"


def standing_of(sheet: PageLayout, source: Source, *, linked: bool = True) -> str:
    successors = sheet.view.successors(source.id)[-_MOST_SUCCESSORS:]
    if not successors:
        return escape(shorten(source.metadata.standing, 60))
    names = (source_link(s) if linked else escape(shorten(s.metadata.short_title, 60)) for s in successors)
    trust = "".join(source.metadata.standing.partition(LESS_TRUSTED)[1:])
    return f"{sheet.say('replaced_by')} {', '.join(names)}" + (trust and f", {escape(trust)}")


def source_entry(sheet: PageLayout, source: Source, key: str = "source") -> Entry:
    about = source.metadata
    authors = ", ".join(about.authors[:_MOST_AUTHORS]) + (" et al." * (len(about.authors) > _MOST_AUTHORS))
    facts = (escape(shorten(authors, 100)), escape(about.date), standing_of(sheet, source))
    return Entry(f"{key}:{source.id}", " · ".join([source_link(source, full=True), *filter(None, facts)]))


def add_sources(sheet: PageLayout, sources: Sequence[Source]) -> None:
    """`sources` come in the order of their weight for this page."""
    sheet.properties["sources"] = [
        f"[[{source.page_path.removesuffix('.md')}]]" for source in sources[:_MOST_IN_FRONTMATTER]
    ]
    sheet.listing("sources", [source_entry(sheet, source) for source in newest_first(sources)], budget=24_000)


def newest_first(sources: Iterable[Source]) -> list[Source]:
    by_name = sorted(sources, key=lambda source: source.slug)
    return sorted(by_name, key=lambda source: source.metadata.date, reverse=True)


def _marks(sheet: PageLayout, quote: Quote) -> str:
    marks = [sheet.say(mark) for mark in (quote.mark, quote.voice) if mark and mark != "author"]
    return f" *({', '.join(marks)})*" if marks else ""
