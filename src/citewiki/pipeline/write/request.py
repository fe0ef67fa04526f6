"""One request to a writer: its task, and the one further round in which it gets what it asked for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from citewiki import search
from citewiki.core.records.citing_task import CitingTask
from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.sources import Quote
from citewiki.core.records.tasks import Json, Task
from citewiki.grounding.markdown.marks import format_briefly
from citewiki.llm.runner import TaskResult, TaskRunner
from citewiki.pipeline.citations import Citations, evidence_texts
from citewiki.pipeline.write.drafts import draft_body, with_title
from citewiki.pipeline.write.excerpts import Excerpts, describe_excerpts, excerpts_around, further_excerpts
from citewiki.pipeline.write.groups import TASK_CHARACTERS, page_characters
from citewiki.pipeline.write.reply import WriteReply
from citewiki.pipeline.write.task import instructions
from citewiki.pipeline.write.updates import PageUpdate
from citewiki.store.queries import conflicts
from citewiki.store.schema import Schema

_FURTHER_CHARACTERS = 60_000
_HITS = 6
_QUOTES_FOR_ANSWER = 2
_MOST_CONFLICTS = 20


@dataclass
class WriteRequest:
    citations: Citations
    updates: Sequence[PageUpdate]
    prompts: tuple[str, ...] = ("pages",)
    room: int = TASK_CHARACTERS
    """Characters for the pages and the sources."""
    further_room: int = _FURTHER_CHARACTERS
    search: Callable[[str], Iterable[Quote]] | None = None
    """For the writer's searches, if not the whole wiki is to be searched."""
    other_pages: dict[str, frozenset[str]] = field(default_factory=dict)
    """Titles to link to, each with the sources behind it."""
    excerpts: Excerpts = field(init=False)
    task: Task[WriteReply] = field(init=False)

    def __post_init__(self) -> None:
        claims = [quote for update in self.updates for quote in update.news.quotes]
        self.conflicts = self._conflicts(claims)
        sides: list[Quote] = []
        for conflict in self.conflicts:
            for answer in conflict.answers:
                sides += answer.quotes[:_QUOTES_FOR_ANSWER]
        room = self.room - sum(map(page_characters, self.updates))
        whole = {update.whole_source for update in self.updates}
        self.excerpts = excerpts_around(self.citations, [*claims, *sides], room, whole)
        saw = self.citations.provenance(self.excerpts).union(
            *(update.saw for update in self.updates),
            *(conflict.saw for conflict in self.conflicts),
            *self.other_pages.values(),
        )
        prompt = instructions(self.schema, *self.prompts)
        evidence = evidence_texts(quote for update in self.updates for quote in update.page.quotes)
        self.task = CitingTask(
            "write",
            prompt,
            self._input(),
            WriteReply,
            tuple(sorted(saw)),
            evidence=evidence,
            accepts_objections=True,
        )

    @property
    def schema(self) -> Schema:
        return self.updates[0].schema

    def ask(self, runner: TaskRunner) -> TaskResult[WriteReply]:
        """What a writer asks for is appended to its input, so that a cache serves the rest."""
        answer = runner.ask(self.task)
        more = answer.content.more
        if more is None or not answer.content.wants_more or "more" in self.task.input:
            return answer
        added = further_excerpts(
            self.citations, more, self.excerpts, self.further_room, self.search or self._search
        )
        for source, numbers in added.items():
            self.excerpts.setdefault(source, set()).update(numbers)
        addition = {
            "sources": describe_excerpts(self.citations, added),
            "note": "Write now. Do not ask again.",
        }
        self.append("more", addition, self.citations.provenance(added))
        return runner.ask(self.task)

    def append(self, name: str, addition: object, saw: Iterable[str] = ()) -> None:
        task = self.task
        self.task = replace(task, input=task.input | {name: addition}, saw=tuple(sorted({*task.saw, *saw})))

    def _search(self, words: str) -> list[Quote]:
        hits = search.search(self.citations.view, words, _HITS)
        return [hit.quote for hit in hits if not hit.is_label]

    def _conflicts(self, claims: list[Quote]) -> list[Conflict]:
        """Those that a page has not taken in come first. A guess of `builtin` is left to the writer's eye."""
        cited = [quote for update in self.updates for quote in update.page.quotes]
        near = conflicts.touching(self.citations.view, [*claims, *cited])
        found = [conflict for update in self.updates for conflict in update.conflicts]
        known = {}
        for conflict in (*found, *near):
            if conflict.state not in ("dismissed", "possible"):
                known[conflict.id] = conflict
        return list(known.values())[:_MOST_CONFLICTS]

    def _input(self) -> Json:
        optional = {
            "conflicts": [self._conflict(conflict) for conflict in self.conflicts],
            "other_pages": list(self.other_pages),
            "tags": list(self.schema.tags) if "pages" in self.prompts else [],
        }
        return {
            "sources": describe_excerpts(self.citations, self.excerpts),
            "pages": [self._page(update) for update in self.updates],
        } | {name: value for name, value in optional.items() if value}

    def _page(self, update: PageUpdate) -> Json:
        revision = update.revision
        body = draft_body(self.citations, revision.shown, {quote.id: quote for quote in revision.page.quotes})
        page = {"title": revision.title} | update.details
        if new := format_briefly(self.citations.references(update.news.quotes)):
            page["new"] = new
        return page | {"markdown": with_title(revision.title, body) if body else ""}

    def _conflict(self, conflict: Conflict) -> Json:
        answers = [
            format_briefly(self.citations.references(answer.quotes[:_QUOTES_FOR_ANSWER]))
            for answer in conflict.answers
        ]
        described: Json = {"question": conflict.question, "answers": answers}
        if conflict.holding:
            described["holds"] = conflict.answers.index(conflict.holding) + 1
        return described | ({"note": conflict.note} if conflict.note else {})
