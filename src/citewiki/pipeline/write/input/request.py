"""One request to a writer: its task, and the one further round in which it gets what it asked for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from citewiki import search
from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.sources import Quote
from citewiki.core.records.tasks import Json, Task, without_empty_values
from citewiki.grounding.markdown.marks import format_briefly
from citewiki.llm.runner import TaskResult, TaskRunner
from citewiki.pipeline.citations import Citations, evidence_texts
from citewiki.pipeline.write.input.excerpts import (
    Excerpts,
    add_excerpts,
    describe_excerpts,
    excerpts_around,
    further_excerpts,
)
from citewiki.pipeline.write.input.groups import TASK_CHARACTERS, page_characters
from citewiki.pipeline.write.input.link_targets import LinkTargets
from citewiki.pipeline.write.input.updates import PageUpdate
from citewiki.pipeline.write.reply import WriteReply
from citewiki.pipeline.write.revisions.cited_markdown import draft_body, with_title
from citewiki.pipeline.write.task import write_step
from citewiki.store.queries import conflicts
from citewiki.store.schema import Schema
from citewiki.store.view import View

_FURTHER_CHARACTERS = 60_000
_HITS_PER_SEARCH = 6
_QUOTES_PER_ANSWER = 2
_MOST_CONFLICTS = 20


@dataclass
class WriteRequest:
    """It builds the task for a group of pages. `excerpts` and `task` grow when the writer asks for more."""

    citations: Citations
    updates: Sequence[PageUpdate]
    prompts: tuple[str, ...] = ("pages",)
    other_pages: LinkTargets = field(default_factory=dict)
    excerpts: Excerpts = field(init=False)
    task: Task[WriteReply] = field(init=False)

    def __post_init__(self) -> None:
        shown_conflicts = _conflicts_to_show(self.citations.view, self.updates)
        self.excerpts = excerpts_around(
            self.citations,
            _quotes_to_show(self.updates, shown_conflicts),
            room=TASK_CHARACTERS - sum(map(page_characters, self.updates)),
            whole_sources={update.whole_source for update in self.updates},
        )
        saw = _provenance(self.citations, self.updates, shown_conflicts, self.other_pages)
        self.task = write_step(*self.prompts).citing_task(
            self.schema,
            self._task_input(shown_conflicts),
            saw=tuple(sorted(saw)),
            evidence=evidence_texts(_cited_quotes(self.updates)),
        )

    @property
    def schema(self) -> Schema:
        return self.updates[0].schema

    def ask(self, runner: TaskRunner) -> TaskResult[WriteReply]:
        """Ask the writer, and ask again with more text if it wants that and has not had it yet."""
        answer = runner.ask(self.task)
        more = answer.content.more
        if more is None or not answer.content.wants_more or "more" in self.task.input:
            return answer
        added = further_excerpts(
            self.citations,
            more,
            shown=self.excerpts,
            room=_FURTHER_CHARACTERS,
            search=self._search_wiki,
        )
        add_excerpts(self.excerpts, added)
        addition = {
            "sources": describe_excerpts(self.citations, added),
            "note": "Write now. Do not ask again.",
        }
        self.append("more", addition, saw=self.citations.provenance(added))
        return runner.ask(self.task)

    def append(self, name: str, addition: object, saw: Iterable[str] = ()) -> None:
        """Add a key at the end of the task's input, so that a provider's cache serves all before it."""
        task = self.task
        self.task = replace(task, input=task.input | {name: addition}, saw=tuple(sorted({*task.saw, *saw})))

    def _search_wiki(self, words: str) -> list[Quote]:
        hits = search.search(self.citations.view, words, _HITS_PER_SEARCH)
        return [hit.quote for hit in hits if not hit.is_label]

    def _task_input(self, shown_conflicts: list[Conflict]) -> Json:
        optional = {
            "conflicts": [describe_conflict(self.citations, conflict) for conflict in shown_conflicts],
            "other_pages": list(self.other_pages),
            "tags": list(self.schema.tags) if "pages" in self.prompts else [],
        }
        required = {
            "sources": describe_excerpts(self.citations, self.excerpts),
            "pages": [self._describe_page(update) for update in self.updates],
        }
        return required | without_empty_values(optional)

    def _describe_page(self, update: PageUpdate) -> Json:
        revision = update.revision
        body = draft_body(self.citations, revision.shown, revision.page.quotes)
        description = {"title": revision.title} | update.details
        if new_sentences := format_briefly(self.citations.references(update.new_claims.quotes)):
            description["new"] = new_sentences
        description["markdown"] = with_title(revision.title, body) if body else ""
        return description


def describe_conflict(citations: Citations, conflict: Conflict) -> Json:
    """Return a conflict as a writer sees it. Each answer is given by references to its first quotes."""
    answers = []
    for answer in conflict.answers:
        answers.append(format_briefly(citations.references(answer.quotes[:_QUOTES_PER_ANSWER])))
    description: Json = {"question": conflict.question, "answers": answers}
    if conflict.holding:
        description["holds"] = conflict.answers.index(conflict.holding) + 1
    if conflict.note:
        description["note"] = conflict.note
    return description


def quotes_of_answers(conflict: Conflict) -> list[Quote]:
    """Return the quotes that `describe_conflict` refers to."""
    quotes: list[Quote] = []
    for answer in conflict.answers:
        quotes += answer.quotes[:_QUOTES_PER_ANSWER]
    return quotes


def request_provenance(
    citations: Citations, updates: Sequence[PageUpdate], other_pages: LinkTargets
) -> set[str]:
    """Return the sources that a request for these pages would see, without building its input."""
    return _provenance(citations, updates, _conflicts_to_show(citations.view, updates), other_pages)


def _provenance(
    citations: Citations,
    updates: Sequence[PageUpdate],
    shown_conflicts: list[Conflict],
    other_pages: LinkTargets,
) -> set[str]:
    saw = citations.provenance(quote.source for quote in _quotes_to_show(updates, shown_conflicts))
    for update in updates:
        saw.update(update.saw)
    for conflict in shown_conflicts:
        saw.update(conflict.saw)
    for source_ids in other_pages.values():
        saw.update(source_ids)
    return saw


def _conflicts_to_show(view: View, updates: Sequence[PageUpdate]) -> list[Conflict]:
    """Those that a page has not taken in come first. A guess of `builtin` is left for the writer to find."""
    related: list[Conflict] = []
    for update in updates:
        related += update.conflicts
    related += conflicts.touching(view, [*_new_quotes(updates), *_cited_quotes(updates)])
    by_id = {conflict.id: conflict for conflict in related if conflict.state not in ("dismissed", "possible")}
    return list(by_id.values())[:_MOST_CONFLICTS]


def _quotes_to_show(updates: Sequence[PageUpdate], shown_conflicts: list[Conflict]) -> list[Quote]:
    quotes = _new_quotes(updates)
    for conflict in shown_conflicts:
        quotes += quotes_of_answers(conflict)
    return quotes


def _new_quotes(updates: Sequence[PageUpdate]) -> list[Quote]:
    quotes = []
    for update in updates:
        quotes += update.new_claims.quotes
    return quotes


def _cited_quotes(updates: Sequence[PageUpdate]) -> list[Quote]:
    quotes: list[Quote] = []
    for update in updates:
        quotes += update.page.quotes
    return quotes
