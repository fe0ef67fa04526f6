"""The pages and texts of one view, as Obsidian's Markdown."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from citewiki.core.records.ids import sha256
from citewiki.core.records.pages import INDEX, REDIRECT, Page
from citewiki.core.records.sources import Quote, Source
from citewiki.render.layouts.page_types import lay_out
from citewiki.render.layouts.text_file import render_text
from citewiki.render.links import full_title
from citewiki.render.page_layout import PageLayout
from citewiki.render.summaries import plain_summary
from citewiki.render.user_edits.deletions import summary_of
from citewiki.render.user_edits.extract import extract_user_edits
from citewiki.render.user_edits.merge import merge_user_edits, write_page
from citewiki.store import ledger
from citewiki.store.history.revisions import RevisionLog
from citewiki.store.moved_pages import page_id
from citewiki.store.schema import load_schema
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.decoding import decode_text
from citewiki.text.frontmatter import split_frontmatter


@dataclass(frozen=True)
class Leaf:
    path: str
    type: str
    title: str
    frontmatter: str
    body: str
    summary: str = ""
    updated: str = ""
    sources: tuple[Source, ...] = ()
    page: Page | None = None
    footnotes: dict[str, list[Quote]] = field(default_factory=dict)
    """The quotes behind each footnote's label."""


class Edition:
    def __init__(self, vault: Vault, view: View) -> None:
        self.vault, self.view, self.schema = vault, view, load_schema(vault.root)
        self._revisions = RevisionLog(vault)

    def pages(self) -> Iterator[Leaf]:
        """With the index, the parts of long pages, and redirects."""
        for page in filter(
            None, [self.view.page(INDEX), *self.view.pages(), *self.view.pages_of_type(REDIRECT)]
        ):
            sheet = lay_out(page, self.view, self.schema)
            yield self._leaf(sheet, page)
            for part in sheet.parts:
                stored = self.view.page(part.page.id) or part.page
                yield self._leaf(part, replace(stored, title=part.page.title))

    def texts(self) -> Iterator[Leaf]:
        for source in self.view.sources():
            frontmatter, body = split_frontmatter(render_text(source, ledger.blocks(self.vault, source.id)))
            added = source.versions[-1].added
            yield Leaf(source.text_path, "text", full_title(source), frontmatter, body, "", added, (source,))

    def _leaf(self, sheet: PageLayout, page: Page) -> Leaf:
        """A restricted view lacks edits that are not yet recorded, since nobody knows what they hold."""
        data = (self.vault.read(page.path) or b"") if self.view.can_show_files else b""
        if data.strip() and sha256(data) != page.printed.digest:
            text = decode_text(data)
            revisions = self._revisions.of_pages(page.id, page_id(text))
            page = replace(page, personal=extract_user_edits(text, sheet, page, revisions))
        frontmatter, body = split_frontmatter(write_page(sheet, page, merge_user_edits(sheet, page)))
        sources = tuple(self.view.source(own) for own in dict.fromkeys(quote.source for quote in page.quotes))
        summary = plain_summary(summary_of(sheet))
        leaf = Leaf(page.path, page.type, page.title, frontmatter, body, summary, page.updated, sources, page)
        return replace(leaf, footnotes=_footnotes(sheet, page))


def _footnotes(sheet: PageLayout, page: Page) -> dict[str, list[Quote]]:
    """Those of the passages, and those that a person's edits have kept."""
    quotes = {quote.id: quote for quote in (*page.quotes, *sheet.page.quotes)}
    kept = [footnote for note in page.personal.notes for footnote in note.footnotes]
    footnotes = {}
    for footnote in (*sheet.footnotes.values(), *kept):
        footnotes[footnote.label] = [quotes[quote] for quote in footnote.quotes if quote in quotes]
    return footnotes
