"""What a restricted view shows of a stored page. It is for reading, and is never to be stored."""

from dataclasses import replace

from citewiki.core.records.pages import INDEX, OVERVIEW, PART, THEME, LastRender, Note, Page, Personal
from citewiki.core.records.statements import Statement, footnote_of, heading_keys, passage_key
from citewiki.store.index import JSON_LIST, fold_path, listed
from citewiki.store.view.base import remembered
from citewiki.store.view.paths import PathView
from citewiki.store.view.visible_identity import FURTHER, Row, VisibleIdentity
from citewiki.text.wikilinks import find_links


class ProjectingView(PathView):
    def _projected(self, row: Row, face: VisibleIdentity) -> Page:
        stored = self._stored(row.id)
        quotes = {quote.id for quote in stored.quotes if quote.source not in self.hidden_sources}
        shown = [own for own in stored.statements if self._is_open(own, quotes)]
        shown = self._share_of(face, row, shown)
        page = replace(stored, statements=tuple(shown))
        personal = Personal() if FURTHER in face.id else self._open_text(stored, page, quotes)
        cited = {quote for own in shown for quote in own.cites}
        cited |= quotes if page.type == THEME else {quote for own in personal.notes for quote in own.cites}
        if face.subject:
            page = replace(page, keys=face.subject.keys, aliases=face.subject.aliases)
        return replace(
            page,
            id=face.id,
            type=face.type,
            path=face.path,
            title=face.title,
            of=face.of,
            members=face.members,
            quotes=tuple(quote for quote in stored.quotes if quote.id in cited),
            saw=tuple(source for source in stored.saw if source not in self.hidden_sources),
            personal=personal,
            updated="",
            printed=LastRender(),
        )

    def _is_open(self, statement: Statement, quotes: set[str]) -> bool:
        return self.hidden_sources.isdisjoint(statement.saw) and quotes.issuperset(statement.cites)

    def _share_of(self, face: VisibleIdentity, row: Row, statements: list[Statement]) -> list[Statement]:
        """Where one page shows as several, a statement goes with the quotes that it cites."""
        faces = self._placed(row)
        if len(faces) == 1:
            return statements
        filed = {
            own.id: {filing.quote.id for filing in self.filings(own.subject.keys if own.subject else ())}
            for own in faces
        }

        def homes(statement: Statement) -> list[str]:
            return [own for own in filed if not filed[own].isdisjoint(statement.cites)] or [faces[0].id]

        return [own for own in statements if face.id in homes(own)]

    @remembered
    def _is_mixed(self, page: str) -> bool:
        """Whether anything in its file may rest on a closed source."""
        if page in (INDEX, OVERVIEW):
            return True
        read = "SELECT substr(tag, 8) FROM depends WHERE page = ? AND tag > 'source:' AND tag < 'source;'"
        if self._meets_closed(read, page) or self._reads_closed_conflict(page):
            return True
        linked = self._page_rows(
            f"folded_path IN {JSON_LIST}", listed(map(fold_path, self._stored_links(page)))
        )
        if not all(map(self._is_unchanged, [*self._page_rows("id = ?", page), *linked])):
            return True
        return any(not self.hidden_sources.isdisjoint(own.saw) for own in self._stored(page).statements)

    def _reads_closed_conflict(self, page: str) -> bool:
        """Return whether a conflict that this view lacks may have shaped the page's file."""
        sql = (
            "SELECT saw.value FROM depends CROSS JOIN conflicts ON conflicts.id = substr(tag, 10),"
            " json_each(CAST(record AS TEXT), '$.saw') AS saw"
            " WHERE page = ? AND tag > 'conflict:' AND tag < 'conflict;'"
        )
        return self._meets_closed(sql, page)

    @remembered
    def _is_unchanged(self, row: Row) -> bool:
        """Whether the view knows the page by all its stored names. Parts go with their owner."""
        keys = self.index.column("SELECT key FROM page_keys WHERE page = ?", row.id)
        faces = [(own.path, own.title, own.subject.keys if own.subject else ()) for own in self._placed(row)]
        return row.type == PART or faces == [(row.path, row.title, tuple(sorted(keys)))]

    def _stored_links(self, page: str) -> list[str]:
        return self.index.column("SELECT DISTINCT path FROM links WHERE page = ? ORDER BY path", page)

    def _open_text(self, stored: Page, shown: Page, quotes: set[str]) -> Personal:
        """A person's own words have no source, so they show unless they lean on something closed."""
        if not (personal := stored.personal):
            return personal
        return Personal(
            tuple(own for own in personal.notes if self._is_open_note(own, stored, shown, quotes)),
            tuple(filter(self._links_are_open, personal.properties)),
            {key: tuple(filter(self._links_are_open, own)) for key, own in personal.additions.items()},
            personal.deleted,
        )

    def _is_open_note(self, note: Note, stored: Page, shown: Page, quotes: set[str]) -> bool:
        statements = {own.id for own in shown.statements}
        if not statements.issuperset(map(passage_key, note.replaces)) and self._is_mixed(stored.id):
            return False
        closed = {own.id for own in stored.statements} - statements
        closed |= {own.id for own in stored.quotes} - quotes
        closed |= _footnote_labels(stored) - _footnote_labels(shown)
        lost = heading_keys(stored.statements) - heading_keys(shown.statements)
        anchor = passage_key(note.after).rpartition(":")[2]
        stands_by_closed = not note.replaces and (
            anchor in closed
            or anchor in self.hidden_sources
            or note.section in lost
            or self._meets_closed("SELECT source FROM filings WHERE quote = ?", anchor)
        )
        return quotes.issuperset(note.cites) and not stands_by_closed and self._links_are_open(note.text)

    def _links_are_open(self, text: str) -> bool:
        for link in find_links(text):
            path = f"{link.target.removesuffix('.md')}.md"
            rows = self._page_rows("folded_path = ?", fold_path(path))
            if any(all(face.path != row.path for face in self._placed(row)) for row in rows):
                return False
            if path.startswith("text/") and not self.source_with_text(path):
                return False
        return True


def _footnote_labels(page: Page) -> set[str]:
    return {footnote_of(statement).label for statement in page.statements}
