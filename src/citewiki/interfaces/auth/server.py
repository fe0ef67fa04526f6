"""Runs an ASGI app behind the authentication middleware."""

import os
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from citewiki.interfaces.auth.address import Address, BadAddressError
from citewiki.interfaces.auth.middleware import AuthMiddleware


def serve(app: ASGIApp, root: Path, address: Address, on_ready: Callable[[str], object]) -> None:
    """Serve until interrupted. `on_ready` is called with the server's URL once it accepts connections."""
    config = uvicorn.Config(
        AuthMiddleware(app, root, address),
        log_level="warning",
        server_header=False,
        proxy_headers=address.public_url is not None,
        ws="none",
        timeout_graceful_shutdown=5,
    )
    with _listen(address) as listener:
        on_ready(_server_url(address, port=listener.getsockname()[1]))
        uvicorn.Server(config).run([listener])


def _server_url(address: Address, *, port: int) -> str:
    if address.public_url:
        return address.public_url.rstrip("/")
    host = f"[{address.host}]" if _is_ipv6(address.host) else address.host
    return f"http://{host}:{port}"


def _listen(address: Address) -> socket.socket:
    family = socket.AF_INET6 if _is_ipv6(address.host) else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except (OSError, OverflowError) as error:
        cause = str(error)
        if isinstance(error, OSError) and error.errno:
            cause = os.strerror(error.errno)
        raise BadAddressError(
            f"Cannot listen on {address.host}, port {address.port}: {cause}. Choose another --host or --port."
        ) from error
    # Without this option, a response's body waits until the client has acknowledged its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_ipv6(host: str) -> bool:
    return ":" in host
