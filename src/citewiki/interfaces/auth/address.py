"""Where a server is reached, and so which requests are meant for it."""

import ipaddress
import socket
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from citewiki.core.errors import CitewikiError

_DEFAULT_PORTS = {"http": 80, "https": 443}


class BadAddressError(CitewikiError):
    code = "bad-address"


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"
    port: int = 8000
    public_url: str | None = None
    """What users type, where a proxy or a name stands before the server."""

    def __post_init__(self) -> None:
        if self.public_url is not None and _origin(self.public_url) is None:
            raise BadAddressError(
                f"'{self.public_url}' cannot be the public address. "
                "Give a scheme and a host with no path, such as https://wiki.example.org."
            )

    @property
    def is_private(self) -> bool:
        """Whether only this machine is meant to reach it."""
        return _is_loopback(self.host) and self.public_url is None

    @property
    def uses_tls(self) -> bool:
        return self._public is not None and self._public[0] == "https"

    def answers_to(self, host_header: str) -> bool:
        """A stranger's page can point its own name at this server. It cannot do so with a number."""
        if (origin := _origin(f"http://{host_header}")) is None:
            return False
        name = origin[1]
        if _is_loopback(name) or (self._public and name == self._public[1]):
            return True
        own_names = (self.host.lower(), socket.gethostname().lower())
        return not _is_loopback(self.host) and (_number(name) is not None or name in own_names)

    def is_cross_site(self, headers: Headers, *, writes: bool) -> bool:
        """Browsers say where a request comes from, and other clients cannot be sent by a stranger's page."""
        site = headers.get("sec-fetch-site")
        if site in ("same-origin", "none"):
            return False
        if "origin" not in headers:
            return writes and site is not None
        origin = _origin(headers["origin"])
        return origin is None or origin not in (self._public, _origin(f"http://{headers['host']}"))

    @cached_property
    def _public(self) -> tuple[str, str, int] | None:
        return _origin(self.public_url or "")


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        name = (parts.hostname or "").encode("idna").decode().removesuffix(".")
        port = parts.port or _DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        return None
    is_bare = not (parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc)
    return (
        (parts.scheme, name, port) if is_bare and name and port and parts.scheme in _DEFAULT_PORTS else None
    )


def _number(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    number = _number(host)
    return number.is_loopback if number else host.lower() == "localhost"
