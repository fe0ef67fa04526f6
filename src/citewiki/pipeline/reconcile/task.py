"""The `reconcile` tasks, and the one further round in which a model gets what it asked for."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from citewiki.core.records.sources import Quote
from citewiki.core.records.tasks import Json, given
from citewiki.llm.backends import builtin
from citewiki.llm.runner import TaskRunner
from citewiki.llm.step import ModelStep, load_prompt
from citewiki.pipeline.reconcile.groups import Group, count_shared, oldest_first
from citewiki.pipeline.reconcile.neighbours import Neighbours
from citewiki.pipeline.reconcile.reply import FoundConflict, MoreWanted, ReconcileReply
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.sentences import join_sentences, shorten

RECONCILE = ModelStep(
    kind="reconcile", prompt=load_prompt(__package__), reply=ReconcileReply, accepts_objections=True
)

_TASK_LENGTH = 24_000
_BEFORE_LENGTH, _HEADING_LENGTH = 100, 60
_MOST_REQUESTS, _MOST_SEARCHES, _HITS, _SECTION_REACH, _SECTION_LENGTH = 3, 2, 2, 4, 900


@dataclass
class GroupResult:
    """A group, and what its replier made of it."""

    quotes: Group
    sections: dict[str, str] = field(default_factory=dict)
    """The text around a quote, by the quote's id."""
    found: list[FoundConflict] = field(default_factory=list)
    by: str = ""
    saw: tuple[str, ...] = ()


def compare_groups(transaction: Transaction, runner: TaskRunner, groups: list[Group]) -> list[GroupResult]:
    groups = sorted(
        (oldest_first(transaction.view, group) for group in groups), key=lambda own: own[-1].source
    )
    if runner.has_model("reconcile"):
        groups = [_with_known_answers(transaction.view, group) for group in groups]
    hearings = [GroupResult(group) for group in groups]
    runner.each(lambda bundle: _hear(transaction, runner, bundle), list(_bundles(hearings)))
    return hearings


def quote_length(quote: Quote) -> int:
    """Characters that the quote adds to a task."""
    return len(json.dumps({"n": 1, "source": "s10"} | describe_quote(quote), ensure_ascii=False))


def _with_known_answers(view: View, group: Group) -> Group:
    """Add the answer that holds in a known conflict, so that a model can say which quotes agree with it."""
    added: list[Quote] = []
    for conflict in conflicts.touching(view, group):
        holding = conflict.holding
        if holding and not conflicts.is_given_by(holding, [*group, *added]):
            added.append(holding.quotes[0])
    return oldest_first(view, [*group, *added])


def _bundles(hearings: list[GroupResult]) -> Iterator[list[GroupResult]]:
    bundle: list[GroupResult] = []
    length = 0
    for hearing in hearings:
        if length > _TASK_LENGTH:
            yield bundle
            bundle, length = [], 0
        bundle.append(hearing)
        length += sum(map(quote_length, hearing.quotes))
    if bundle:
        yield bundle


def _hear(transaction: Transaction, runner: TaskRunner, bundle: list[GroupResult]) -> None:
    reply = _ask(transaction, runner, bundle, {})
    wishes = {wish.group: wish for wish in reply.more if 1 <= wish.group <= len(bundle)}
    if len(wishes) > _MOST_REQUESTS:
        refused = len(wishes) - _MOST_REQUESTS
        transaction.report.warnings.append(
            f"reconcile: {refused} of the model's requests for more text were past the limit."
        )
    granted = list(wishes.values())[:_MOST_REQUESTS]
    for wish in granted:
        _supply(transaction.view, bundle[wish.group - 1], wish)
    if granted:
        _ask(transaction, runner, [bundle[wish.group - 1] for wish in granted], {"last": True})


def _ask(
    transaction: Transaction, runner: TaskRunner, bundle: Sequence[GroupResult], extra: Json
) -> ReconcileReply:
    view = transaction.view
    sources = dict.fromkeys(quote.source for hearing in bundle for quote in hearing.quotes)
    keys = {source: f"s{number}" for number, source in enumerate(sources, 1)}
    known = [conflicts.touching(view, hearing.quotes) for hearing in bundle]
    asked = [[conflict for conflict in near if conflict.by != builtin.NAME][:1] for near in known]
    groups = [
        {"group": number, "quotes": _quotes(hearing, keys)}
        | given({"asked": "".join(own.question for own in earlier)})
        for number, (hearing, earlier) in enumerate(zip(bundle, asked, strict=True), 1)
    ]
    task_input = {
        "sources": {key: describe_source(view, source) for source, key in keys.items()},
        "groups": groups,
    } | extra
    shaped_by = [*(own.saw for earlier in asked for own in earlier), *(own.saw for own in bundle)]
    saw = tuple(sorted({*sources}.union(*shaped_by)))
    answer = runner.ask_or_builtin(RECONCILE.task(transaction.schema, task_input, saw))
    for hearing in bundle:
        hearing.found, hearing.by, hearing.saw = [], answer.by, saw
    for found in answer.content.sound(task_input):
        bundle[found.group - 1].found.append(found)
    transaction.report.warnings.extend(
        f"reconcile: a finding was left out. {flaw}" for flaw in answer.content.validation_errors(task_input)
    )
    return answer.content


def _quotes(hearing: GroupResult, keys: dict[str, str]) -> list[Json]:
    return [
        {"n": number, "source": keys[quote.source]}
        | describe_quote(quote, hearing.sections.get(quote.id, ""))
        for number, quote in enumerate(hearing.quotes, 1)
    ]


def describe_quote(quote: Quote, section: str = "") -> Json:
    return given(
        {
            "heading": shorten("".join(quote.headings[-1:]), _HEADING_LENGTH),
            "before": "" if section else shorten(quote.before, _BEFORE_LENGTH),
            "text": quote.text,
            "mark": quote.mark or "",
            "speaker": "a language model" if quote.voice == "model" else quote.place.speaker,
            "section": section,
        }
    )


def describe_source(view: View, source: str) -> Json:
    about = view.source(source).metadata
    successors = ", ".join(other.metadata.short_title for other in view.successors(source))
    return given(
        {
            "title": about.title,
            "label": about.label,
            "about": next((name for _, name, main in view.subjects_named_by(source) if main), ""),
            "date": about.date,
            "language": about.language,
            "standing": f"Superseded by {successors}" if successors else about.standing,
        }
    )


def _supply(view: View, hearing: GroupResult, wish: MoreWanted) -> None:
    for number, quote in enumerate(hearing.quotes, 1):
        if number in wish.around:
            hearing.sections[quote.id] = _section(view, quote)
    for query in wish.search[:_MOST_SEARCHES]:
        hits = Neighbours(view, ()).search(query, _HITS + len(hearing.quotes))
        hearing.quotes += [hit for hit in hits if not count_shared(hearing.quotes, [hit])][:_HITS]


def _section(view: View, quote: Quote) -> str:
    """As many sentences on both sides of the quote as fit."""
    section = [own for own in view.sentences(quote.source) if own.headings == quote.headings]
    at = next((index for index, own in enumerate(section) if conflicts.overlap(own, quote)), 0)
    windows = (section[max(at - reach, 0) : at + reach + 1] for reach in range(_SECTION_REACH, 0, -1))
    texts = [join_sentences([own.text for own in window]) for window in windows]
    return next((text for text in texts if len(text) <= _SECTION_LENGTH), texts[-1])
