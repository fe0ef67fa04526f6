"""`check`: the gate, for a statement of the user's."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from citewiki import search
from citewiki.compile.desk import Desk
from citewiki.compile.opening import reading
from citewiki.compile.vetting import RULES, Draft, Ruling, by_rules, vet
from citewiki.query.results import Citation, cite
from citewiki.records.documents import Metadata
from citewiki.records.ids import derive_id
from citewiki.records.sources import Quote, Source
from citewiki.store.view import View
from citewiki.text.names import folded_words

_GIVEN = Source("given", "", "evidence", Metadata("evidence"), ())
_HITS, _TRIES = 8, 3
_LEAST_OVERLAP = 0.5
"""The share of a statement's longer words that quotes from the wiki must hold to count as evidence."""


@dataclass(frozen=True)
class Verdict:
    supported: bool
    reason: str
    judge: str
    citations: list[Citation] = field(default_factory=list)
    """The wiki's quotes that it was judged against, where no evidence was given."""


class _WithGiven(View):
    """A view that also has the user's evidence as a source."""

    def source(self, source: str) -> Source:
        return _GIVEN if source == _GIVEN.id else super().source(source)


def check(desk: Desk, cases: Sequence[tuple[str, str | None]], *, rules_only: bool) -> list[Verdict]:
    with reading(desk.vault) as opened:
        view = _WithGiven(opened.index, opened.without)
        tries = [_from_wiki(view, text) if given is None else [_given(text, given)] for text, given in cases]
        drafts = [draft for own in tries for draft in own]
        rulings = iter(desk.until_answered(lambda: vet(desk, view, drafts, rules_only=rules_only)))
        return [_verdict(desk, view, [(draft, next(rulings)) for draft in own]) for own in tries]


def _given(text: str, evidence: str) -> Draft:
    return Draft(text, (Quote(derive_id(evidence), _GIVEN.id, "", evidence),))


def _from_wiki(view: View, text: str) -> list[Draft]:
    """The likeliest evidence: single quotes, then the best few together."""
    quotes = tuple(hit.quote for hit in search.search(view, text, _HITS))
    options = [Draft(text, own) for own in (*((quote,) for quote in quotes), quotes[:2], quotes[:3])]
    options = [draft for draft in dict.fromkeys(options) if _overlap(view, draft) >= _LEAST_OVERLAP]
    return [draft for draft in options if by_rules(view, draft) is None][:_TRIES] or options[:1]


def _overlap(view: View, draft: Draft) -> float:
    def stems(text: str) -> set[str]:
        return {word[:5] for word in folded_words(text) if len(word) > 3 or not word.isascii()}

    held = (
        " ".join([q.text, q.before, *q.headings, view.source(q.source).metadata.title]) for q in draft.quotes
    )
    own = stems(draft.text)
    return len(own & stems(" ".join(held))) / len(own) if own else float(bool(draft.quotes))


def _verdict(desk: Desk, view: View, tries: list[tuple[Draft, Ruling]]) -> Verdict:
    if not tries:
        return Verdict(False, "no source in this wiki says anything like it", RULES)
    draft, ruling = min(tries, key=lambda own: own[1].objection is not None)
    citations = [cite(view, quote) for quote in draft.quotes if quote.source != _GIVEN.id]
    unjudged = [f"{what}: {why}" for what, why in desk.notices.items() if ruling.judge == RULES]
    reason = ruling.objection or next(iter(unjudged), "it follows from the evidence")
    return Verdict(ruling.objection is None, reason, ruling.judge, citations)
