"""The phrases that a query puts in quotation marks, and whether a text holds them exactly."""

from collections.abc import Iterable
from dataclasses import dataclass

import regex

from citewiki.search.terms import exact_words
from citewiki.text.patterns import lazy_compile

_QUOTATION = lazy_compile(
    r"""(?<![\p{Latin}\p{Cyrillic}\p{Greek}\d])  # This is no inch mark, and no apostrophe.
        (?: ["“”„‟＂] (?P<phrase>[^"“”„‟＂]+) ["“”＂]
          | « (?P<phrase>[^«»]+) » | » (?P<phrase>[^«»]+) [«»]
          | ‘ (?P<phrase>(?:[^‘’]|’(?=\w))+) ’(?!\w) )
        | [「『] (?P<phrase>[^「『」』]+) [」』]""",
    regex.VERBOSE,
)
_MOST_PHRASES = 16
_MOST_KEYWORDS = 6
"""With more words than this outside its quotation marks, a query is a sentence that quotes something."""


@dataclass(frozen=True)
class Phrases:
    """The quoted phrases of a query."""

    texts: tuple[str, ...] = ()
    are_required: bool = False
    """Whether every hit must hold them. A question may need a second source, so there they only lead."""

    def are_all_in(self, text: str) -> bool:
        spaced_text = _spaced(text)
        return all(_spaced(phrase) in spaced_text for phrase in self.texts)

    def is_any_in(self, text: str) -> bool:
        spaced_text = _spaced(text)
        return any(_spaced(phrase) in spaced_text for phrase in self.texts)

    def allow(self, texts: Iterable[str]) -> bool:
        """Tell whether a passage of these sentences can be a hit."""
        return not self.are_required or self.are_all_in(" ".join(texts))


def find_phrases(query: str) -> Phrases:
    """Find the phrases in a query. A quotation mark without its partner is only punctuation."""
    quoted = [match["phrase"] for match in _QUOTATION.finditer(query)]
    texts = [text for text in dict.fromkeys(quoted) if exact_words(text)]
    if not texts:
        return Phrases()
    rest = _QUOTATION.sub(" ", query).strip()
    is_sentence = rest.endswith(("?", "？", "؟")) or len(rest.split()) > _MOST_KEYWORDS
    return Phrases(tuple(texts[:_MOST_PHRASES]), are_required=not is_sentence)


def _spaced(text: str) -> str:
    """Return the words, without punctuation, with a space around each so that only whole words match."""
    return f" {' '.join(exact_words(text))} "
