"""Recognising web addresses, lists of them, and those of arXiv's papers."""

import os
from pathlib import Path

import regex

from citewiki.text.decoding import decode_text

_ADDRESS = regex.compile(r"(?i)https?://.*")
_LISTED = regex.compile(r"(?:[-*+] |\d+[.)] )?\s*<?([^\s<>]+)>?(?:\s+#.*)?")
_LIST_EXTENSIONS = ("", ".txt", ".md", ".urls", ".list")
_LARGEST_LIST = 1 << 20
_PAPER = r"(?P<paper>(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?)"
_ARXIV_NAME = regex.compile(rf"(?i)arxiv:{_PAPER}")
_ARXIV = regex.compile(
    rf"(?i)(?P<site>https?://(?:www\.|export\.)?arxiv\.org)/(?:abs|pdf|html)/{_PAPER}(?:\.pdf)?/?(?:\?.*)?"
)


def as_address(text: str) -> str | None:
    """Without its fragment, which names a place in the page and not another page."""
    if named := _ARXIV_NAME.fullmatch(text):
        return f"https://arxiv.org/abs/{named['paper']}"
    return text.partition("#")[0] if _ADDRESS.fullmatch(text) else None


def without_login(address: str) -> str:
    return regex.sub(r"(?<=^\w+://)[^/?]*@", "", address)


def listed_addresses(file: Path) -> list[str]:
    """The addresses of a file that holds one on each line and nothing else but comments."""
    if file.suffix.lower() not in _LIST_EXTENSIONS or not file.is_file() or not os.access(file, os.R_OK):
        return []
    if file.stat().st_size > _LARGEST_LIST:
        return []
    addresses = []
    for line in map(str.strip, decode_text(file.read_bytes()).splitlines()):
        if (listed := _LISTED.fullmatch(line)) and (address := as_address(listed[1])):
            addresses.append(address)
        elif line and not line.startswith("#"):
            return []
    return addresses


def arxiv_addresses(address: str) -> tuple[str, str] | None:
    """Where a paper's PDF and the page that describes it are."""
    found = _ARXIV.fullmatch(address)
    if found is None:
        return None
    site = os.environ.get("CITEWIKI_ARXIV_MIRROR", "").rstrip("/") or found["site"]
    return f"{site}/pdf/{found['paper']}", f"{site}/abs/{found['paper']}"
