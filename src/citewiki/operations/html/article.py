"""One page of the wiki, ready for its template."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

from citewiki.core.records.pages import UNLISTED, Card, Page
from citewiki.operations.html.addresses import Addresses
from citewiki.operations.html.files import NotHereError, openable
from citewiki.operations.html.markup import Typeset, typeset
from citewiki.operations.query.shown import find_markdown
from citewiki.pipeline.access.user_view import schema_or_default
from citewiki.render.unused_quotes import unused_quotes
from citewiki.render.user_edits.merge import fingerprint
from citewiki.store.free_pages import page_text
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.frontmatter import split_frontmatter

_BACKLINKS_AT_HAND = 8


@dataclass(frozen=True)
class Article:
    path: str
    title: str
    text: Typeset
    page: Page | None
    is_note: bool
    """Whether it is a file that citewiki does not write."""
    backlinks: list[Card]
    has_more_backlinks: bool
    unused: Typeset | None = None
    """The quotes that its writer saw and did not use."""
    more_unused: int = 0

    @property
    def is_listed(self) -> bool:
        return self.page is not None and self.page.type not in UNLISTED


def open_article(
    vault: Vault, view: View, path: str, addresses: Addresses, fresh: Collection[str] = ()
) -> Article:
    page = view.page_at(path)
    path = page.path if page else path
    markdown = find_markdown(vault, view, path)
    is_note = markdown is None
    if is_note and not openable(vault, view, path):
        raise NotHereError(path)
    body = _body(markdown or page_text(vault.root, path))
    statements, own_lines = (page.statements, _own_lines(view, page, body)) if page else ([], set())
    text = typeset(body, path, addresses, statements=statements, own_lines=own_lines, fresh=fresh)
    title = text.title.striptags() or (page.title if page else PurePosixPath(path).stem)
    linking = list(islice(view.linking_to(page), _BACKLINKS_AT_HAND + 1)) if page else []
    shown = sorted(linking[:_BACKLINKS_AT_HAND], key=lambda card: card.title.casefold())
    quotes, more = unused_quotes(page, view, schema_or_default(vault)) if page else ("", 0)
    unused = typeset(quotes, path, addresses) if quotes else None
    return Article(path, title, text, page, is_note, shown, len(linking) > len(shown), unused, more)


def _body(markdown: str) -> str:
    return split_frontmatter(markdown.replace("\r\n", "\n").replace("\r", "\n"))[1]


def _own_lines(view: View, page: Page, body: str) -> set[int]:
    """The full view is the file, with edits that are not yet recorded. Any other has only recorded ones."""
    lines = {number: line for number, line in enumerate(body.split("\n")) if line.strip()}
    if view.is_restricted:
        noted = {line for note in page.personal.notes for line in note.text.split("\n")}
        return {number for number, line in lines.items() if line in noted}
    generated = page.printed.fingerprints()
    return {number for number, line in lines.items() if fingerprint(line) not in generated}
