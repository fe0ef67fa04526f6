"""Recognising web addresses, files that list them, and the addresses of papers on arXiv."""

import os
from pathlib import Path

import regex

from citewiki.text.decoding import decode_text
from citewiki.text.patterns import lazy_compile

_ADDRESS = lazy_compile(r"(?i)https?://.*")
_LIST_LINE = lazy_compile(r"(?:[-*+] |\d+[.)] )?\s*<?([^\s<>]+)>?(?:\s+#.*)?")
_LIST_EXTENSIONS = ("", ".txt", ".md", ".urls", ".list")
_LARGEST_LIST = 1 << 20
_PAPER_ID = r"(?P<paper>(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?)"
_ARXIV_NAME = lazy_compile(rf"(?i)arxiv:{_PAPER_ID}")
_ARXIV_ADDRESS = lazy_compile(
    rf"(?i)(?P<site>https?://(?:www\.|export\.)?arxiv\.org)/(?:abs|pdf|html)/{_PAPER_ID}(?:\.pdf)?/?(?:\?.*)?"
)


def as_address(text: str) -> str | None:
    """Return the web address that the text stands for, or None if it is not one.

    A fragment is dropped, since it names a place in the page and not another page.
    """
    arxiv_name = _ARXIV_NAME.fullmatch(text)
    if arxiv_name:
        return f"https://arxiv.org/abs/{arxiv_name['paper']}"
    if _ADDRESS.fullmatch(text):
        return text.partition("#")[0]
    return None


def without_login(address: str) -> str:
    """Return the address without a user name and a password."""
    return regex.sub(r"(?<=^\w+://)[^/?]*@", "", address)


def listed_addresses(file: Path) -> list[str]:
    """Return the addresses of a file that holds one on each line, and nothing else but comments."""
    if file.suffix.lower() not in _LIST_EXTENSIONS or not file.is_file() or not os.access(file, os.R_OK):
        return []
    if file.stat().st_size > _LARGEST_LIST:
        return []
    addresses = []
    for line in map(str.strip, decode_text(file.read_bytes()).splitlines()):
        match = _LIST_LINE.fullmatch(line)
        address = as_address(match[1]) if match else None
        if address:
            addresses.append(address)
        elif line and not line.startswith("#"):
            return []
    return addresses


def arxiv_addresses(address: str) -> tuple[str, str] | None:
    """Return the addresses of a paper's PDF and of its abstract page, or None if it is not on arXiv."""
    match = _ARXIV_ADDRESS.fullmatch(address)
    if match is None:
        return None
    site = os.environ.get("CITEWIKI_ARXIV_MIRROR", "").rstrip("/") or match["site"]
    return f"{site}/pdf/{match['paper']}", f"{site}/abs/{match['paper']}"
