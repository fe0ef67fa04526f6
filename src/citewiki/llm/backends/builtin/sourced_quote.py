"""A quote with its source, and the features by which two quotes are compared."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import regex

from citewiki.core.records.tasks import Json
from citewiki.grounding.reading.names import names_in
from citewiki.grounding.reading.passage import Passage, read
from citewiki.grounding.reading.words import Word
from citewiki.text.names import folded_words, name_key, numbers_in
from citewiki.text.patterns import lazy_compile

_GENERIC_TITLE_WORD = lazy_compile(
    r"""
      note|notiz|memo|doc|document|file|source|text|page|untitled|draft|copy|version|v|rev|revision
    | final|new|old|first|second|other|report|meeting|minute|update|article|item|entry|passage|clipping
    | post|mail|email|re|fwd|summary|account|the|of|on|about|from|md|txt
    | \p{Latin} | \d+                  # a letter or a number alone
    | \w* \d [a-z]+ \d \w*             # a hash
    | (?:note|doc|file|src|\w) _? \d+  # a numbered file
    """,
    regex.VERBOSE,
)
"""A word of a title that does not say what the source is about."""
PRONOUN = lazy_compile(r"(?i)\b(?:it|its|he|his|she|her|they|their|this|these|er|sie|il|elle|он|она)\b")
_COPY_NUMBER = lazy_compile(r"\(\d\)$")
_INTRODUCTORY_PHRASE = lazy_compile(r"(?:In|On|At|As of|By|Since|During|According to) [^,]{1,50}, ?")
_DIGIT_OR_SPACE = lazy_compile(r"[\d ]")
_MAX_WORDS_BEFORE_SUBJECT = 3


@dataclass(frozen=True)
class SourcedQuote:
    """A quote and its source, as the `reconcile` task gives them."""

    quote: Json
    source: Json

    @cached_property
    def passage(self) -> Passage:
        return read(self.quote["text"], self.source.get("language", ""))

    @cached_property
    def spellings(self) -> frozenset[str]:
        """All its words, in the form in which names are compared."""
        return frozenset(folded_words(self.quote["text"]))

    @cached_property
    def names(self) -> list[Word]:
        return list(names_in(self.passage))

    @cached_property
    def wording(self) -> frozenset[str]:
        """The stems of its content words, without numbers and dates."""
        number_positions: set[int] = set()
        for number in self.passage.numbers:
            if number.form != "embedded":
                number_positions.update(range(number.start, number.end))
        stems = set()
        for word in self.passage.words:
            if not word.is_content or word.text[0].isdigit():
                continue
            if word.start not in number_positions and not self.passage.in_date(word.start):
                stems.add(word.stem)
        return frozenset(stems)

    @cached_property
    def topic(self) -> str:
        """The key of what the source's title names. It is empty for a title such as "Note 12"."""
        words = name_key(_COPY_NUMBER.sub("", self.source["title"]).replace("_", " ")).split()
        specific_words = {word for word in words if not _GENERIC_TITLE_WORD.fullmatch(word)}
        if not specific_words:
            return ""
        numbers = {word for before, word in pairwise(words) if before in specific_words and word[0].isdigit()}
        years = {word for word in words if len(word) == 4 and word.isdigit()}
        kept_words = specific_words | numbers | years
        return " ".join(word for word in words if word in kept_words)

    @cached_property
    def about_key(self) -> str:
        """The key of the subject that the task says the source is about, if it says so."""
        return name_key(self.source.get("about", ""))

    @cached_property
    def subject(self) -> list[Word]:
        """The words of the name with which the sentence opens, if it opens with one."""
        introduction = _INTRODUCTORY_PHRASE.match(self.passage.text)
        words = self.passage.words_after(introduction.end() if introduction else 0)
        start = 0
        while start < len(words) and words[start] not in self.names:
            start += 1
        if start == len(words) or start > _MAX_WORDS_BEFORE_SUBJECT:
            return []
        end = start
        while end < len(words) and words[end] in self.names:
            end += 1
        # A first name at the very start has not been recognised, since any word there has a capital.
        if start == 1 and words[0].is_content and words[0].text.istitle():
            start = 0
        return words[start:end]


def differ_only_in_number(title: str, other_title: str) -> bool:
    """Recognise titles such as "Orbit 2" and "Orbit 3", or "1.2" and "1.3", but not "Note 2" and "Note 3"."""
    key = name_key(title)
    other_key = name_key(other_title)
    words = [word for word in key.split() if not word[0].isdigit()]
    if words and all(_GENERIC_TITLE_WORD.fullmatch(word) for word in words) and "." not in title:
        return False
    have_same_words = _DIGIT_OR_SPACE.sub("", key) == _DIGIT_OR_SPACE.sub("", other_key)
    return have_same_words and numbers_in(key) != numbers_in(other_key)
