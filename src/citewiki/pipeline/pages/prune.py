"""Taking statements, and the quotes that only they cited, off a page."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import regex

from citewiki.core.records.pages import SOURCE, THEME, Page
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import BY_PERSON, Statement
from citewiki.grounding.markdown.pronouns import antecedent
from citewiki.render.overruled import giving_way
from citewiki.render.user_edits.merge import unlink_citations
from citewiki.store.queries.sources import source_ids_with_slug
from citewiki.store.view import View

_BLOCK_LINK = regex.compile(r"\[\[text/(?P<name>[^#|\]]+)#\^(?P<block>\w+)")


def omit_statements(page: Page, statements: Collection[str]) -> Page:
    """Its quotes stay."""
    return replace(page, statements=tuple(item for item in page.statements if item.id not in statements))


def withdraw_statements(
    page: Page, statements: Collection[str], quotes: tuple[Quote, ...], *, leaves_quotes: bool = False
) -> Page:
    """Withdraw statements, and what refers to them. What they cited is new to the page again.

    With `leaves_quotes`, those of their quotes that are among `quotes` stand in their place.
    """
    withdrawn = _with_dependants(page.statements, statements)
    gone = {quote.id for quote in page.quotes} - {quote.id for quote in quotes}
    orphaned = {quote for item in page.statements if item.id in withdrawn for quote in item.cites}
    offered = tuple(quote for quote in page.offered if quote not in orphaned)
    notes = tuple(unlink_citations(note, gone) for note in page.personal.notes)
    standing = {quote.id: quote for quote in quotes} if leaves_quotes else {}
    replacements = {
        item.id: [
            standing[quote]
            for quote in item.cites
            if quote in standing and item.id not in page.personal.deleted
        ]
        for item in page.statements
        if item.id in withdrawn
    }
    page = replace(page, quotes=quotes, offered=offered, personal=replace(page.personal, notes=notes))
    return with_statements(page, giving_way(page.statements, replacements))


def _with_dependants(statements: Sequence[Statement], withdrawn: Collection[str]) -> set[str]:
    found = set(withdrawn)
    for index, statement in enumerate(statements if withdrawn else ()):
        referent = antecedent(statements, index)
        if referent and referent.id in found and statement.by != BY_PERSON:
            found.add(statement.id)
    return found


def without_dead_blocks(view: View, page: Page) -> Page:
    """An edited line outlives its quote. Its link then opens the source, and no block in it."""

    def mended(link: regex.Match[str]) -> str:
        usual = view.page_at(f"wiki/sources/{link['name']}.md")
        owners = (
            [usual.of] if usual and usual.type == SOURCE else source_ids_with_slug(view.index, link["name"])
        )
        is_gone = any(not view.has_block(own, link["block"]) for own in owners)
        return f"[[text/{link['name']}" if is_gone else link[0]

    notes = (
        replace(own, text=_BLOCK_LINK.sub(mended, own.text)) if own.replaces else own
        for own in page.personal.notes
    )
    return replace(page, personal=replace(page.personal, notes=tuple(notes)))


def with_statements(page: Page, statements: Iterable[Statement]) -> Page:
    """The page with these statements, and with just the quotes that are still cited. A theme keeps all."""
    page = replace(page, statements=tuple(statements))
    cited = cited_quotes(page)
    quotes = {quote.id: quote for quote in page.quotes if quote.id in cited or page.type == THEME}
    return replace(page, quotes=tuple(quotes[quote] for quote in sorted(quotes)))


def cited_quotes(page: Page) -> set[str]:
    """The ids of those behind its statements and a person's edits."""
    cited = {quote for statement in page.statements for quote in statement.cites}
    return cited.union(*(note.cites for note in page.personal.notes))
