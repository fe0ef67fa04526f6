"""From a writer's reply to checked revisions: parse, send back what lost too much, check, repair, check."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from citewiki.compile.desk import Desk, TaskFailedError
from citewiki.grounding.markdown.draft import DraftPage
from citewiki.grounding.markdown.parse import parse_draft
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.write.candidates import Author, Candidate, cited_sentences
from citewiki.pipeline.write.gate import Gate
from citewiki.pipeline.write.repair import repair, repair_task
from citewiki.pipeline.write.request import WriteRequest
from citewiki.pipeline.write.revision import Revision
from citewiki.pipeline.write.task import WriteReply
from citewiki.pipeline.write.titles import pages_by_title
from citewiki.pipeline.write.updates import word_count
from citewiki.records.tasks import Task

_MUCH_OF_A_PAGE = 0.4
_SEVERAL_PASSAGES = 2
_SHRUNK = 0.7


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


def write(desk: Desk, request: WriteRequest, new_page: NewPage | None = None) -> WriteResult | None:
    """None where `builtin` answered, as for a task that was skipped. The pages then stay stale."""
    result = _first_draft(desk, request, new_page)
    if result is None:
        return None
    if gutted := _gutted(result):
        reason = "Your last reply dropped much of this page with nothing in its place. Keep what still holds."
        request.append("sent_back", [{"page": revision.title, "reason": reason} for revision, _ in gutted])
        result = _first_draft(desk, request, new_page) or result
        for revision, lost in _gutted(result):
            revision.restore(lost)
    return result


def verify(
    desk: Desk, result: WriteResult, *, may_repair: Callable[[Task[WriteReply]], bool] | None = None
) -> None:
    """Take the passages through the gate. One that fails gets one repair."""
    request, citations = result.request, result.request.citations
    gate = Gate(desk, citations.view)
    gate.check(result.revisions)
    failing = [
        revision
        for revision in result.revisions
        if revision.failed and not (revision.is_skipped or revision.failure)
    ]
    if failing:
        task = repair_task(citations, request.schema, failing, request.excerpts, result.author)
        if may_repair is None or may_repair(task):
            # Without its repair, a failed passage is left out, and the rest of its page lands.
            with suppress(TaskFailedError):
                repair(desk, citations, task, failing, result.author)
            gate.check(failing)
    for revision in result.revisions:
        revision.settle_failures(citations)


def unreplaced(citations: Citations, revision: Revision, revisions: list[Revision]) -> list[Candidate]:
    """The old passages that have gone, and whose evidence no new passage on any of these pages cites."""
    cited: set[tuple[str, int]] = set()
    for other in revisions:
        for candidate in other.accepted:
            if not candidate.is_old:
                cited |= cited_sentences(citations, candidate)
    return [
        candidate
        for candidate in revision.dropped()
        if cited.isdisjoint(cited_sentences(citations, candidate))
    ]


def _first_draft(desk: Desk, request: WriteRequest, new_page: NewPage | None) -> WriteResult | None:
    answer = request.ask(desk)
    if answer.is_builtin:
        return None
    author = Author(answer.by, request.task.saw, request.schema.allows_background)
    result = WriteResult(request, answer.content, author, [update.revision for update in request.updates])
    draft = parse_draft(answer.content.markdown)
    written, others = pages_by_title(draft, [revision.title for revision in result.revisions])
    if new_page is None and len(result.revisions) == 1 and others and not written:
        written[result.revisions[0].title] = others.pop(0)
    for revision in result.revisions:
        revision.take(request.citations, written.get(revision.title), author)
    for page in others:
        started = new_page(page, author) if new_page else "it was not offered"
        if isinstance(started, str):
            result.refused.append((page.title, started))
        else:
            started.take(request.citations, page, author)
            result.revisions.append(started)
    if draft.untitled.passages and (draft.pages or not written):
        result.refused.append((draft.untitled.passages[0].text, "it stands under no title"))
    return result


def _gutted(result: WriteResult) -> list[tuple[Revision, list[Candidate]]]:
    """The pages of which the reply drops much, each with the passages that nothing replaces."""
    gutted = []
    for update in result.request.updates:
        revision = update.revision
        lost = unreplaced(result.request.citations, revision, result.revisions)
        before = word_count(revision.shown)
        has_lost_much = word_count(item.statement for item in lost) > _MUCH_OF_A_PAGE * before
        has_shrunk = word_count(item.statement for item in revision.accepted) < _SHRUNK * before
        if len(lost) >= _SEVERAL_PASSAGES and has_lost_much and has_shrunk and not update.may_shrink:
            gutted.append((revision, lost))
    return gutted
