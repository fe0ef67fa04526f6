"""Finding the sources that a document at a new origin may be a later version of."""

from citewiki.core.records.sources import Source
from citewiki.store.queries.sources import source_ids_with_slug
from citewiki.store.view import View
from citewiki.text.shingles import digest_of

_MOST_HOLDERS = 16


def with_conversation_id(view: View, conversation_id: str) -> list[Source]:
    sql = "SELECT id FROM sources WHERE json_extract(CAST(record AS TEXT), '$.conversation_id') = ?"
    return _visible(view, view.index.column(sql, conversation_id))


def with_slug(view: View, slug: str) -> list[Source]:
    return _visible(view, source_ids_with_slug(view.index, slug))


def ids_with_sentence(view: View, words: list[str]) -> set[str]:
    """Return the ids of some of the sources that have a sentence of these very words."""
    sql = "SELECT source FROM sentences WHERE digest = ? LIMIT ?"
    return {source_id for (source_id,) in view.visible_rows(sql, digest_of(words), _MOST_HOLDERS)}


def _visible(view: View, source_ids: list[str]) -> list[Source]:
    return list(filter(None, map(view.find_source, sorted(source_ids))))
