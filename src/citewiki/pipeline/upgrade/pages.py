"""What a page record of format 1 does not tell by itself: its language, and whether a judge read it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from citewiki.core.records.pages import Page, UserEdits
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Statement, heading_key
from citewiki.core.records.tasks import Reply
from citewiki.llm.backends import builtin
from citewiki.pipeline.upgrade.keys import KeyUpgrade
from citewiki.render.page_layout import PageLayout
from citewiki.store import ledger
from citewiki.store.codec import load
from citewiki.store.format1.article import FIXED_HEADINGS, OPENINGS, as_markdown
from citewiki.store.schema import Schema
from citewiki.store.vault import Vault
from citewiki.store.view import View


class PageCompleter:
    """It fills in those facts from the rest of the vault, for a page or for some of its parts."""

    def __init__(self, vault: Vault, view: View, schema: Schema, keys: KeyUpgrade) -> None:
        self._vault = vault
        self._view = view
        self._schema = schema
        self._keys = keys

    def if_format_1(self, page: Page) -> Page:
        return self.page(page) if page.printed.is_format_1 else page

    def page(self, page: Page) -> Page:
        statements = self.statements(page, page.statements, page.quotes)
        page = self._keys.page(page)
        return replace(page, statements=statements, personal=self.personal(page, page.personal))

    def statements(
        self, page: Page, statements: Iterable[Statement], quotes: Iterable[Quote]
    ) -> tuple[Statement, ...]:
        words = self._words(page)
        sources = {quote.id: quote.source for quote in quotes}
        completed = []
        for statement in statements:
            cited = {sources[quote_id] for quote_id in statement.cites if quote_id in sources}
            was_seen = statement.by == builtin.NAME or any(cited <= saw for saw in self._seen_by_judges)
            is_judged = statement.is_judged and was_seen
            completed.append(replace(_translated(statement, words), is_judged=is_judged))
        return tuple(completed)

    def personal(self, page: Page, personal: UserEdits) -> UserEdits:
        """A note that is anchored to a fixed heading follows its translation."""
        headings = _headings(self._words(page))

        def translated(key: str) -> str:
            for english, heading in headings.items():
                if f"{key}:".startswith(f"{heading_key((english,))}:"):
                    return key.replace(english, heading, 1)
            return key

        notes = []
        for note in personal.notes:
            replaces = tuple(map(translated, note.replaces))
            after = translated(note.after)
            notes.append(replace(note, after=after, section=translated(note.section), replaces=replaces))
        return replace(personal, notes=tuple(notes))

    def _words(self, page: Page) -> dict[str, str]:
        cited = dict.fromkeys(quote.source for quote in page.quotes)
        sources = list(filter(None, map(self._view.find_source, cited)))
        return PageLayout.start(page, self._view, self._schema, sources).words

    @cached_property
    def _seen_by_judges(self) -> set[frozenset[str]]:
        """For each `check` task that a language model answered, its sources. Format 1 kept no other trace."""
        replies = (load(Reply, file) for file in ledger.files(self._vault, "replies"))
        return {frozenset(reply.saw) for reply in replies if reply.kind == "check"}


def _headings(words: dict[str, str]) -> dict[str, str]:
    return {english: as_markdown(words[name]) for name, english in FIXED_HEADINGS.items()}


def _translated(statement: Statement, words: dict[str, str]) -> Statement:
    """Put the words that the upgrade added into the page's language."""
    if heading := _headings(words).get(statement.section):
        position = replace(statement.position, headings=(heading, *statement.position.headings[1:]))
        statement = replace(statement, position=position)
    if statement.kind != "inference":
        return statement
    for name, english in OPENINGS.items():
        text = statement.text.replace(f"{english}: ", f"{words[name]}: ", 1)
        markdown = statement.markdown.replace(f"{english}: ", f"{as_markdown(words[name])}: ", 1)
        statement = replace(statement, text=text, markdown=markdown)
    return statement
