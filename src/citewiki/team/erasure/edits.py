"""A person's edit of a line holds that line's words, and so goes with its source."""

from collections.abc import Iterator
from dataclasses import replace

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Note, Page
from citewiki.core.records.statements import footnote_of, heading_keys, passage_key
from citewiki.pipeline.transaction import Transaction
from citewiki.team.erasure.knowledge import every_page
from citewiki.team.erasure.targets import Target
from citewiki.text.phrase_matcher import RUN, PhraseMatcher, words

_KEPT_WORDS = 0.6


class Edits:
    def __init__(self, transaction: Transaction, targets: list[Target], traces: PhraseMatcher) -> None:
        self._transaction, self._traces = transaction, traces
        self._ids = {own.id for own in targets}
        said = [(own.id, text) for own in targets for block in own.blocks for text in block.sentences]
        self._keys = self._ids | {derive_id(*pair) for pair in said}
        self._keys |= {claim.quote.id for own in targets for d in own.dossiers for claim in d.reading.claims}
        removed = (text for source, text in said if not transaction.view.find_source(source))
        self._removed = [set(own) for own in map(words, removed) if len(own) >= RUN - 1]

    def delete(self) -> Iterator[str]:
        """Call this while the pages still cite the sources. Yields a page's path for each edit that goes."""
        transaction = self._transaction
        for page in every_page(transaction.view):
            page = transaction.files.with_user_edits(page)
            notes = [self._without_edit(page, note) for note in page.personal.notes]
            yield from (page.path for old, new in zip(page.personal.notes, notes, strict=True) if old != new)
            if notes != list(page.personal.notes):
                kept = tuple(own for own in notes if own.text.strip())
                transaction.put_page(replace(page, personal=replace(page.personal, notes=kept)))

    def _without_edit(self, page: Page, note: Note) -> Note:
        if note.replaces:
            return replace(note, text="") if self._is_theirs(page, note) else note
        rows = (row for row in note.text.split("\n") if not self._was_an_edit(row))
        return replace(note, text="\n".join(rows))

    def _is_theirs(self, page: Page, note: Note) -> bool:
        quotes = {own.id for own in page.quotes if own.source in self._ids}
        keys = {*quotes, *(own.id for own in page.statements if not quotes.isdisjoint(own.cites))}
        keys |= {footnote_of(item).label for item in page.statements if item.id in keys}
        others = (statement for statement in page.statements if statement.id not in keys)
        keys |= heading_keys(page.statements) - heading_keys(others)
        owners = (passage_key(key).rpartition(":")[2] for key in note.replaces)
        replaced = {*note.cites, *note.replaces, *owners}
        if page.id in self._ids or replaced & keys or replaced & self._keys:
            return True
        return self._traces.are_in(note.text)

    def _was_an_edit(self, row: str) -> bool:
        """Once its source is removed, an edit can come to look like a person's own paragraph."""
        if not (self._removed and self._traces.are_in(row)):
            return False
        said = set(words(row))
        return any(len(own & said) >= _KEPT_WORDS * len(own) for own in self._removed)
