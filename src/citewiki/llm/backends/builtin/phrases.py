"""Cuts a sentence into the phrases that could name a subject: proper names and noun phrases.

Each token gets a role, and each run of tokens with the role "name" or "term" is a phrase.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

import regex

from citewiki.grounding.reading.irregular import BASE_FORMS
from citewiki.llm.backends.builtin import lexicon
from citewiki.llm.backends.builtin.lexicon import (
    BEFORE_VERBS,
    DETERMINERS,
    is_function_word,
    is_verb_or_adverb,
)
from citewiki.text.frequency import zipf
from citewiki.text.names import CLOSING_SIGN, OPENING_DOT, UNSPACED, fold

Role = Literal["name", "term", "other"]

_LETTERS = rf"[\w--[{UNSPACED}]]+"
_CHINESE_FUNCTION_WORD = "|".join(sorted(lexicon.CHINESE_FUNCTION_WORDS, key=lambda word: (-len(word), word)))
_TOKEN = regex.compile(
    rf"""
    # A word, with the signs of names such as .NET, Node.js, C++ and James'
      (?: {OPENING_DOT} (?=\p{{Lu}}) )? {_LETTERS} (?: [-.'’] {_LETTERS} )* {CLOSING_SIGN}?
      (?: (?<=s) ['’] (?=\ ) )?
    # The title of a Chinese work
    | (?<=《) [^《》]{{2,30}} (?=》)
    # Chinese, which is cut at its function words
    | {_CHINESE_FUNCTION_WORD} | (?: (?!{_CHINESE_FUNCTION_WORD}) [\p{{Han}}·] )+
    | [\p{{Katakana}}ー・]+
    | \S
    """,
    regex.VERSION1 | regex.VERBOSE,
)
_ELIDED_WORD = regex.compile(r"(?i)\b([cdjlns]|qu)['’]")
_VERSION_START = regex.compile(r"v\d")
_UNSPACED_CHARACTER = regex.compile(rf"[{UNSPACED}]")
_EXTRA_SPACE_OR_POSSESSIVE = regex.compile(rf" (?=\.(?!\w)|[{UNSPACED}])|['’]s?$")
_NUMBER_IN_NAME = regex.compile(r"\d{1,3}(\.\d+)*[A-Z]?")
_REST_OF_AMOUNT = regex.compile(r"%|,\d{3}|[mb]illion|percent")
_DEFINING_WORDS = regex.compile(r"(?:is|are|was) (?:an?|the|defined)|refers? to|stands for")
_LINKS_IN_NAMES = frozenset({"of", "&", "de", "da", "del", "van", "bin", "al"})
_LINKS_IN_TERMS = frozenset({"de", "di", "à"})
_BEFORE_SENTENCE = frozenset(["", *':"“„«(|—–.!?'])
"""After these tokens, any word may have a capital."""
_MAX_TERM_TOKENS = 3
_MAX_NAME_TOKENS = 9


@dataclass(frozen=True, slots=True)
class Phrase:
    """One use of a name or a noun phrase in a sentence."""

    text: str
    is_name: bool
    before: str
    """The token before it in lower case, or an empty string at the start of the sentence."""
    after: str
    """The token after it."""
    is_followed_by_definition: bool
    """Whether words such as "is a" or "refers to" follow it."""
    opens_sentence: bool
    """Whether at most an article precedes it, so that the sentence is probably about it."""


def tokenize(text: str, language: str) -> list[str]:
    """Return a sentence's tokens, with an empty token at each end so that every word has neighbours."""
    if language in ("fr", "it"):
        text = _ELIDED_WORD.sub(r"\1 ", text)
    return ["", *_TOKEN.findall(text), ""]


def capitalised_inside_sentence(tokens: list[str]) -> Iterator[str]:
    """Yield the words whose capital does not come from their position."""
    for before, token in pairwise(tokens):
        if token[:1].isupper() and before not in _BEFORE_SENTENCE:
            yield token


def find_phrases(tokens: list[str], language: str, capitalised: Container[str]) -> Iterator[Phrase]:
    """Yield a sentence's phrases. `capitalised` holds the words that the source capitalises anywhere."""
    roles = [_assign_role(tokens, index, language, capitalised) for index in range(len(tokens))]
    _include_linking_tokens(tokens, roles, language)
    start = 0
    for role, run in groupby(roles):
        length = len(list(run))
        if role == "name" and length <= _MAX_NAME_TOKENS:
            yield from _name_phrases(tokens, start, start + length)
        elif role == "term" and length <= _MAX_TERM_TOKENS:
            yield from _term_phrases(tokens, start, start + length, language)
        start += length


def _assign_role(tokens: list[str], index: int, language: str, capitalised: Container[str]) -> Role:
    token = tokens[index]
    if token.startswith(".") and token[1:2].isupper():
        return "name"
    if not token[:1].isalpha() or _VERSION_START.match(token):
        return "other"
    if _UNSPACED_CHARACTER.match(token):
        return "other" if len(token) < 2 or token in lexicon.CHINESE_FUNCTION_WORDS else "term"

    before = tokens[index - 1]
    after = tokens[index + 1]
    if _is_unit_or_part_of_path(token, before, after) or _acts_as_function_word(
        token, before, after, language
    ):
        return "other"
    if token[0].isupper() and (
        before not in _BEFORE_SENTENCE or _is_first_word_a_name(token, after, language, capitalised)
    ):
        return "name"
    return "term" if _can_be_in_term(token, before, after, language) else "other"


def _is_unit_or_part_of_path(token: str, before: str, after: str) -> bool:
    is_unit = before[:1].isdigit() and len(token) <= 3 and not (token.isupper() or token.istitle())
    is_file_extension = before == "." and token.islower()
    return is_unit or is_file_extension or "/" in (before, after)


def _acts_as_function_word(token: str, before: str, after: str, language: str) -> bool:
    """A function word does not act as one if it has a capital inside a name, as in "Captain Nobody"."""
    is_among_capitals = after.istitle() or (before.istitle() and not after.islower())
    is_inside_name = token.istitle() and before not in _BEFORE_SENTENCE and is_among_capitals
    return is_function_word(token, language) and not is_inside_name


def _is_first_word_a_name(token: str, after: str, language: str, capitalised: Container[str]) -> bool:
    """Return whether the first word of a sentence would have its capital anywhere."""
    if not token[1:].islower():
        return True
    precedes_capital = after[:1].isupper()
    if language == "en" and zipf(token) > 3 and (is_verb_or_adverb(token.lower()) or token.endswith("ing")):
        return token in capitalised and not precedes_capital
    if token in capitalised:
        return True

    word = token.partition("-")[0]
    frequency = max(zipf(form, language) for form in (word, fold(word), word.removesuffix("ing")))
    if language == "en":
        return precedes_capital or after[:1].isdigit() or frequency < 2
    max_frequency = max(4.5, zipf(word) + 1) if precedes_capital else 2
    # The word lists of other languages are short, and lack most long words.
    return len(word) < 10 and frequency < max_frequency


def _can_be_in_term(token: str, before: str, after: str, language: str) -> bool:
    if language == "de":
        return token[0].isupper()
    if language != "en":
        return True
    word = token.lower()
    if word in lexicon.PLAIN_MODIFIERS or word.endswith(("'s", "’s", "'", "’")):
        return False
    return not is_verb_or_adverb(word) and not _acts_as_verb(word, before, after)


def _acts_as_verb(word: str, before: str, after: str) -> bool:
    """Return whether an English word that could be a noun is a verb here."""
    previous_word = before.lower()
    if previous_word in DETERMINERS:
        return False
    if word in BASE_FORMS and before[:1].isalpha():
        return True
    if word.endswith("ing"):
        return after in DETERMINERS or after[:1].isupper()

    follows_noun = before[:1].isalnum() and not is_function_word(before)
    is_inflected = fold(word) != word
    if not lexicon.can_be_verb(word):
        return follows_noun and is_inflected and after[:1].isdigit()
    if previous_word in BEFORE_VERBS or after in DETERMINERS:
        return True
    if not is_inflected:
        follows_plural = fold(before) != previous_word
        return follows_noun and follows_plural
    has_object = after[:1].isalnum() and not is_function_word(after)
    return follows_noun and (has_object or not before.islower())


def _include_linking_tokens(tokens: list[str], roles: list[Role], language: str) -> None:
    """Extend roles to the small words of "Bank of Marlock" and "base de données", and the 2 of "Orbit 2"."""
    for index in range(1, len(tokens) - 1):
        previous, token, following = tokens[index - 1 : index + 2]
        if roles[index - 1] == "name" and previous[0].isalpha():
            links_names = roles[index + 1] == "name" and _can_link_names(previous, token, language)
            if links_names or _is_number_of_name(tokens, index):
                roles[index] = "name"
        elif roles[index - 1] == roles[index + 1] == "term" and _links_terms(
            previous, token, following, language
        ):
            roles[index] = "term"


def _can_link_names(previous: str, token: str, language: str) -> bool:
    is_dot_of_initial = token == "." and len(previous) == 1
    return is_dot_of_initial or token in _LINKS_IN_NAMES or (token == "von" and language == "en")


def _is_number_of_name(tokens: list[str], index: int) -> bool:
    """Return whether the token after a name is its number, and not the start of an amount."""
    token = tokens[index]
    is_number = _NUMBER_IN_NAME.fullmatch(token) or (token.isdigit() and tokens[index - 1].isupper())
    return bool(is_number) and not _REST_OF_AMOUNT.match("".join(tokens[index + 1 : index + 3]))


def _links_terms(first: str, link: str, last: str, language: str) -> bool:
    """Return whether the three words are one term, as "duty of care" is and "list of names" is not."""
    if language != "en":
        return link in _LINKS_IN_TERMS
    is_mass_noun = fold(last) == last and zipf(last) > 4
    return link == "of" and is_mass_noun and lexicon.GENERIC.isdisjoint((fold(first), last))


def _name_phrases(tokens: list[str], start: int, end: int) -> Iterator[Phrase]:
    """Yield the names in a run of tokens. A possessive ends a name."""
    name_start = start
    for index in range(start, end):
        if index == end - 1 or tokens[index].endswith(("'s", "’s")):
            yield _make_phrase(tokens, name_start, index + 1, is_name=True)
            name_start = index + 1


def _term_phrases(tokens: list[str], start: int, end: int, language: str) -> Iterator[Phrase]:
    """Yield the term in a run of tokens, unless it does not end in a noun."""
    if language == "en":
        first = tokens[start]
        last = tokens[end - 1].lower().rpartition("-")[2]
        is_identifier = zipf(first) < 2 or "." in first or fold(first) != first.lower()
        if end - start == 2 and is_identifier and fold(last) in lexicon.LABELS:
            end -= 1  # In "the config.toml file", the last word only says what kind of thing it is.
        elif lexicon.is_adjective(last) or is_verb_or_adverb(last) or is_function_word(last):
            return
    yield _make_phrase(tokens, start, end, is_name=False)


def _make_phrase(tokens: list[str], start: int, end: int, *, is_name: bool) -> Phrase:
    text = _EXTRA_SPACE_OR_POSSESSIVE.sub("", " ".join(tokens[start:end]))
    # The last dot of "U.S." is a token of its own.
    if tokens[end] == "." and text[-2:-1] == "." and text[-1].isupper():
        text += "."
    before = tokens[start - 1].lower()
    opens_sentence = start == 1 or (start == 2 and before in lexicon.ARTICLES)
    return Phrase(
        text,
        is_name=is_name,
        before=before,
        after=tokens[end],
        is_followed_by_definition=bool(_DEFINING_WORDS.fullmatch(" ".join(tokens[end : end + 2]))),
        opens_sentence=opens_sentence,
    )
