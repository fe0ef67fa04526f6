"""Whether the best hits answer a question at all, and which of them do, with no language model."""

from citewiki.query.gathering import Gathered
from citewiki.records.sources import Quote
from citewiki.search import Meaning
from citewiki.store.view import View


def pick(view: View, gathered: Gathered, meaning: Meaning, limit: int, *, is_sure: bool) -> list[Quote]:
    hits = gathered.hits[:limit]
    return [hit.quote for hit in hits] if is_sure or any(hit.share > 0.4 for hit in hits) else []
