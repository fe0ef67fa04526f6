"""`check`: the gate, for a statement of the user's."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from citewiki import search
from citewiki.compile.desk import Desk
from citewiki.compile.opening import reading
from citewiki.compile.vetting import RULES, Draft, Ruling, by_rules, vet
from citewiki.grounding.reading.passage import read
from citewiki.query.results import Citation, cite
from citewiki.records.documents import Metadata
from citewiki.records.ids import derive_id
from citewiki.records.sources import Quote, Source
from citewiki.store.view import View
from citewiki.text.length import check_lengths
from citewiki.text.names import rough_stems

_GIVEN = "given:"
_HITS, _TRIES = 8, 3
_LEAST_OVERLAP = 0.5
"""The share of a statement's longer words that quotes from the wiki must hold to count as evidence."""
_MOST_LACKING = 1 / 3
"""The share of its words that they may lack where there is no judge."""


class Case(NamedTuple):
    statement: str
    evidence: str | None = None
    """None stands for the wiki's sources."""
    title: str = ""
    """Of the document that the evidence is from. It counts as evidence too."""


@dataclass(frozen=True)
class Verdict:
    supported: bool
    reason: str
    judge: str
    citations: list[Citation] = field(default_factory=list)
    """The wiki's quotes that it was judged against, where no evidence was given."""


class _WithGiven(View):
    """A view that also has the user's evidence as a source, whose id holds its title."""

    def source(self, source: str) -> Source:
        if source.startswith(_GIVEN):
            return Source(source, "", "", Metadata(source.removeprefix(_GIVEN)), ())
        return super().source(source)


def check(desk: Desk, cases: Sequence[Case], *, rules_only: bool) -> list[Verdict]:
    desk.work = "check"
    for case in cases:
        check_lengths(**case._asdict())
    with reading(desk.vault) as opened:
        view = _WithGiven(opened.index, opened.without | desk.withheld("check"))
        tries = [
            _from_wiki(view, case.statement) if case.evidence is None else [_given(case)] for case in cases
        ]
        drafts = [draft for own in tries for draft in own]
        rulings = iter(desk.until_answered(lambda: vet(desk, view, drafts, rules_only=rules_only)))
        return [_verdict(desk, view, [(draft, next(rulings)) for draft in own]) for own in tries]


def _given(case: Case) -> Draft:
    evidence = case.evidence or ""
    return Draft(case.statement, (Quote(derive_id(case.title, evidence), _GIVEN + case.title, "", evidence),))


def _from_wiki(view: View, text: str) -> list[Draft]:
    """The closest evidence first, since its objection is the one to tell. Then others that pass the rules."""
    quotes = tuple(hit.quote for hit in search.search(view, text, _HITS))
    options = [Draft(text, own) for own in (*((quote,) for quote in quotes), quotes[:2], quotes[:3])]
    options = [draft for draft in dict.fromkeys(options) if _overlap(view, draft) >= _LEAST_OVERLAP]
    options.sort(key=lambda draft: (len(draft.quotes), -_overlap(view, draft)))
    passing = [draft for draft in options if by_rules(view, draft) is None][:_TRIES]
    return list(dict.fromkeys([*options[:1], *passing]))


def _held(view: View, draft: Draft) -> str:
    held: list[str] = []
    for quote in draft.quotes:
        about = view.source(quote.source).metadata
        held += (quote.text, quote.before, *quote.headings, quote.place.speaker)
        held += (about.title, about.label, *about.authors)
    return " ".join(held)


def _overlap(view: View, draft: Draft) -> float:
    own = rough_stems(draft.text)
    return len(own & rough_stems(_held(view, draft))) / len(own) if own else float(bool(draft.quotes))


def _unless_beyond_rules(view: View, draft: Draft, ruling: Ruling) -> Ruling:
    """Rules would pass any quote that names the subject, or take the event and its year from two sources."""
    sources = {quote.source for quote in draft.quotes}
    if ruling.objection or ruling.judge != RULES or min(sources).startswith(_GIVEN):
        return ruling
    if len(sources) > 1:
        return Ruling(
            "no one source holds all of it, and only a judge can tell if it follows from several", RULES
        )
    said = read(draft.text)
    held = {word.stem for word in read(_held(view, draft), said.language).words}
    words = [word for word in said.words if word.is_content]
    lacking = [f"“{word.text}”" for word in words if word.stem not in held]
    if len(lacking) > _MOST_LACKING * len(words):
        return Ruling(
            f"the closest quote lacks {', '.join(lacking)}, and only a judge can tell if it follows", RULES
        )
    return ruling


def _verdict(desk: Desk, view: View, tries: list[tuple[Draft, Ruling]]) -> Verdict:
    if not tries:
        return Verdict(False, "no source in this wiki says anything like it", RULES)
    rulings = [(draft, _unless_beyond_rules(view, draft, ruling)) for draft, ruling in tries]
    draft, ruling = min(rulings, key=lambda own: own[1].objection is not None)
    citations = [cite(view, quote) for quote in draft.quotes if not quote.source.startswith(_GIVEN)]
    unjudged = desk.warnings if ruling.judge == RULES else []
    reason = ruling.objection or next(iter(unjudged), "it follows from the evidence")
    return Verdict(ruling.objection is None, reason, ruling.judge, citations)
