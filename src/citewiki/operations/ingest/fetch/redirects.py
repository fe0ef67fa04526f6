"""Keeping a public server from redirecting a download to this machine or its network."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import anyio
import httpx2

_NAT64 = ip_network("64:ff9b::/96")
_LOCAL_DOMAINS = (".localhost", ".local", ".internal")
_DEFAULT_PORTS = {"http": 80, "https": 443}


class LocalRedirectError(Exception):
    """A public server has redirected to a local host, which is the error's argument."""


class RedirectCheck:
    """It sends the requests of one download. After a public address, none may go to a local one.

    A name can resolve differently each time, so the connected socket decides, before anything is sent on it.
    Behind a proxy that socket leads to the proxy, and only this machine's look-up of the name is left.
    """

    def __init__(self) -> None:
        self._has_been_public = False

    async def send(self, client: httpx2.AsyncClient, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        host = url.raw_host.decode("ascii")
        if self._has_been_public and await _resolves_locally(host):
            raise LocalRedirectError(url.host)
        is_direct = False

        async def trace(event: str, details: dict[str, Any]) -> None:
            nonlocal is_direct
            if event.endswith(".connect_tcp.started"):
                port = url.port or _DEFAULT_PORTS[url.scheme]
                is_direct = details["host"] == host and details["port"] == port
                if not (is_direct or self._has_been_public):
                    self._has_been_public = not await _resolves_locally(host)
            elif event.endswith(".connect_tcp.complete") and is_direct:
                stream = details["return_value"]
                if not is_local_address(stream.get_extra_info("server_addr")[0]):
                    self._has_been_public = True
                elif self._has_been_public:
                    await stream.aclose()
                    raise LocalRedirectError(url.host)

        request.extensions = {**request.extensions, "trace": trace}
        return await client.send(request, stream=True)


def is_local_address(text: str) -> bool:
    """Tell whether an IP address is outside the public internet. An IPv6 address may carry an IPv4 one."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address.is_site_local:
            return True
        if address in _NAT64:
            return not IPv4Address(address.packed[-4:]).is_global
        address = address.ipv4_mapped or address.sixtofour or address
    return not address.is_global


async def _resolves_locally(host: str) -> bool:
    """A name that only a proxy can resolve is judged by its spelling."""
    try:
        records = await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except socket.gaierror:
        name = host.removesuffix(".")
        return "." not in name or name.endswith(_LOCAL_DOMAINS)
    return any(is_local_address(record[4][0]) for record in records)
