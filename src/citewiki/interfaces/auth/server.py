"""Running an app behind the guard."""

import os
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from citewiki.interfaces.auth.address import Address, BadAddressError
from citewiki.interfaces.auth.middleware import AuthMiddleware


def serve(app: ASGIApp, root: Path, address: Address, ready: Callable[[str], object]) -> None:
    """`ready` gets the server's address once it takes connections."""
    config = uvicorn.Config(
        AuthMiddleware(app, root, address),
        log_level="warning",
        server_header=False,
        proxy_headers=address.public_url is not None,
        ws="none",
        timeout_graceful_shutdown=5,
    )
    with _bind(address) as listener:
        host = f"[{address.host}]" if ":" in address.host else address.host
        ready((address.public_url or f"http://{host}:{listener.getsockname()[1]}").rstrip("/"))
        uvicorn.Server(config).run([listener])


def _bind(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise BadAddressError(
            f"Cannot listen on {address.host}, port {address.port}: {cause}. Choose another --host or --port."
        ) from error
    # Without this a reply's body waits for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
