"""Whether a restricted view has a page, and under which title and path.

A stored page is named for all sources. A closed one may have given it its name, joined two subjects on
it, or taken its file name first. A *face* is the page as the sources in view alone would have named it.
"""

import posixpath
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from citewiki.core.records.decisions import Decision
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import COMPARISON, PART, QUERY, REDIRECT, SOURCE, THEME, Filing, Page
from citewiki.store.codec import decode
from citewiki.store.index import JSON_LIST, fold_path, listed
from citewiki.store.view.base import remembered
from citewiki.store.view.subjects import Subject, SubjectView
from citewiki.text.escaping import file_name
from citewiki.text.names import name_key

FURTHER = "~"
"""In an id, it follows that of the stored page, where one page shows as several."""
NUMBERED = regex.compile(r"(?P<name>.+) \((?P<number>[0-9]{1,9})\)")


class Row(NamedTuple):
    id: str
    type: str
    path: str
    title: str
    of: str


@dataclass(frozen=True)
class VisibleIdentity:
    id: str
    type: str
    path: str
    title: str
    of: str
    subject: Subject | None = None
    members: tuple[str, ...] = ()
    is_renamed: bool = False
    """Its path is made from its title, and may be taken."""


class FaceView(SubjectView):
    def subject(self, key: str) -> Subject | None:
        return self._open_subject(key) if self.hidden_sources else super().subject(key)

    def keys_of_quotes(self, quotes: Collection[str]) -> list[str]:
        return [key for key in super().keys_of_quotes(quotes) if self.has_name(key)]

    def _filings(self, where: str, *arguments: str) -> list[Filing]:
        """Code files an open sentence under any name that it holds, and that may be a closed source's."""
        return [own for own in super()._filings(where, *arguments) if self.has_name(own.key)]

    def has_name(self, key: str) -> bool:
        return not self.hidden_sources or self._is_open_name(key)

    @remembered
    def _is_open_name(self, key: str) -> bool:
        sources = self.index.column("SELECT DISTINCT source FROM namings WHERE key = ?", key)
        given = self.index.column(
            "SELECT record FROM decisions WHERE id IN (SELECT decision FROM given_names WHERE key = ?)", key
        )
        grounds = [*([source] for source in sources), *(decode(Decision, record).saw for record in given)]
        return not grounds or any(map(self.hidden_sources.isdisjoint, grounds))

    @remembered
    def _open_subject(self, key: str) -> Subject | None:
        subject = super().subject(key) if self.has_name(key) else None
        return subject and replace(subject, keys=tuple(filter(self.has_name, subject.keys)))

    def _page_rows(self, where: str, *arguments: object) -> list[Row]:
        sql = f'SELECT id, type, path, title, "of" FROM pages WHERE {where}'
        return [Row(*row) for row in self.index.db.execute(sql, arguments)]

    def _holders(self, key: str) -> list[Row]:
        return self._page_rows("id = (SELECT page FROM page_keys WHERE key = ?)", key)

    def _stored(self, page: str) -> Page:
        return decode(Page, self.index.column("SELECT record FROM pages WHERE id = ?", page)[0])

    @remembered
    def _faces(self, row: Row) -> tuple[VisibleIdentity, ...]:
        face = VisibleIdentity(*row)
        if row.type == SOURCE:
            return () if row.of in self.hidden_sources else (face,)
        if row.type == PART:
            return ()
        if row.type == REDIRECT:
            return self._redirect(face)
        if row.type in (COMPARISON, QUERY, THEME):
            return self._derived(face, self._stored(row.id))
        keys = self.index.column("SELECT key FROM page_keys WHERE page = ? ORDER BY key", row.id)
        return self._subjects(face, keys) if keys else (face,)

    def _subjects(self, face: VisibleIdentity, keys: list[str]) -> tuple[VisibleIdentity, ...]:
        subjects: list[Subject] = []
        for key in sorted(keys, key=lambda key: key != face.of):
            is_new = all(key not in own.keys for own in subjects)
            if is_new and (subject := self.subject(key)) and subject.earns_page:
                subjects.append(subject)
        if not subjects:
            page = self._stored(face.id)
            return (
                self._started_by_a_writer(face, page)
                if page.started_as
                else self._kept_for_a_person(face, keys)
            )
        subjects.sort(key=lambda subject: not _is_named_after(face.path, subject))
        first, *others = (self._of_subject(face, subject) for subject in subjects)
        return first, *(replace(own, id=f"{own.id}{FURTHER}{derive_id(own.of)}") for own in others)

    def _started_by_a_writer(self, face: VisibleIdentity, page: Page) -> tuple[VisibleIdentity, ...]:
        """It shows under the title that its writer gave, to those who may read one of its passages."""
        if not any(self.hidden_sources.isdisjoint(statement.saw) for statement in page.statements):
            return ()
        key = name_key(page.started_as)
        subject = Subject((key,), page.started_as, face.type, (), frozenset(), earns_page=False, key=key)
        return (self._of_subject(face, subject),)

    def _kept_for_a_person(self, face: VisibleIdentity, keys: list[str]) -> tuple[VisibleIdentity, ...]:
        """With no source left to say whose word its title is, it shows only where an open one has it."""
        is_filed = self._meets_closed(f"SELECT source FROM filings WHERE key IN {JSON_LIST}", listed(keys))
        subject = None if is_filed else self.subject(face.of)
        return (self._of_subject(face, subject),) if subject else ()

    def _of_subject(self, face: VisibleIdentity, subject: Subject) -> VisibleIdentity:
        anchor = face.of if face.of in subject.keys else subject.key
        face = replace(face, type=subject.type, title=subject.title, of=anchor, subject=subject)
        if name_key(file_name(subject.title)) in _stem_keys(face.path):
            return face
        return face if self._is_open_choice(face.path, subject) else _renamed(face)

    def _is_open_choice(self, path: str, subject: Subject) -> bool:
        """Whether the file has one of the subject's open names, and no closed source could have chosen it."""
        namers = f"SELECT source FROM namings WHERE key IN {JSON_LIST}"
        return _is_named_after(path, subject) and not self._meets_closed(namers, listed(_stem_keys(path)))

    def _redirect(self, face: VisibleIdentity) -> tuple[VisibleIdentity, ...]:
        """It shows where its old name is still an open name of its target."""
        for row in self._page_rows("id = ? AND type != ?", face.of, REDIRECT):
            for target in self._faces(row):
                is_open = not target.is_renamed
                if subject := target.subject:
                    is_open = (
                        self._is_open_choice(face.path, subject) and name_key(face.title) in subject.keys
                    )
                if is_open and fold_path(target.path) != fold_path(face.path):
                    return (replace(face, of=target.id),)
        return ()

    def _derived(self, face: VisibleIdentity, page: Page) -> tuple[VisibleIdentity, ...]:
        members = [self._member(own) for own in page.members]
        face = replace(face, members=tuple(dict.fromkeys(filter(None, members))))
        if page.type == QUERY:
            saw = {*page.saw, *(source for own in page.statements for source in own.saw)}
            saw |= {own.removeprefix("source:") for own in page.members}
            return (face,) if self.hidden_sources.isdisjoint(saw) else ()
        if page.type == THEME:
            is_filled = any(quote.source not in self.hidden_sources for quote in page.quotes)
            return (face,) if is_filled and self.hidden_sources.isdisjoint(page.saw) else ()
        if len(face.members) < len(members):
            return ()
        face = replace(face, title=" vs ".join(map(self.member_title, face.members)))
        return (face if name_key(file_name(face.title)) in _stem_keys(face.path) else _renamed(face),)

    def _member(self, member: str) -> str | None:
        if member.startswith("source:"):
            return None if member.removeprefix("source:") in self.hidden_sources else member
        if self.subject(member):
            return member
        return next((face.of for row in self._holders(member) for face in self._faces(row)), None)


def stem_of(path: str) -> str:
    return posixpath.basename(path).removesuffix(".md")


def with_stem(path: str, stem: str) -> str:
    return posixpath.join(posixpath.dirname(path), f"{stem}.md")


def _renamed(face: VisibleIdentity) -> VisibleIdentity:
    return replace(face, path=with_stem(face.path, file_name(face.title)), is_renamed=True)


def _stem_keys(path: str) -> set[str]:
    numbered = NUMBERED.fullmatch(stem_of(path))
    return {name_key(stem_of(path)), *([name_key(numbered["name"])] if numbered else [])}


def _is_named_after(path: str, subject: Subject) -> bool:
    keys = _stem_keys(path)
    names = (subject.title, *subject.aliases)
    return not keys.isdisjoint(subject.keys) or any(name_key(file_name(own)) in keys for own in names)
