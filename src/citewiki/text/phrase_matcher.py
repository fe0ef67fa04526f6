"""Finding words again, however Markdown, JSON, a link or a file name has spelled them."""

import html
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

import regex

from citewiki.text.names import UNSPACED
from citewiki.text.wikilinks import WIKILINK

Phrase = tuple[str, ...]
RUN = 6
"""So many words in a row are taken for a piece of a text, and no coincidence."""
_SHORTEST_SENTENCE = 3
_WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", regex.VERSION1)
_ASCII_WORD = re.compile(r"[a-z0-9]+")


@dataclass(frozen=True)
class PhraseMatcher:
    phrases: frozenset[Phrase] = frozenset()
    links: frozenset[str] = frozenset()
    """Targets of wikilinks: a page, or a page and one of its headings."""

    def __or__(self, other: "PhraseMatcher") -> "PhraseMatcher":
        return PhraseMatcher(self.phrases | other.phrases, self.links | other.links)

    def are_in(self, *texts: str) -> bool:
        return any(next(self.found_in(text), None) for text in texts)

    def found_in(self, text: str) -> Iterator[Phrase]:
        for link in WIKILINK.finditer(text):
            yield from map(words, self.links.intersection(link.group("target", "address")))
        said = words(_unlinked(text))
        for length in self._lengths:
            yield from sorted(self.phrases.intersection(_runs(said, length)))

    @cached_property
    def _lengths(self) -> list[int]:
        return sorted(set(map(len, self.phrases)) - {0}, reverse=True)


def words(text: str) -> Phrase:
    text = unicodedata.normalize("NFKC", html.unescape(unquote(text))).casefold()
    return tuple((_ASCII_WORD if text.isascii() else _WORD).findall(text))


def as_read(text: str) -> str:
    """Without the escapes of HTML and of addresses, and with the targets of its links at the end."""
    return html.unescape(unquote(_unlinked(text)))


def name_phrases(names: Iterable[str]) -> set[Phrase]:
    return {run for said in map(words, names) if said for run in _runs(said, min(len(said), RUN))}


def sentence_phrases(sentences: Iterable[str]) -> set[Phrase]:
    return {phrase for phrase in name_phrases(sentences) if len(phrase) >= _SHORTEST_SENTENCE}


def readable(path: str, data: bytes) -> str:
    """A file's words. Of JSON, those are its values. Without NULs, Latin letters in UTF-16 show too."""
    if path.endswith(".json"):
        with suppress(ValueError):
            return "\n".join(strings_in(json.loads(data)))
    return data.replace(b"\0", b"").decode(errors="replace")


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def _unlinked(text: str) -> str:
    return "\n".join(
        [
            WIKILINK.sub(lambda link: link["label"] or "", text),
            *(link["target"] for link in WIKILINK.finditer(text)),
        ]
    )


def _runs(said: Phrase, length: int) -> Iterator[Phrase]:
    return zip(*(said[start:] for start in range(length)), strict=False)
