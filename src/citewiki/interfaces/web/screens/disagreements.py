"""Serves the page that shows conflicts side by side, and its forms to settle or dismiss them."""

from collections import Counter
from typing import Annotated, Literal

from fastapi import Form, Query
from fastapi.responses import HTMLResponse, RedirectResponse

from citewiki.core.errors import CitewikiError
from citewiki.interfaces.web.request_context import CurrentRequest, screen_router

router = screen_router()
_PAGE_SIZE = 25
Tab = Literal["unsettled", "decided", "dismissed"]
_TABS_BY_STATE: dict[str, Tab] = {"open": "unsettled", "possible": "unsettled", "dismissed": "dismissed"}


class UndecidedError(CitewikiError):
    """The form to settle a conflict has neither an answer nor a reason."""

    code = "usage"

    def __init__(self) -> None:
        super().__init__("Nothing was settled. Go back, and choose the answer that holds or give a reason.")


@router.get("/disagreements")
def disagreements_screen(
    request: CurrentRequest,
    show: Tab = "unsettled",
    skip: Annotated[int, Query(ge=0)] = 0,
    done: Literal["settled", "dismissed"] | None = None,
) -> HTMLResponse:
    # Conflicts that no judge has confirmed come last.
    conflicts = sorted(request.wiki.conflicts(), key=lambda conflict: conflict.state == "possible")
    tab_counts: Counter[Tab] = Counter()
    shown_conflicts = []
    for conflict in conflicts:
        tab = _TABS_BY_STATE.get(conflict.state, "decided")
        tab_counts[tab] += 1
        if tab == show:
            shown_conflicts.append(conflict)
    return request.render(
        "disagreements.html",
        title="Disagreements",
        conflicts=shown_conflicts[skip : skip + _PAGE_SIZE],
        tab_counts=tab_counts,
        current_tab=show,
        skip=skip,
        done=done,
        page_size=_PAGE_SIZE,
    )


@router.post("/disagreements/{conflict}/settle")
def settle(
    request: CurrentRequest,
    conflict: str,
    keep: Annotated[str | None, Form()] = None,
    note: Annotated[str, Form()] = "",
) -> RedirectResponse:
    if not (keep or note.strip()):
        raise UndecidedError
    request.wiki.settle(conflict, keep=keep, note=note)
    return request.redirect("/disagreements?done=settled")


@router.post("/disagreements/{conflict}/dismiss")
def dismiss(request: CurrentRequest, conflict: str, note: Annotated[str, Form()] = "") -> RedirectResponse:
    request.wiki.dismiss(conflict, note=note)
    return request.redirect("/disagreements?done=dismissed")
