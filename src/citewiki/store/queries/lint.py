"""Surveys of the whole wiki for the lint rules. They decode no record, so they stay quick in a large wiki."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from citewiki.store.index import JSON_LIST, Index, as_json_list, fold_path
from citewiki.store.view import View

_RECORD = "CAST(record AS TEXT)"


@dataclass(frozen=True, slots=True)
class PageEntry:
    """What the index knows of a generated page."""

    id: str
    type: str
    path: str
    title: str
    of: str
    tags: Collection[str]
    is_written: bool
    """It holds statements, and not just quotes."""
    digest: str = ""
    """The hash of its file, if all of that file is generated."""


class Original(NamedTuple):
    """The file that a source came from."""

    source: str
    origin: str
    sha256: str
    copy_path: str


class StandingHint(NamedTuple):
    source: str
    standing: str
    """What the source says of itself."""
    may_be_replaced: bool
    """A decision concerns it, or it stands in a relation of replacement."""


class NameWithoutPage(NamedTuple):
    source: str
    key: str
    name: str
    claim_count: int


class WantedDocument(NamedTuple):
    key: str
    first_source: str
    """One of the sources that refer to it."""
    source_count: int


class FilingCount(NamedTuple):
    key: str
    quote_count: int
    first_source: str
    last_source: str
    """It differs from the first if the quotes come from more than one source."""


# Pages.


def page_entries(index: Index, paths: Collection[str] | None) -> list[PageEntry]:
    """Return the stored pages at these paths, or all of them."""
    fields = "'$.tags', '$.statements.passages[0].id', '$.personal', '$.printed.digest'"
    sql = f'SELECT id, type, path, title, "of", json_extract({_RECORD}, {fields}) FROM pages'
    if paths is None:
        rows = index.rows(sql)
    else:
        rows = index.rows(f"{sql} WHERE folded_path IN {JSON_LIST}", as_json_list(map(fold_path, paths)))
    entries = []
    for page_id, page_type, path, title, owner, extracted in rows:
        tags, first_statement, personal_text, digest = json.loads(extracted)
        entry = PageEntry(
            id=page_id,
            type=page_type,
            path=path,
            title=title,
            of=owner,
            tags=tags or (),
            is_written=bool(first_statement),
            digest="" if personal_text else digest,
        )
        entries.append(entry)
    return entries


def pages_filed_from(index: Index, page_ids: Collection[str], source_ids: Collection[str]) -> list[str]:
    """Return those of the pages under whose names one of the sources is filed."""
    sql = (
        "SELECT page FROM page_keys CROSS JOIN filings USING (key)"
        f" WHERE page IN {JSON_LIST} AND +source IN {JSON_LIST}"
    )
    return index.column(sql, as_json_list(page_ids), as_json_list(source_ids))


def pages_filed_only_from(view: View, source_ids: set[str]) -> list[str]:
    """Return the pages all of whose filings in the view are from these sources."""
    sql = (
        "SELECT page FROM page_keys JOIN filings USING (key)"
        f" WHERE page IN (SELECT page FROM page_keys JOIN filings USING (key) WHERE source IN {JSON_LIST})"
        f" GROUP BY page HAVING min(source IN {JSON_LIST})"
    )
    return view.index.column(sql, as_json_list(source_ids), as_json_list(source_ids | view.hidden_sources))


def pages_citing_disputed_sources(index: Index, page_ids: Collection[str]) -> list[str]:
    """Return those of the pages that cite a source which has a side in a conflict."""
    sql = f"SELECT page FROM citations JOIN sides USING (source) WHERE page IN {JSON_LIST}"
    return index.column(sql, as_json_list(page_ids))


def pages_with_uncited_main_source(index: Index, page_ids: Collection[str]) -> list[str]:
    """Return those of the pages that do not cite a source whose main subject they cover."""
    sql = (
        f"SELECT page FROM page_keys JOIN namings USING (key) WHERE page IN {JSON_LIST} AND main"
        " AND NOT EXISTS (SELECT 1 FROM citations"
        " WHERE citations.page = page_keys.page AND citations.source = namings.source)"
    )
    return index.column(sql, as_json_list(page_ids))


# Sources.


def source_origins(view: View) -> dict[str, str]:
    return dict(view.visible_rows("SELECT id, origin FROM sources"))


def source_text_paths(index: Index) -> dict[str, str]:
    return dict(index.rows(f"SELECT id, 'text/' || json_extract({_RECORD}, '$.slug') || '.md' FROM sources"))


def source_dates(view: View, source_ids: Collection[str]) -> dict[str, str]:
    """Return each source's date, or "" if it has none."""
    return dict(
        view.visible_rows(f"SELECT id, date FROM sources WHERE id IN {JSON_LIST}", as_json_list(source_ids))
    )


def local_originals(view: View) -> list[Original]:
    """Return the originals that are files, and not addresses."""
    sql = (
        f"SELECT id, origin, sha256, json_extract({_RECORD}, '$.versions[#-1].path') FROM sources"
        " WHERE origin NOT LIKE '%://%'"
    )
    return [Original(*row) for row in view.visible_rows(sql)]


def standing_hints(view: View, source_ids: Collection[str]) -> list[StandingHint]:
    """Return what tells cheaply that a source is not superseded. The others need a look through the view."""
    sql = (
        f"SELECT id, json_extract({_RECORD}, '$.metadata.standing'),"
        " EXISTS (SELECT 1 FROM decided WHERE about = id)"
        " OR EXISTS (SELECT 1 FROM pointers WHERE source = id AND relation = 'replaced-by')"
        " OR EXISTS (SELECT 1 FROM source_keys CROSS JOIN pointers USING (key)"
        "  WHERE source_keys.source = id AND relation = 'replaces')"
        f" FROM sources WHERE id IN {JSON_LIST}"
    )
    hints = []
    for source_id, standing, may_be_replaced in view.visible_rows(sql, as_json_list(source_ids)):
        hints.append(StandingHint(source_id, standing or "", bool(may_be_replaced)))
    return hints


# Coverage.


def names_without_page(view: View, *, fewest_claims: int) -> list[NameWithoutPage]:
    """Return the names that have no page, though one source makes many claims about them."""
    sql = (
        "SELECT source, key, name, uses - 1 FROM namings"
        " WHERE uses > ? AND key NOT IN (SELECT key FROM page_keys)"
    )
    return [NameWithoutPage(*row) for row in view.visible_rows(sql, fewest_claims)]


def wanted_documents(view: View, *, fewest_sources: int, limit: int) -> list[WantedDocument]:
    """Return the documents that most sources link to, and that the view does not have."""
    sql = (
        "SELECT key, min(source), count(*) AS total FROM pointers"
        f" WHERE relation = 'links' AND source NOT IN {JSON_LIST}"
        " AND (key GLOB 'url:*/*' OR key NOT GLOB '*:*')"
        f" AND key NOT IN (SELECT key FROM source_keys WHERE source NOT IN {JSON_LIST})"
        " GROUP BY key HAVING total >= ? ORDER BY total DESC, key LIMIT ?"
    )
    hidden = as_json_list(view.hidden_sources)
    return [WantedDocument(*row) for row in view.index.rows(sql, hidden, hidden, fewest_sources, limit)]


def filing_counts(view: View) -> list[FilingCount]:
    sql = (
        "SELECT key, count(*), min(source), max(source) FROM filings"
        f" WHERE source NOT IN {JSON_LIST} GROUP BY key"
    )
    return [FilingCount(*row) for row in view.index.rows(sql, as_json_list(view.hidden_sources))]
