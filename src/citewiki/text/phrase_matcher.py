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
from citewiki.text.patterns import lazy_compile
from citewiki.text.wikilinks import WIKILINK

Phrase = tuple[str, ...]
RUN = 6
"""So many words in a row are taken for a piece of a text, and no coincidence."""
_SHORTEST_SENTENCE = 3
_WORD = lazy_compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", regex.VERSION1)
_ASCII_WORD = re.compile(r"[a-z0-9]+")


@dataclass(frozen=True)
class PhraseMatcher:
    """Phrases and link targets to look for."""

    phrases: frozenset[Phrase] = frozenset()
    links: frozenset[str] = frozenset()
    """Targets of wikilinks: a page, or a page and one of its headings."""

    def __or__(self, other: "PhraseMatcher") -> "PhraseMatcher":
        return PhraseMatcher(self.phrases | other.phrases, self.links | other.links)

    def are_in(self, *texts: str) -> bool:
        return any(next(self.found_in(text), None) for text in texts)

    def found_in(self, text: str) -> Iterator[Phrase]:
        """Yield the link targets that the text holds, and then its phrases, the longest first."""
        for link in WIKILINK.finditer(text):
            yield from map(words, self.links.intersection(link.group("target", "address")))
        text_words = words(_with_targets_at_end(text))
        for length in self._lengths:
            yield from sorted(self.phrases.intersection(_ngrams(text_words, length)))

    @cached_property
    def _lengths(self) -> list[int]:
        return sorted(set(map(len, self.phrases)) - {0}, reverse=True)


def words(text: str) -> Phrase:
    """Return the text's words in lower case, without escapes or punctuation."""
    text = unicodedata.normalize("NFKC", html.unescape(unquote(text))).casefold()
    return tuple((_ASCII_WORD if text.isascii() else _WORD).findall(text))


def as_read(text: str) -> str:
    """Undo the escapes of HTML and of addresses, and put the targets of links at the end."""
    return html.unescape(unquote(_with_targets_at_end(text)))


def name_phrases(names: Iterable[str]) -> set[Phrase]:
    """Return the phrases that give these names away: a short name whole, and each run of a long one."""
    phrases: set[Phrase] = set()
    for name in names:
        name_words = words(name)
        phrases.update(_ngrams(name_words, min(len(name_words), RUN)))
    return phrases


def sentence_phrases(sentences: Iterable[str]) -> set[Phrase]:
    """Return the phrases that give these sentences away. A very short sentence could stand anywhere."""
    return {phrase for phrase in name_phrases(sentences) if len(phrase) >= _SHORTEST_SENTENCE}


def readable(path: str, data: bytes) -> str:
    """Return a file's text. Of JSON, that is its values. Without NULs, Latin letters in UTF-16 show too."""
    if path.endswith(".json"):
        with suppress(ValueError):
            return "\n".join(strings_in(json.loads(data)))
    return data.replace(b"\0", b"").decode(errors="replace")


def strings_in(value: object) -> Iterator[str]:
    """Yield every string among the values of some JSON."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def _with_targets_at_end(text: str) -> str:
    """Leave each link's label in its sentence, so that a phrase can run through it."""
    labelled_text = WIKILINK.sub(lambda link: link["label"] or "", text)
    targets = [link["target"] for link in WIKILINK.finditer(text)]
    return "\n".join([labelled_text, *targets])


def _ngrams(text_words: Phrase, length: int) -> Iterator[Phrase]:
    shifted = [text_words[start:] for start in range(length)]
    return zip(*shifted, strict=False)
