"""The sources most worth reading in full: the current ones on which most of the news rests."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from citewiki.core.records.events import Kind
from citewiki.operations.digest.descriptions import in_a_row
from citewiki.operations.digest.reader import Reader
from citewiki.operations.digest.results import Original
from citewiki.operations.digest.standing import Standing
from citewiki.operations.digest.times import WORDS_A_MINUTE, words_in
from citewiki.render.links import full_title
from citewiki.render.quote_ranking import is_outdated
from citewiki.store.view import View
from citewiki.text.plurals import counted

_SHORTLIST = 20
_NOUNS: dict[Kind, str] = {
    "connection": "new connection",
    "conclusion": "changed conclusion",
    "disagreement": "disagreement",
    "answer": "answer",
}


def best_originals(view: View, reader: Reader, found: Iterable[Standing], count: int) -> list[Original]:
    behind: dict[str, list[Standing]] = defaultdict(list)
    for own in found:
        for source in own.sources:
            if not reader.has_read_original(source):
                behind[source].append(own)
    weight = {source: math.fsum(own.event.weight for own in events) for source, events in behind.items()}
    shortlist = sorted(weight, key=lambda source: (-weight[source], source))[:_SHORTLIST]
    current = [source for source in shortlist if not is_outdated(view, source)]
    referrers = {source: len(view.referring_sources(source)) for source in current}
    best = sorted(current, key=lambda own: -weight[own] - math.log1p(referrers[own]))[:count]
    return [_original(view, source, behind[source], referrers[source]) for source in best]


def _original(view: View, source_id: str, events: list[Standing], referrers: int) -> Original:
    source = view.source(source_id)
    kinds = Counter(own.event.kind for own in events)
    news = [counted(kinds[kind], noun) for kind, noun in _NOUNS.items() if kinds[kind]]
    reasons = (
        f"It is behind {in_a_row(news)}." if news else "Recent additions come from it.",
        f"It is referred to by {counted(referrers, 'other source')}." * bool(referrers),
    )
    words = words_in(*(quote.text for quote in view.sentences(source_id)))
    minutes = math.ceil(words / WORDS_A_MINUTE)
    reason = " ".join(filter(None, reasons))
    return Original(source.id, source.origin, full_title(source), source.text_path, minutes, reason)
