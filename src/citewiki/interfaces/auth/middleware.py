"""Who sends a request, and whether it gets through."""

from pathlib import Path
from urllib.parse import parse_qsl

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewiki.core.errors import CitewikiError
from citewiki.core.records.ids import derive_id
from citewiki.interfaces.auth.address import Address
from citewiki.interfaces.auth.rate_limit import Attempts
from citewiki.interfaces.auth.responses import SIGN_IN, RefusedError, onward, refusal, sign_in_page
from citewiki.interfaces.auth.sessions import Sessions
from citewiki.store.access.former_users import MissingUsersError, UserHistory
from citewiki.store.access.roster import Roster, read_roster, roster_file, token_digest
from citewiki.store.vault import Vault

_USER = "citewiki.user"
_READING = ("GET", "HEAD")
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_LARGEST_FORM = 16 << 10


class NoUsersError(CitewikiError):
    code = "no-users"

    def __init__(self, address: Address) -> None:
        super().__init__(
            f"At {address.public_url or address.host} others could reach this wiki, and it has no users yet. "
            "Add one with `citewiki users add NAME --role admin`, or serve on 127.0.0.1."
        )


def user_of(scope: Scope) -> str | None:
    """Who sent a request that the guard let through. None is the owner of a wiki with no users."""
    user: str | None = scope[_USER]
    return user


class AuthMiddleware:
    """It reads the roster for each request, so a change of rights holds from the next one on."""

    def __init__(self, app: ASGIApp, root: Path, address: Address) -> None:
        self._app, self._root, self._address = app, Vault.find(root).root, address
        self._history = UserHistory(Vault(self._root))
        roster = read_roster(self._root)
        if self._history.are_missing(roster):
            raise MissingUsersError(self._root)
        self._has_had_users = bool(roster.users)
        if not (self._has_had_users or address.is_private):
            raise NoUsersError(address)
        self._attempts = Attempts()
        self._accepted: set[str] = set()
        self._sessions = Sessions(f"citewiki-{derive_id(self._root.as_uri())}", secure=address.uses_tls)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            request = Request(scope, receive)
            try:
                answer = await self._route(request)
            except RefusedError as error:
                answer = refusal(request, error)
            await answer(scope, receive, _uncached(send) if self._has_had_users else send)
        else:
            await send({"type": "websocket.close"})

    async def _route(self, request: Request) -> ASGIApp:
        path, reads = request.scope["path"], request.method in _READING
        if path == "/health" and reads:
            return JSONResponse({"ok": True})
        self._check_origin(request, writes=not reads)
        roster = self._roster()
        if path == SIGN_IN and not self._has_had_users:
            return onward("/")
        if path == SIGN_IN and reads:
            return sign_in_page(request.query_params.get("next", ""))
        if path == SIGN_IN and request.method == "POST":
            return await self._sign_in(request, roster)
        if path == "/sign-out" and request.method == "POST":
            self._sessions.end(request, response := onward(SIGN_IN))
            return response
        request.scope[_USER] = self._identify(request, roster)
        return self._app

    def _check_origin(self, request: Request, *, writes: bool) -> None:
        if not self._address.answers_to(request.headers.get("host", "")):
            way_out = "If it should, start it with --public-url."
            raise RefusedError(403, "foreign-host", f"This server does not answer to that name. {way_out}")
        if self._address.is_cross_site(request.headers, writes=writes):
            raise RefusedError(403, "cross-site", "This request comes from another site's page.")

    def _roster(self) -> Roster:
        """Once there were users, neither removing the last nor losing their file opens the server."""
        try:
            roster = read_roster(self._root)
            if not self._has_had_users:  # A pull, or another account, may add users while it runs.
                self._has_had_users = bool(roster.users) or self._history.are_missing(roster)
        except (CitewikiError, OSError) as error:
            name = roster_file(self._root).name
            raise RefusedError(
                503, "damaged-file", f"The server cannot read its users from {name}."
            ) from error
        return roster

    def _identify(self, request: Request, roster: Roster) -> str | None:
        if not self._has_had_users:
            if any(header in request.headers for header in _PROXY_HEADERS):
                raise RefusedError(403, "no-users", "A wiki with no users is not served through a proxy.")
            return None
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._try(token_digest(token), request, roster)
        if (digest := self._sessions.token_of(request)) and (user := roster.holder(digest)):
            return user
        raise RefusedError(401, "unauthorized", "Sign in, or send the header `Authorization: Bearer TOKEN`.")

    def _try(self, digest: str, request: Request, roster: Roster) -> str:
        """A token that has worked is no guess, so a neighbour's wrong ones do not lock its holder out."""
        client = request.client.host if request.client else ""
        if (wait := self._attempts.wait(client)) and digest not in self._accepted:
            message = f"Too many wrong tokens. Try again in {wait} seconds."
            raise RefusedError(429, "too-many-attempts", message, {"Retry-After": str(wait)})
        if (user := roster.holder(digest)) is None:
            self._attempts.fail(client)
            raise RefusedError(401, "unauthorized", "This token is wrong, expired or revoked.")
        self._accepted.add(digest)
        return user

    async def _sign_in(self, request: Request, roster: Roster) -> Response:
        form = await _form(request)
        digest, wanted = token_digest(form.get("token", "")), form.get("next", "")
        try:
            self._try(digest, request, roster)
        except RefusedError as error:
            return sign_in_page(wanted, error)
        self._sessions.begin(digest, response := onward(wanted))
        return response


async def _form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_FORM:
            raise RefusedError(413, "too-large", f"This form is larger than {_LARGEST_FORM >> 10} KB.")
    return dict(parse_qsl(body.decode(errors="replace")))


def _uncached(send: Send) -> Send:
    """What one user may see must not be kept for the next, by a proxy or a shared browser."""

    async def marked(message: Message) -> None:
        if message["type"] == "http.response.start":
            message.setdefault("headers", [])
            MutableHeaders(scope=message)["Cache-Control"] = "no-store"
        await send(message)

    return marked
