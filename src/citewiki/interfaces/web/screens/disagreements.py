"""Disagreements side by side, and deciding them."""

from collections import Counter
from typing import Annotated, Literal

from fastapi import Form, Query
from fastapi.responses import HTMLResponse, RedirectResponse

from citewiki.core.errors import CitewikiError
from citewiki.interfaces.web.request_context import CurrentRequest, screen_router

router = screen_router()
_AT_ONCE = 25
Shelf = Literal["unsettled", "decided", "dismissed"]
_SHELVES: dict[str, Shelf] = {"open": "unsettled", "possible": "unsettled", "dismissed": "dismissed"}


class UndecidedError(CitewikiError):
    code = "usage"

    def __init__(self) -> None:
        super().__init__("Nothing was settled. Go back, and choose the answer that holds or give a reason.")


@router.get("/disagreements")
def disagreements(
    visit: CurrentRequest,
    show: Shelf = "unsettled",
    skip: Annotated[int, Query(ge=0)] = 0,
    done: Literal["settled", "dismissed"] | None = None,
) -> HTMLResponse:
    found = sorted(visit.wiki.conflicts(), key=lambda own: own.state == "possible")
    shelves = [_SHELVES.get(own.state, "decided") for own in found]
    shown = [own for own, shelf in zip(found, shelves, strict=True) if shelf == show]
    return visit.render(
        "disagreements.html",
        title="Disagreements",
        conflicts=shown[skip : skip + _AT_ONCE],
        counts=Counter(shelves),
        show=show,
        skip=skip,
        done=done,
        step=_AT_ONCE,
    )


@router.post("/disagreements/{conflict}/settle")
def settle(
    visit: CurrentRequest,
    conflict: str,
    keep: Annotated[str | None, Form()] = None,
    note: Annotated[str, Form()] = "",
) -> RedirectResponse:
    if not (keep or note.strip()):
        raise UndecidedError
    visit.wiki.settle(conflict, keep=keep, note=note)
    return visit.go("/disagreements?done=settled")


@router.post("/disagreements/{conflict}/dismiss")
def dismiss(visit: CurrentRequest, conflict: str, note: Annotated[str, Form()] = "") -> RedirectResponse:
    visit.wiki.dismiss(conflict, note=note)
    return visit.go("/disagreements?done=dismissed")
