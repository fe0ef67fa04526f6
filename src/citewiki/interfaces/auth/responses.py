"""What the guard itself answers."""

import html
import re
from importlib.resources import files
from string import Template
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

SIGN_IN = "/sign-in"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"


class RefusedError(Exception):
    def __init__(self, status: int, code: str, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.code = status, code
        self.headers = {"WWW-Authenticate": "Bearer"} if status == 401 else headers or {}


def refusal(request: Request, error: RefusedError) -> Response:
    if error.status == 401 and request.method == "GET" and _is_browser(request):
        query = request.scope["query_string"].decode("latin-1")
        wanted = quote(request.scope["path"]) + (query and f"?{query}")
        return RedirectResponse(f"{SIGN_IN}?{urlencode({'next': wanted})}", 303)
    if _is_browser(request):
        return sign_in_page("", error) if error.status == 401 else _page("That is not allowed", "", error)
    return JSONResponse({"error": {"code": error.code, "message": str(error)}}, error.status, error.headers)


def sign_in_page(wanted: str, error: RefusedError | None = None) -> Response:
    return _page("Sign in", _filled("sign_in.html", next=html.escape(_own_path(wanted))), error)


def _filled(template: str, **values: str) -> str:
    return Template(files(__package__).joinpath(template).read_text("utf-8")).substitute(values)


def _page(title: str, form: str, error: RefusedError | None) -> Response:
    return HTMLResponse(
        _filled("frame.html", title=title, problem=html.escape(str(error or "")), form=form),
        error.status if error else 200,
        {"Content-Security-Policy": _POLICY} | (error.headers if error else {}),
    )


def onward(wanted: str) -> Response:
    return RedirectResponse(_own_path(wanted), 303)


def _own_path(wanted: str) -> str:
    """Browsers read `//host` and `/\\host` as another site, and drop tabs and line ends first."""
    return wanted if re.fullmatch(r"/(?!/)[^\\\x00-\x20]*", wanted) else "/"


def _is_browser(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "") and "authorization" not in request.headers
