"""What a change does to the pages, line by line, with the quotes behind each statement."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import PurePosixPath

import regex

from citewiki.core.records.pages import INDEX, OVERVIEW, PART, SOURCE, Page
from citewiki.core.records.proposals import DiffLine, Grounds, PageDiff, PageState
from citewiki.core.records.sources import Quote
from citewiki.core.roles import Actor
from citewiki.pipeline.access.user_view import view_of
from citewiki.pipeline.transaction import Transaction
from citewiki.render.layouts.page_types import lay_out
from citewiki.render.page_layout import LINE, PageLayout, Piece
from citewiki.store.approval import Rule
from citewiki.store.index.renders import pages_to_render
from citewiki.store.queries.closed_sources import access_groups
from citewiki.store.vault import Vault
from citewiki.store.view import View

ADMINS = "*"
"""No group can have this name."""
_OPENING = regex.compile(r"(?m)^ *(?:> ?|- |\d+\. |#+ |\[![\w-]+\][+-]? ?|\| )+")
_MARKUP = regex.compile(
    r"\\(?P<kept>.)|\[\[(?:[^\]|]*\|)?(?P<kept>[^\]]*)\]\]|\[\^[^\]]+\]|\*|(?<=\s)\^[\w-]+$| \|$"
)
_FURNITURE = ("#", "rest:", "owner")
_IN_THE_BODY = ("type", "sources", "authors", "date", "standing")


class Differ:
    """Call it once the pages are printed. The index and the overview's lists only mirror other pages."""

    def __init__(self, transaction: Transaction, rule: Rule) -> None:
        self._transaction = transaction
        printed = (
            PurePosixPath(own).stem for own in transaction.journal.digests if own.startswith("ledger/pages/")
        )
        # A decision on a conflict concerns the pages that link to it, though their files may stay the same.
        concerned = [*printed, *(pages_to_render(transaction.index) if transaction.changes.conflicts else ())]
        pages = filter(
            None, (transaction.view.page(page) or transaction.before.page(page) for page in concerned)
        )
        ids = sorted({own.of if own.type == PART else own.id for own in pages} - {INDEX})
        pairs = [(transaction.before.page(own), transaction.view.page(own)) for own in ids]
        self._guarded = [pair for pair in pairs if any(map(rule.covers, pair))]
        self._others = [pair for pair in pairs if not any(map(rule.covers, pair))]
        self.guarded = self._diffs(None, needs_approval=True)
        """In the full view."""

    def narrowest(self, needed: set[str]) -> tuple[set[str], list[PageDiff], set[str]]:
        """The fewest groups that see all of `guarded`, every page as they see it, and the sources in that."""
        groups = set(needed)
        if not self._is_whole(groups):
            groups |= set(access_groups(self._transaction.index))
            for group in sorted(groups - needed):
                groups -= {group} if self._is_whole(groups - {group}) else set()
            groups |= set() if self._is_whole(groups) else {ADMINS}
        actor = None if ADMINS in groups else _member_of(groups)
        diffs = [*self._diffs(actor, needs_approval=True), *self._diffs(actor, needs_approval=False)]
        views = self._views(actor)
        namers = (own for page in diffs for view in views for own in view.sources_naming(page.title)[:1])
        cited = (quote.source for page in diffs for line in page.lines for quote in line.quotes)
        return groups, diffs, {*namers, *cited}

    def _is_whole(self, groups: set[str]) -> bool:
        if not any(view.is_restricted for view in self._views(_member_of(groups))):
            return True
        return _said(self.guarded) <= _said(self._diffs(_member_of(groups), needs_approval=True))

    def _views(self, actor: Actor | None) -> tuple[View, View]:
        vault = Vault(self._transaction.vault.root, actor)
        return view_of(vault, self._transaction.before.index), view_of(vault, self._transaction.index)

    def _diffs(self, actor: Actor | None, *, needs_approval: bool) -> list[PageDiff]:
        views, found = self._views(actor), []
        for pair in self._guarded if needs_approval else self._others:
            old, new = (self._sheets(view, page) for view, page in zip(views, pair, strict=True))
            found += [_compared(old.get(own), new.get(own), needs_approval) for own in old | new]
        return sorted((own for own in found if own.lines), key=lambda own: own.path)

    def _sheets(self, view: View, stored: Page | None) -> dict[str, PageLayout]:
        """A restricted view may know a page as several."""
        pages = map(view.page, (card.id for card in view.cards_of(stored.path))) if stored else ()
        shown = filter(None, pages if view.is_restricted else [stored])
        return {page.id: lay_out(page, view, self._transaction.schema) for page in shown}


def _member_of(groups: set[str]) -> Actor:
    return Actor("", "reviewer", frozenset(groups))


def _said(pages: list[PageDiff]) -> set[DiffLine]:
    """A heading may differ between views, as where only one of them has prose."""
    return {replace(line, section="") for page in pages for line in page.lines}


def _compared(old: PageLayout | None, new: PageLayout | None, needs_approval: bool) -> PageDiff:
    """A line that only moves within its section is no change."""
    before, after = (list(dict.fromkeys(_lines(sheet))) if sheet else [] for sheet in (old, new))
    kept, lines = set(before) & set(after), []
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        lines += [replace(own, change="removed") for own in before[start:end] if own not in kept]
        lines += [own for own in after[new_start:new_end] if own not in kept]
    page = next(sheet.page for sheet in (new, old) if sheet)
    state: PageState = "updated" if old and new else "created" if new else "removed"
    return PageDiff(page.path, page.title, state, needs_approval, tuple(lines))


def _lines(sheet: PageLayout) -> Iterator[DiffLine]:
    """Any sentence of a source can be found and cited once it has landed, so its page stands for them all."""
    yield from _body(sheet)
    if sheet.page.type != OVERVIEW:
        yield from _conflict_lines(sheet)
    for key, value in sheet.properties.items():
        values = () if key in _IN_THE_BODY else value if isinstance(value, list) else [value]
        yield from (DiffLine("added", "Properties", f"{key}: {own}") for own in values if own)
    if sheet.page.type == SOURCE:
        sentences = sheet.view.sentences(sheet.page.of)
        yield from (DiffLine("added", sheet.words["full_text"], own.text) for own in sentences)


def _conflict_lines(sheet: PageLayout) -> Iterator[DiffLine]:
    """A page only links to its conflicts, so a reviewer is shown what stands behind each link."""
    section = sheet.words["disagreements"]
    for conflict in sheet.disputes:
        heading = (conflict.question, f"{sheet.words[f'state_{conflict.state}']}.", conflict.note)
        yield DiffLine("added", section, " ".join(filter(None, heading)))
        for answer in conflict.answers:
            verdict = f", {sheet.words['holds']}" if answer.id == conflict.holds else ""
            for quote in answer.quotes:
                title = sheet.view.source(quote.source).metadata.short_title
                yield DiffLine("added", section, f"{title}{verdict}: “{quote.text}”")


def _body(sheet: PageLayout) -> Iterator[DiffLine]:
    section = "Lead"
    quotes = {quote.id: quote for quote in sheet.page.quotes}
    for part in (sheet, *sheet.parts):
        pieces = part.pieces if part is sheet else [Piece(("#",), sheet.say("quotes")), *part.pieces[1:]]
        for piece in _with_whole_code_blocks(pieces):
            if piece.keys[0].startswith("code:"):
                yield DiffLine("added", section, piece.text)
                continue
            text = _plain(piece.text)
            section = text if piece.keys[0].startswith("#") else section
            if _is_content(sheet, piece) and regex.search(r"\w", text):
                yield DiffLine("added", section, text, _grounds(part, piece, quotes))


def _with_whole_code_blocks(pieces: list[Piece]) -> list[Piece]:
    """Every character of code counts, and so does the order of its lines."""
    joined: list[Piece] = []
    for piece in pieces:
        if piece.keys[0].startswith("code:") and piece.joint == LINE:
            joined[-1] = replace(joined[-1], text=joined[-1].text + LINE + piece.text)
        else:
            joined.append(piece)
    return joined


def _grounds(sheet: PageLayout, piece: Piece, quotes: dict[str, Quote]) -> tuple[Grounds, ...]:
    cited = (quote for label in piece.cites for quote in sheet.footnotes[label].quotes)
    grounds = []
    for quote in (quotes[quote_id] for quote_id in dict.fromkeys(cited)):
        grounds.append(
            Grounds(quote.source, sheet.view.source(quote.source).metadata.short_title, quote.text)
        )
    return tuple(grounds)


def _is_content(sheet: PageLayout, piece: Piece) -> bool:
    if sheet.page.type == OVERVIEW:
        return bool(piece.cites)
    return not any(key.startswith(_FURNITURE) for key in piece.keys[:1])


def _plain(markdown: str) -> str:
    """Generated Markdown escapes all that is no markup of citewiki's own, except in a code block."""
    if markdown.startswith("```"):
        return "\n".join(markdown.splitlines()[1:-1])
    return _MARKUP.sub(lambda found: found["kept"] or "", _OPENING.sub("", markdown)).strip()
