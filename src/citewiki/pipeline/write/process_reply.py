"""Asking the writer, and turning its reply into revisions. A page that lost too much is sent back once."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from citewiki.grounding.markdown.draft import DraftPage, Passage
from citewiki.grounding.markdown.parse import parse_draft
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.access.audiences import Audience
from citewiki.pipeline.write.input.request import WriteRequest
from citewiki.pipeline.write.reply import WriteReply
from citewiki.pipeline.write.revisions.candidates import Author
from citewiki.pipeline.write.revisions.losses import has_lost_too_much, lost_passages, restore_with_referents
from citewiki.pipeline.write.revisions.revision import Revision
from citewiki.pipeline.write.revisions.titles import pages_by_title
from citewiki.text.names import name_key

_SENT_BACK = (
    "Your last reply dropped much of this page with nothing in its place. Write it again, and keep what "
    "still holds. If the loss is meant, give the page under `# Title [replace]`. "
    "The other pages of that reply were kept, so leave them out."
)

PageStarter = Callable[[DraftPage, Author], Revision | str]
"""It starts a page that was not offered to the writer, or says why that cannot be done."""


@dataclass
class WriteResult:
    """What one `write` task has given."""

    request: WriteRequest
    reply: WriteReply
    author: Author
    revisions: list[Revision] = field(default_factory=list)
    """Those of the offered pages come first, and then those of the new ones."""
    refused: list[tuple[str, str]] = field(default_factory=list)
    """The title of each page that the writer may not write, and the reason."""


@dataclass(frozen=True)
class Drafts:
    """What one round of `write` tasks has given for one audience."""

    audience: Audience
    model: str
    results: list[WriteResult]


@dataclass
class _ParsedReply:
    reply: WriteReply
    model: str
    offered_pages: dict[str, DraftPage]
    """By the title under which each page was offered."""
    other_pages: list[DraftPage]
    untitled_passages: list[Passage]

    def amended_by(self, later: "_ParsedReply") -> "_ParsedReply":
        """A page of the later reply takes the place of this one's, and the rest stays."""
        other_pages = {name_key(page.title): page for page in (*self.other_pages, *later.other_pages)}
        merged = WriteReply.merged(later.reply.model_dump(), self.reply.model_dump())
        return replace(
            later,
            reply=WriteReply.model_validate(merged),
            offered_pages=self.offered_pages | later.offered_pages,
            other_pages=list(other_pages.values()),
        )


def ask_writer(
    runner: TaskRunner, request: WriteRequest, start_page: PageStarter | None = None
) -> WriteResult | None:
    """Return None if `builtin` answered, as it does for a skipped task. The pages then stay stale."""
    first_reply = _ask(runner, request, start_page)
    if first_reply is None:
        return None
    result = _to_result(request, first_reply, start_page)
    shrunk = _shrunk_revisions(result)
    if not shrunk:
        return result

    request.append("sent_back", [{"page": revision.title, "reason": _SENT_BACK} for revision in shrunk])
    second_reply = _ask(runner, request, start_page)
    if second_reply:
        result = _to_result(request, first_reply.amended_by(second_reply), start_page)
    for revision in _shrunk_revisions(result):
        page = second_reply.offered_pages.get(revision.title) if second_reply else None
        is_intended = page and page.replaces_page and revision.accepted
        if not is_intended:
            restore_with_referents(revision, lost_passages(request.citations, revision, result.revisions))
    return result


def _ask(runner: TaskRunner, request: WriteRequest, start_page: PageStarter | None) -> _ParsedReply | None:
    answer = request.ask(runner)
    if answer.is_builtin:
        return None
    titles = [update.revision.title for update in request.updates]
    draft = parse_draft(answer.content.markdown)
    offered_pages, other_pages = pages_by_title(draft, titles)
    # A writer that has one page and may start no other means that page, whatever title it gives.
    if start_page is None and len(titles) == 1 and other_pages and not offered_pages:
        offered_pages[titles[0]] = other_pages.pop(0)
    untitled_passages = draft.untitled.passages if draft.pages or not offered_pages else []
    for page in (*offered_pages.values(), *other_pages):
        page.passages = without_repeated_passages(page.passages)
    return _ParsedReply(answer.content, answer.by, offered_pages, other_pages, untitled_passages)


def without_repeated_passages(passages: list[Passage]) -> list[Passage]:
    """The halves of a task that was too long may each give the same page, with the same old passages."""
    distinct: dict[object, Passage] = {}
    parent_items: list[str] = []
    for passage in passages:
        position = passage.position
        list_depth = max(len(position.markers) - 1, 0)
        del parent_items[list_depth:]
        place = (position.headings, position.header, *parent_items)
        distinct.setdefault((passage.text, passage.mark, tuple(passage.code), place), passage)
        parent_items.append(passage.text)
    return list(distinct.values())


def _to_result(request: WriteRequest, parsed: _ParsedReply, start_page: PageStarter | None) -> WriteResult:
    author = Author(parsed.model, request.task.saw, may_use_background=request.schema.allows_background)
    revisions = [update.revision for update in request.updates]
    for revision in revisions:
        revision.apply_draft(request.citations, parsed.offered_pages.get(revision.title), author)
    refused = []
    for page in parsed.other_pages:
        started = start_page(page, author) if start_page else "it was not offered"
        if isinstance(started, str):
            refused.append((page.title, started))
        else:
            started.apply_draft(request.citations, page, author)
            revisions.append(started)
    if parsed.untitled_passages:
        refused.append((parsed.untitled_passages[0].text, "it stands under no title"))
    return WriteResult(request, parsed.reply, author, revisions=revisions, refused=refused)


def _shrunk_revisions(result: WriteResult) -> list[Revision]:
    """Return the revisions that drop much of their page with nothing in its place."""
    shrunk = []
    for update in result.request.updates:
        lost = lost_passages(result.request.citations, update.revision, result.revisions)
        if has_lost_too_much(update.revision, lost) and not update.may_shrink:
            shrunk.append(update.revision)
    return shrunk
