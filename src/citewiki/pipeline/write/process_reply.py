"""From a writer's reply to checked revisions: parse, send back what lost too much, check, repair, check."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from citewiki.core.records.tasks import Task
from citewiki.grounding.markdown.draft import DraftPage, Passage
from citewiki.grounding.markdown.parse import parse_draft
from citewiki.llm.errors import TaskFailedError
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.access.audiences import Audience
from citewiki.pipeline.write.candidates import Author
from citewiki.pipeline.write.gate import Gate
from citewiki.pipeline.write.losses import is_gutted, restore_with_referents, settle_failures, unreplaced
from citewiki.pipeline.write.repair import repair, repair_task
from citewiki.pipeline.write.reply import WriteReply
from citewiki.pipeline.write.request import WriteRequest
from citewiki.pipeline.write.revision import Revision
from citewiki.pipeline.write.titles import pages_by_title
from citewiki.text.names import name_key

_SENT_BACK = (
    "Your last reply dropped much of this page with nothing in its place. Write it again, and keep what "
    "still holds. If the loss is meant, give the page under `# Title [replace]`. "
    "The other pages of that reply were kept, so leave them out."
)


@dataclass
class _ParsedReply:
    reply: WriteReply
    by: str
    offered: dict[str, DraftPage]
    """By the title under which the page was offered."""
    others: list[DraftPage]
    untitled: list[Passage]

    def amended_by(self, later: "_ParsedReply") -> "_ParsedReply":
        """A page of the later reply takes the place of this one's, and the rest stays."""
        others = {name_key(page.title): page for page in (*self.others, *later.others)}
        merged = WriteReply.merged(later.reply.model_dump(), self.reply.model_dump())
        return replace(
            later,
            reply=WriteReply.model_validate(merged),
            offered=self.offered | later.offered,
            others=list(others.values()),
        )


@dataclass
class WriteResult:
    request: WriteRequest
    reply: WriteReply
    author: Author
    revisions: list[Revision] = field(default_factory=list)
    """Of the offered pages, and then of the new ones."""
    refused: list[tuple[str, str]] = field(default_factory=list)
    """The title of each page that it may not write, and the reason."""


NewPage = Callable[[DraftPage, Author], Revision | str]
"""Starts a page that was not offered, or says why it cannot be."""


@dataclass(frozen=True)
class Drafts:
    """What one round of `write` tasks has given for one audience."""

    audience: Audience
    model: str
    results: list[WriteResult]


def write(runner: TaskRunner, request: WriteRequest, new_page: NewPage | None = None) -> WriteResult | None:
    """None where `builtin` answered, as for a task that was skipped. The pages then stay stale."""
    first = _ask(runner, request, new_page)
    if first is None:
        return None
    result = _revised(request, first, new_page)
    gutted = _gutted(result)
    if not gutted:
        return result
    request.append("sent_back", [{"page": revision.title, "reason": _SENT_BACK} for revision in gutted])
    second = _ask(runner, request, new_page)
    if second:
        result = _revised(request, first.amended_by(second), new_page)
    for revision in _gutted(result):
        page = second.offered.get(revision.title) if second else None
        is_meant = page and page.replaces_page and revision.accepted
        if not is_meant:
            restore_with_referents(revision, unreplaced(request.citations, revision, result.revisions))
    return result


def verify(
    runner: TaskRunner, result: WriteResult, *, may_repair: Callable[[Task[WriteReply]], bool] | None = None
) -> None:
    """Take the passages through the gate. One that fails gets one repair."""
    request, citations = result.request, result.request.citations
    gate = Gate(runner, citations.view)
    gate.check(result.revisions)
    failing = [revision for revision in result.revisions if revision.failed and revision.lands]
    if failing:
        task = repair_task(citations, request.schema, failing, request.excerpts, result.author)
        if may_repair is None or may_repair(task):
            # Without its repair, a failed passage is left out, and the rest of its page lands.
            with suppress(TaskFailedError):
                repair(runner, citations, task, failing, result.author)
            gate.check(failing)
    settle_failures(citations, result.revisions)


def _ask(runner: TaskRunner, request: WriteRequest, new_page: NewPage | None) -> _ParsedReply | None:
    answer = request.ask(runner)
    if answer.is_builtin:
        return None
    titles = [update.revision.title for update in request.updates]
    draft = parse_draft(answer.content.markdown)
    offered, others = pages_by_title(draft, titles)
    if new_page is None and len(titles) == 1 and others and not offered:
        offered[titles[0]] = others.pop(0)
    untitled = draft.untitled.passages if draft.pages or not offered else []
    for page in (*offered.values(), *others):
        page.passages = _without_repeats(page.passages)
    return _ParsedReply(answer.content, answer.by, offered, others, untitled)


def _without_repeats(passages: list[Passage]) -> list[Passage]:
    """The halves of a task that was too long may each give the same page, with the same old passages."""
    distinct: dict[object, Passage] = {}
    parents: list[str] = []
    for passage in passages:
        position = passage.position
        del parents[max(len(position.markers) - 1, 0) :]
        place = (position.headings, position.header, *parents)
        distinct.setdefault((passage.text, passage.mark, tuple(passage.code), place), passage)
        parents.append(passage.text)
    return list(distinct.values())


def _revised(request: WriteRequest, parsed: _ParsedReply, new_page: NewPage | None) -> WriteResult:
    author = Author(parsed.by, request.task.saw, request.schema.allows_background)
    result = WriteResult(request, parsed.reply, author, [update.revision for update in request.updates])
    for revision in result.revisions:
        revision.take(request.citations, parsed.offered.get(revision.title), author)
    for page in parsed.others:
        started = new_page(page, author) if new_page else "it was not offered"
        if isinstance(started, str):
            result.refused.append((page.title, started))
        else:
            started.take(request.citations, page, author)
            result.revisions.append(started)
    if parsed.untitled:
        result.refused.append((parsed.untitled[0].text, "it stands under no title"))
    return result


def _gutted(result: WriteResult) -> list[Revision]:
    """The pages of which the reply drops much."""
    gutted = []
    for update in result.request.updates:
        lost = unreplaced(result.request.citations, update.revision, result.revisions)
        if is_gutted(update.revision, lost) and not update.may_shrink:
            gutted.append(update.revision)
    return gutted
