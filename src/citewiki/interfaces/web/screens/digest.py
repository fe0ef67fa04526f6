"""The home page, which is the digest, and the history of changes."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import Body, Form, Query
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel

from citewiki.interfaces.web.request_context import CurrentRequest, api_router, screen_router
from citewiki.operations.digest.reader import Interest
from citewiki.operations.digest.results import LABELS, Changes, Digest, Item, PageName
from citewiki.operations.digest.times import local
from citewiki.operations.html.addresses import heading_anchor
from citewiki.store.queries.lookup import find_page

router, api = screen_router(), api_router()
_MINUTES = (2, 5, 10, 20)
_MOST_MINUTES, _MOST_CHANGES = 120, 2000

Minutes = Annotated[int, Query(ge=1, le=_MOST_MINUTES)]
Limit = Annotated[int, Query(ge=1, le=_MOST_CHANGES)]


# A misspelt key would otherwise mark everything as read.
class ReadMarks(BaseModel, extra="forbid"):
    read: list[str] | None = None


@router.get("/")
def home(visit: CurrentRequest, since: str = "", minutes: Minutes = 5) -> HTMLResponse:
    found = visit.wiki.digest(since, minutes=minutes)
    return visit.render(
        "digest.html",
        title="Digest",
        digest=found,
        since=local(found.since) if found.since else "",
        minutes=minutes,
        choices=sorted({*_MINUTES, minutes}),
        state=_state(since, minutes),
        is_empty=not (found.items or visit.wiki.changes(limit=1).changes),
        **_TELLING,
    )


@router.post("/digest")
def steer(
    visit: CurrentRequest,
    since: str = "",
    minutes: Minutes = 5,
    read: Annotated[str, Form()] = "",
    catch_up: Annotated[bool, Form()] = False,
    page: Annotated[str, Form()] = "",
    interest: Annotated[Interest, Form()] = "follow",
    at: Annotated[int, Form()] = 0,
) -> RedirectResponse:
    """`at` is the item to come back to."""
    if page:
        visit.wiki.follow(page, interest)
    if read or catch_up:
        visit.wiki.mark_read(None if catch_up else read.split())
    return visit.go(f"/?{_state(since, minutes)}" + f"#item-{at}" * (at > 1))


@router.get("/changes")
def history(visit: CurrentRequest, page: str = "", limit: Limit = 50) -> HTMLResponse:
    with visit.reading() as view:
        found = find_page(visit.vault, view, page) if page else None
    listed = visit.wiki.changes(page=found.path if found else None, limit=limit)
    further = urlencode({"page": page, "limit": min(4 * limit, _MOST_CHANGES)})
    return visit.render(
        "history.html",
        title=f"History of {found.title}" if found else "All changes",
        page=found,
        changes=listed,
        further=further if limit < _MOST_CHANGES else "",
        **_TELLING,
    )


@api.get("/digest")
def digest(visit: CurrentRequest, since: str = "", minutes: Minutes = 5) -> Digest:
    """What is most worth reading in that time. It marks nothing as read."""
    return visit.wiki.digest(since, minutes=minutes)


@api.post("/digest/read", status_code=204)
def mark_read(visit: CurrentRequest, marks: Annotated[ReadMarks, Body(default_factory=ReadMarks)]) -> None:
    """Mark items and originals as read, by id. With none named, all changes so far."""
    visit.wiki.mark_read(marks.read)


@api.post("/digest/follow")
def follow(
    visit: CurrentRequest, page: Annotated[str, Body()], interest: Annotated[Interest, Body()] = "follow"
) -> PageName:
    """Follow or mute a page, or make it normal again."""
    return visit.wiki.follow(page, interest)


@api.get("/changes")
def changes(visit: CurrentRequest, since: str = "", page: str | None = None, limit: Limit = 50) -> Changes:
    """What changed and still stands, newest first."""
    return visit.wiki.changes(since, page=page, limit=limit)


def _state(since: str, minutes: int) -> str:
    return urlencode({"minutes": minutes} | ({"since": since} if since else {}))


def _passage(item: Item) -> str:
    """A browser can open a page at a statement, where Obsidian needs a heading."""
    path, _, heading = (item.link or "").partition("#")
    if item.statements:
        return f"{path}#s-{item.statements[0]}"
    return f"{path}#{heading_anchor(heading)}" if heading else path


_TELLING = {"labels": LABELS, "passage": _passage, "local": local}
