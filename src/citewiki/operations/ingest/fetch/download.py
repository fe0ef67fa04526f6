"""Fetching one address, within limits on time, size and redirects."""

import mimetypes
from dataclasses import dataclass
from email.message import Message
from pathlib import PurePosixPath

import anyio.from_thread
import httpx2

from citewiki import convert
from citewiki.core.errors import CitewikiError
from citewiki.operations.ingest.fetch.redirects import LocalRedirectError, RedirectCheck
from citewiki.operations.ingest.find.addresses import without_login
from citewiki.store.access.roster import host_entry, read_roster
from citewiki.store.vault import Vault

LARGEST_DOWNLOAD = 100 << 20
MOST_REDIRECTS = 10
_LONGEST_SILENCE = 20
_SAVE_IT = "Save it from a browser, and ingest the file."
_VAGUE_TYPES = ("text/plain", "application/octet-stream", "application/zip")
_EXTENSIONS = {
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "application/epub+zip": ".epub",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
}


class FetchError(CitewikiError):
    code = "fetch-failed"

    def __init__(self, address: str, cause: str, way_out: str = _SAVE_IT) -> None:
        super().__init__(f"Cannot fetch {without_login(address)}: {cause}. {way_out}")


@dataclass(frozen=True)
class Fetched:
    address: str
    """Where the redirects ended."""
    name: str
    """A file name whose extension tells the format."""
    data: bytes
    charset: str | None


def fetch(address: str, seconds: float, vault: Vault) -> Fetched:
    hosts = read_roster(vault.root).hosts if vault.actor else None
    # A deadline for the whole exchange needs an event loop, and the caller's thread may be running one.
    with anyio.from_thread.start_blocking_portal() as portal:
        try:
            return portal.call(_follow, address, seconds, hosts)
        except (TimeoutError, httpx2.TimeoutException) as error:
            limit = seconds if isinstance(error, TimeoutError) else _LONGEST_SILENCE
            way_out = "Try again later, or raise --fetch-timeout." if limit == seconds else "Try again later."
            raise FetchError(address, f"it timed out after {limit:g} seconds", way_out) from error
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, OverflowError, ExceptionGroup) as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise FetchError(address, cause, "Check the address and the network.") from error


async def _follow(address: str, seconds: float, hosts: list[str] | None) -> Fetched:
    """`hosts` are the only ones that may be contacted. The folder's owner has no such list."""
    # Each request gets a connection of its own, so that none escapes the check.
    limits = httpx2.Limits(max_keepalive_connections=0)
    headers = {"User-Agent": "citewiki"}
    with anyio.fail_after(seconds):
        async with httpx2.AsyncClient(timeout=_LONGEST_SILENCE, headers=headers, limits=limits) as client:
            request = client.build_request("GET", address)
            check = RedirectCheck()
            for _ in range(MOST_REDIRECTS + 1):
                if hosts is not None and (host := host_entry(str(request.url))) not in hosts:
                    way_out = f"An admin can allow it with `citewiki hosts allow {host}`."
                    raise FetchError(address, f"it leads to {host}, which is no allowed host", way_out)
                try:
                    response = await check.send(client, request)
                except LocalRedirectError as error:
                    raise FetchError(address, f"it redirects to the local address {error}") from error
                if response.next_request is None:
                    return await _download(address, response)
                await response.aclose()
                request = response.next_request
    raise FetchError(address, f"it redirects more than the limit of {MOST_REDIRECTS} times")


async def _download(address: str, response: httpx2.Response) -> Fetched:
    if not response.is_success:
        cause = f"the server answered {response.status_code} {response.reason_phrase}".strip()
        raise FetchError(address, cause, "Check the address." if response.status_code == 404 else _SAVE_IT)
    too_large = FetchError(address, f"it is larger than the limit of {LARGEST_DOWNLOAD >> 20} MB")
    if int(response.headers.get("content-length", 0)) > LARGEST_DOWNLOAD:
        raise too_large
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > LARGEST_DOWNLOAD:
            raise too_large
    name = _file_name(response, is_pdf=data.startswith(b"%PDF-"))
    return Fetched(without_login(str(response.url)), name, bytes(data), response.charset_encoding)


def _file_name(response: httpx2.Response, *, is_pdf: bool) -> str:
    headers = Message()
    for header in ("content-type", "content-disposition"):
        headers[header] = response.headers.get(header, "")
    name = PurePosixPath(headers.get_filename() or response.url.path).name or response.url.host
    kind = "application/pdf" if is_pdf else headers.get_content_type()
    if "content-type" not in response.headers and not is_pdf and not convert.is_known(name):
        kind = "text/html"
    stated = _EXTENSIONS.get(kind) or mimetypes.guess_extension(kind) or ""
    if convert.is_known(name) and (kind in _VAGUE_TYPES or not convert.is_known(f"a{stated}")):
        return name
    return f"{name[: -len(stated)] if stated and name.lower().endswith(stated) else name}{stated}"
