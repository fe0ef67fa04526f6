"""Paths in a restricted view. A number in a file name must not tell of a closed page that has the name."""

from dataclasses import replace
from itertools import count

from citewiki.core.records.layout import SCHEMA_NAMES
from citewiki.core.records.pages import SOURCE
from citewiki.core.records.sources import Source
from citewiki.store.index import fold_path
from citewiki.store.view.base import remembered
from citewiki.store.view.visible_identity import NUMBERED, FaceView, Row, VisibleIdentity, stem_of, with_stem
from citewiki.text.names import name_key

_SLUG = "json_extract(CAST(record AS TEXT), '$.slug')"


class PathView(FaceView):
    def source_with_text(self, path: str) -> Source | None:
        """The source whose text is at this path."""
        name = stem_of(path)
        name = numbered["name"] if self.hidden_sources and (numbered := NUMBERED.fullmatch(name)) else name
        sources = self._sources(f"{_SLUG} >= ? AND {_SLUG} < ?", name, f"{name} )")
        return next((own for own in sources if own.text_path == path), None)

    def _sources(self, where: str, *arguments: object) -> list[Source]:
        sources = super()._sources(where, *arguments)
        return [
            self._renumbered(own) if self.hidden_sources and own.slug.endswith(")") else own
            for own in sources
        ]

    def _renumbered(self, source: Source) -> Source:
        faces = [face for row in self._page_rows("id = ?", source.id) for face in self._placed(row)]
        if not faces or faces[0].path == source.page_path:
            return source
        return replace(source, slug=stem_of(faces[0].path), page=source.page and faces[0].path)

    def _faces_at(self, path: str) -> list[VisibleIdentity]:
        numbered = NUMBERED.fullmatch(stem_of(path))
        name = numbered["name"] if numbered else stem_of(path)
        rows = self._page_rows("folded_path = ?", fold_path(path))
        rows += self._namesakes(with_stem(path, name))
        rows += self._holders(name_key(name))
        faces = (face for row in dict.fromkeys(rows) for face in self._placed(row))
        return [face for face in faces if fold_path(face.path) == fold_path(path)]

    @remembered
    def _placed(self, row: Row) -> tuple[VisibleIdentity, ...]:
        return tuple(replace(face, path=self._path(face, row)) for face in self._faces(row))

    def _path(self, face: VisibleIdentity, row: Row) -> str:
        if face.is_renamed:
            kept = (other for other in self._namesakes(face.path) if self._keeps_name(other))
            taken = {fold_path(self._closed_up(other)) for other in kept}
            name = stem_of(face.path)
            first = 2 if f"{name.casefold()}.md" in SCHEMA_NAMES else 1
            paths = (with_stem(face.path, _with_number(name, number)) for number in count(first))
            return next(path for path in paths if fold_path(path) not in taken)
        return self._closed_up(row)

    def _closed_up(self, row: Row) -> str:
        """Numbered pages move up, in their order, into the places of those that the view lacks."""
        if not (numbered := self._given_number(row)):
            return row.path
        family = self._namesakes(with_stem(row.path, numbered[0]))
        moving = [own for own in family if self._keeps_name(own) and self._given_number(own)]
        places = [own for own in family if own in moving or not self._keeps_name(own)]
        place = stem_of(places[moving.index(row)].path)
        return with_stem(row.path, _with_number(numbered[0], _number_after(numbered[0], place)))

    def _keeps_name(self, row: Row) -> bool:
        return any(not face.is_renamed for face in self._faces(row))

    def _given_number(self, row: Row) -> tuple[str, int] | None:
        """The name and the number of a file that citewiki numbered, and not of one that came so named."""
        if not (numbered := NUMBERED.fullmatch(stem_of(row.path))):
            return None
        names = [row.title]
        if row.type == SOURCE:
            names += self.index.column("SELECT origin FROM sources WHERE id = ?", row.of)
        is_own = any(f" ({numbered['number']})" in name.rpartition("/")[2] for name in names)
        return None if is_own else (numbered["name"], int(numbered["number"]))

    def _namesakes(self, path: str) -> list[Row]:
        """The stored pages at this path or at a numbered one, by number."""
        name, start = stem_of(path), fold_path(path).removesuffix(".md")
        rows = self._page_rows("folded_path = ?", fold_path(path))
        rows += self._page_rows("folded_path > ? AND folded_path < ?", f"{start} (", f"{start} )")
        numbers = {row: _number_after(name, stem_of(row.path)) for row in rows}
        return sorted((row for row in rows if numbers[row]), key=numbers.__getitem__)


def _with_number(name: str, number: int) -> str:
    return name if number == 1 else f"{name} ({number})"


def _number_after(name: str, stem: str) -> int:
    """1 for the name itself, and 0 for another name."""
    if fold_path(stem) == fold_path(name):
        return 1
    numbered = NUMBERED.fullmatch(stem)
    return int(numbered["number"]) if numbered and fold_path(numbered["name"]) == fold_path(name) else 0
