"""Which passages a search may return."""

from collections.abc import Collection
from dataclasses import dataclass

from citewiki.core.records.pages import SOURCE
from citewiki.store.index import as_json_list
from citewiki.store.view import View

_PAGE_FITS = """
    :type IN ('', pages.type) AND (:tag = '' OR pages.id IN (SELECT value FROM json_each(:tagged)) OR EXISTS (
        SELECT 1 FROM json_each(CAST(pages.record AS TEXT), '$.tags') WHERE value = :tag COLLATE NOCASE
        UNION ALL
        SELECT 1 FROM json_each(CAST(pages.record AS TEXT), '$.personal.additions.tags')
        WHERE ltrim(value, '#') = :tag COLLATE NOCASE))"""
_THIS_PAGE_FITS = f"SELECT 1 FROM pages WHERE id = {{0}} AND {_PAGE_FITS}"
_OWN_PAGE_FITS = f"""SELECT 1 FROM pages WHERE "of" = {{0}} AND +type = '{SOURCE}' AND {_PAGE_FITS}"""
_FILED = f"""
    SELECT json_extract(CAST(filings.record AS TEXT), '$.text')
    FROM filings CROSS JOIN page_keys USING (key) CROSS JOIN pages ON pages.id = page_keys.page
    WHERE filings.source = {{0}} AND {_PAGE_FITS}"""


@dataclass(frozen=True)
class Scope:
    sources: Collection[str] = ()
    """Empty for all."""
    since: str = ""
    until: str = ""
    type: str = ""
    tag: str = ""
    """Of a source's page, which admits all its sentences, or of a subject's, which admits its claims."""
    tagged: Collection[str] = ()
    """Pages to which a person has just given the tag, which the index does not know yet."""
    prose: bool = True
    """Whether the statements and notes of pages count."""

    def condition(self, view: View) -> tuple[str, dict[str, object]]:
        """SQL on `passages`, and its arguments."""
        by_page = self.type or self.tag
        tests = {
            "+passages.source NOT NULL": True,
            "+passages.source NOT IN (SELECT value FROM json_each(:hidden))": view.hidden_sources,
            "+passages.source IN (SELECT value FROM json_each(:sources))": self.sources,
            "date != '' AND date || '~' >= :since": self.since,
            "date != '' AND date <= :until || '~'": self.until,
            f"EXISTS ({_OWN_PAGE_FITS} UNION ALL {_FILED})".format("passages.source"): by_page,
        }
        of_pages = f"EXISTS ({_THIS_PAGE_FITS.format('passages.page')})"
        of_pages = (of_pages if by_page else "+passages.page NOT NULL") if self.prose else "0"
        of_sources = " AND ".join(test for test, applies in tests.items() if applies)
        return f"({of_sources} OR {of_pages})", self._arguments(hidden=as_json_list(view.hidden_sources))

    def admits_notes(self, view: View, page: str) -> bool:
        """A person's own text has no source and no date."""
        fits = view.index.db.execute(_THIS_PAGE_FITS.format(":page"), self._arguments(page=page)).fetchone()
        return bool(fits) and not (self.sources or self.since or self.until)

    def admits(self, view: View, source: str) -> bool:
        """By the source's id and date."""
        date = view.source(source).metadata.date
        in_period = not (self.since or self.until) or (
            date and self.since <= f"{date}~" and date <= f"{self.until}~"
        )
        return bool(in_period) and (not self.sources or source in self.sources)

    def claims(self, view: View, source: str) -> list[str] | None:
        """The only quotes of an admitted source that count, or None where all its sentences do."""
        db, arguments = view.index.db, self._arguments(source=source)
        if not (self.type or self.tag) or db.execute(_OWN_PAGE_FITS.format(":source"), arguments).fetchone():
            return None
        return [text for (text,) in db.execute(_FILED.format(":source"), arguments)]

    def _arguments(self, **more: str) -> dict[str, object]:
        return (
            vars(self) | {"sources": as_json_list(self.sources), "tagged": as_json_list(self.tagged)} | more
        )


EVERYTHING = Scope()
