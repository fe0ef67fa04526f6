"""Every failure as a helpful page, or for the API in the command contract's shape."""

from contextlib import suppress
from dataclasses import asdict

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.exceptions import HTTPException

from citewiki.core.errors import CitewikiError
from citewiki.core.records.proposals import REVIEW
from citewiki.core.roles import AwaitsApprovalError
from citewiki.interfaces.web.request_context import Failure, Problem, RequestContext
from citewiki.interfaces.web.security_middleware import HEADERS
from citewiki.operations.html.environment import render
from citewiki.operations.html.files import NotHereError

_STATUSES = {
    "forbidden": 403,
    "not-found": 404,
    "overtaken": 409,
    "too-large": 413,
    "busy": 429,
    "damaged-file": 500,
    "index-failed": 500,
}
_BY_STATUS = {
    404: Problem("not-found", "There is nothing at this address."),
    405: Problem(
        "usage", "This address does not take that kind of request. Go back, and use the page's own buttons."
    ),
}
_TITLES = {
    403: "That is not allowed",
    404: "Not found",
    413: "That is too large",
    500: "Something went wrong",
}


def handle_errors(app: FastAPI) -> None:
    for kind in (CitewikiError, OSError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _respond)


def _respond(request: Request, error: Exception) -> Response:
    if isinstance(error, AwaitsApprovalError):
        return _held(request, error.proposal)
    status, problem = _explained(error)
    if request.url.path.startswith("/api/"):
        response: Response = JSONResponse(asdict(Failure(problem)), status)
    else:
        query = error.name if isinstance(error, NotHereError) else ""
        title = _TITLES.get(status, "That did not work")
        response = _page(RequestContext(request), status, title=title, message=problem.message, query=query)
    response.headers.update(HEADERS | dict(getattr(error, "headers", None) or {}))
    return response


def _held(request: Request, proposal: str) -> Response:
    """It is no failure."""
    if request.url.path.startswith("/api/"):
        return JSONResponse({"pending": REVIEW, "proposals": [proposal]}, 202, HEADERS)
    return RedirectResponse(f"/review/{proposal}?done=proposed", 303, HEADERS)


def _explained(error: Exception) -> tuple[int, Problem]:
    match error:
        case CitewikiError():
            return _STATUSES.get(error.code, 400), Problem(error.code, str(error))
        case HTTPException(status_code=status):
            return status, _BY_STATUS.get(
                status, Problem("too-large" if status == 413 else "usage", error.detail)
            )
        case RequestValidationError():
            flaws = (
                f"{'.'.join(map(str, flaw['loc'][1:])) or 'body'}: {flaw['msg']}" for flaw in error.errors()
            )
            return 422, Problem("usage", f"{'. '.join(flaws)}.")
        case OSError():
            return 500, Problem(
                "system", f"{error.strerror}. The vault is whole. Mend the cause and try again."
            )
    return 500, Problem(
        "internal", "citewiki has a bug. The vault is whole, and the server's terminal has the details."
    )


def _page(visit: RequestContext, status: int, **values: object) -> Response:
    """The failure may be that the vault cannot be opened."""
    with suppress(CitewikiError, OSError):
        return visit.render("error.html", status, **values)
    frame = {"served": True, "root": "/", "name": "citewiki", "user": None, "menu": [], "status": status}
    return HTMLResponse(render("error.html", visit.addresses, **frame, **values), status)
