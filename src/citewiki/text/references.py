"""The keys by which a source is known, and by which links point at one."""

from pathlib import PurePosixPath
from urllib.parse import unquote

import regex

from citewiki.core.records.sources import Source
from citewiki.text.mentions import is_everyday
from citewiki.text.names import name_key

_ADDRESS = regex.compile(r"[a-z][a-z0-9+.-]*://(?:www\.)?([^#]*)", regex.IGNORECASE)
_EXTENSION = regex.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")


def source_keys(source: Source) -> set[str]:
    """Keys that hold a colon are for links alone. The others are also looked for in running text."""
    about = source.metadata
    titles = {name_key(title) for title in (about.title, *about.aliases)}
    keys = {name_key(about.label), *(key for key in titles if not is_everyday(key))}
    keys |= {f"file:{key}" for key in titles}
    if "#" not in source.origin:
        keys |= link_keys(source.origin)
    if about.url:
        keys |= link_keys(about.url)
    return keys - {"", "file:"}


def link_keys(target: str) -> set[str]:
    address = _ADDRESS.match(target)
    path = address[1].rstrip("/") if address else target.partition("#")[0]
    name = PurePosixPath(unquote(path).replace("\\", "/")).name
    stem = name_key(_EXTENSION.sub("", name))
    keys = {f"url:{path.casefold()}"} if address else {f"file:{stem}"}
    if not address and _EXTENSION.search(name):
        keys.add(name_key(name))
    if _is_designation(stem):
        keys.add(stem)
    return keys - {"", "file:"}


def names_a_source(key: str, words: str) -> bool:
    """A short title in lower case is ordinary prose: "lock files" does not name "Lock Files"."""
    return not words[0].islower() or key.count(" ") >= 3 or "." in key or _is_designation(key)


def _is_designation(key: str) -> bool:
    return bool(regex.fullmatch(r"\p{L}+ ?\d+", key))
