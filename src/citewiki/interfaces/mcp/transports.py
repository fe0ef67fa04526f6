"""Serving over standard input and output, or over streamable HTTP behind the guard."""

from collections.abc import Callable

import anyio
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings

from citewiki.interfaces import auth
from citewiki.interfaces.auth.read_log import ReadLogMiddleware
from citewiki.interfaces.mcp.policy import Policy
from citewiki.interfaces.mcp.server import Context, make_server

_PATH = "/mcp"


def serve_stdio(policy: Policy, user: str | None) -> None:
    """The SDK sends whatever else is printed meanwhile to standard error."""

    async def run() -> None:
        server = make_server(policy, lambda context: user)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def serve_http(
    policy: Policy, address: auth.Address, ready: Callable[[str], None], *, log_reads: bool
) -> None:
    """With no sessions, none can pass from one user to another, and none takes memory."""
    app = make_server(policy, _user_of).streamable_http_app(
        streamable_http_path=_PATH,
        json_response=True,
        stateless_http=True,
        # The guard checks the Host and the Origin, also behind a proxy.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    served = ReadLogMiddleware(app, policy.root) if log_reads else app
    auth.serve(served, policy.root, address, lambda url: ready(url + _PATH))


def _user_of(context: Context) -> str | None:
    assert context.request is not None
    return auth.user_of(context.request.scope)
