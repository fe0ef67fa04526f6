"""`query`: an answer from the wiki's sources alone, or the word that they hold none."""

from dataclasses import dataclass, replace

from citewiki.core.records.sources import Quote
from citewiki.llm.backends import builtin
from citewiki.llm.runner import TaskRunner
from citewiki.operations.query.answer_draft import Draft, from_quotes
from citewiki.operations.query.filters import scope_for
from citewiki.operations.query.gather import Gathered, gather
from citewiki.operations.query.question import Asking
from citewiki.operations.query.results import Answer, Disagreement, answer_statements, cite
from citewiki.operations.query.subjects import named_subjects, sole_subject
from citewiki.operations.query.write_answer import Writer
from citewiki.pipeline.access.user_view import view_of
from citewiki.pipeline.locking import reading
from citewiki.search import Meaning
from citewiki.search.question import parse
from citewiki.search.terms import words
from citewiki.store.queries import conflicts
from citewiki.store.schema import load_schema
from citewiki.store.vault import Vault
from citewiki.store.view import View

_QUOTES = {"text": 3, "table": 6, "slides": 6, "chart": 24}
_QUOTES_IN_OVERVIEW = 5
_NEAREST, _SEE_ALSO = 3, 5
_WORTH_ASKING_SHARE, _WORTH_ASKING_MEANING = 0.15, 0.3
"""Below both, nothing in the wiki is near, and no model is paid to say so."""


@dataclass(frozen=True)
class Turn:
    """An answer, with all that saving it needs."""

    asking: Asking
    answer: Answer
    draft: Draft
    subjects: tuple[str, ...]
    topic: str
    aspect: str
    language: str
    replies: frozenset[str]


def answer(vault: Vault, runner: TaskRunner, meaning: Meaning, asking: Asking) -> Turn:
    with reading(vault, meaning.report) as opened:
        withheld = runner.withheld("write") | runner.withheld("check")
        view = view_of(vault, opened.index, also_hiding=withheld)
        scope = scope_for(vault, view, asking.filters)
        if asking.aspect and _only_names_a_subject(view, asking.question):
            asking = replace(asking, topic=asking.aspect)
        gathered = gather(view, f"{asking.question} {asking.topic}".strip(), scope, meaning)
        written = None
        if runner.has_model("write"):
            writer = Writer(runner, load_schema(vault.root), view, scope, meaning)
            written = writer.write(asking, gathered) if _is_worth_asking(gathered) else Draft()
        draft = written or _best_passages(view, asking, gathered, meaning)
        result = _shown(view, asking.question, draft, gathered)
    result.model, result.usage, result.format = (
        runner.routing.model_name("write"),
        runner.report.usage,
        asking.format,
    )
    if written is None:
        result.answered, result.model = None, builtin.NAME
        if runner.has_model("write"):
            result.warnings.append("A task of this question was skipped, so no written answer is shown.")
    result.warnings += [*meaning.off, *runner.report.warnings]
    return Turn(
        asking,
        result,
        draft,
        tuple(gathered.subjects),
        asking.topic if asking.topic and asking.topic != asking.aspect else _topic(gathered),
        _aspect(gathered),
        gathered.found.question.language,
        frozenset(runner.used.ids),
    )


def _best_passages(view: View, asking: Asking, gathered: Gathered, meaning: Meaning) -> Draft:
    if not _goes_further(asking, gathered):
        return Draft()
    limit = max(_QUOTES[asking.format], _QUOTES_IN_OVERVIEW * bool(gathered.overview))
    return from_quotes(view, gathered, meaning, limit)


def _goes_further(asking: Asking, gathered: Gathered) -> bool:
    """Hits on a follow-up question's topic alone do not answer it."""
    topic = set(words(asking.topic))
    own = [word for word in gathered.found.question.telling if word.text not in topic]
    if not (topic and own) or gathered.found.has_meaning:
        return True
    return any(word.stems & hit.ranked.passage.terms for hit in gathered.hits[:_NEAREST] for word in own)


def _topic(gathered: Gathered) -> str:
    """What the question is about: the subjects that it names, or else its weightiest words."""
    known = [word for word in gathered.found.question.words if word.passages]
    weightiest = sorted(known, key=lambda word: -word.weight)[:2]
    titles = [card.title for card in gathered.subjects.values()]
    return " ".join(titles or (word.text for word in known if word in weightiest))


def _aspect(gathered: Gathered) -> str:
    named = set(words(" ".join(gathered.subjects)))
    return " ".join(word.text for word in gathered.found.question.telling if word.text not in named)


def _only_names_a_subject(view: View, text: str) -> bool:
    question = parse(view, text)
    return bool(sole_subject(view, question, named_subjects(view, question)))


def _is_worth_asking(gathered: Gathered) -> bool:
    near = (hit.share >= _WORTH_ASKING_SHARE or hit.meaning >= _WORTH_ASKING_MEANING for hit in gathered.hits)
    return bool(gathered.particulars or gathered.overview or gathered.behind_prose) or any(near)


def _shown(view: View, question: str, draft: Draft, gathered: Gathered) -> Answer:
    pages = [
        *(own.page.path for own in gathered.found.prose),
        *(own.path for own in gathered.subjects.values()),
    ]
    result = Answer(question, draft.answers, [], warnings=draft.warnings)
    result.see_also = list(dict.fromkeys(pages))[:_SEE_ALSO]
    if not draft.answers:
        nearest = gathered.hits[:_NEAREST] if _is_worth_asking(gathered) else []
        result.nearest = [cite(view, hit.quote) for hit in nearest]
        result.missing = draft.missing or _missing_words(view, gathered)
        return result
    for statement in draft.statements:
        result.statements += answer_statements(
            view, statement, [draft.quotes[quote] for quote in statement.cites]
        )
    is_keyless = all(statement.by == builtin.NAME for statement in draft.statements)
    result.disagreements = _disagreements(view, draft.cited[:_NEAREST] if is_keyless else draft.cited)
    return result


def _missing_words(view: View, gathered: Gathered) -> list[str]:
    """Those of the question that no source has, or else those that the nearest passage lacks."""
    held = gathered.hits[0].ranked.passage.terms if gathered.hits else frozenset()
    question = gathered.found.question
    lacking = [word for word in question.words if word.is_telling and word.stems.isdisjoint(held)]
    unknown = [word for word in lacking if not word.passages]
    return question.words_among({stem for word in unknown or lacking for stem in word.stems})


def _disagreements(view: View, quotes: list[Quote]) -> list[Disagreement]:
    return [
        Disagreement(
            conflict.question,
            conflict.state,
            [cite(view, side) for side in conflict.sides],
            cite(view, conflict.holding.quotes[0]) if conflict.holding else None,
            [[cite(view, quote) for quote in answer.quotes] for answer in conflict.answers],
        )
        for conflict in conflicts.touching(view, quotes)
        if conflict.state != "dismissed"
    ]
