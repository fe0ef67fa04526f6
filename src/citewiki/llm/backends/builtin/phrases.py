"""Cutting a sentence into the phrases that could name a subject: proper names and noun phrases."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

import regex

from citewiki.grounding.reading.irregular import BASE_FORMS
from citewiki.llm.backends.builtin import lexicon
from citewiki.llm.backends.builtin.lexicon import BEFORE_VERBS, DETERMINERS, is_function_word, is_no_noun
from citewiki.text.frequency import zipf
from citewiki.text.names import CLOSING_SIGN, OPENING_DOT, UNSPACED, fold

Role = Literal["name", "term", "other"]

_LETTERS = rf"[\w--[{UNSPACED}]]+"
_CHINESE_BREAK = "|".join(sorted(lexicon.CHINESE_FUNCTION_WORDS, key=lambda word: (-len(word), word)))
_TOKEN = regex.compile(
    rf"""(?V1x) (?:{OPENING_DOT}(?=\p{{Lu}}))?
    {_LETTERS} (?:[-.'’]{_LETTERS})* {CLOSING_SIGN}? (?:(?<=s)['’](?=\ ))?
    | (?<=《)[^《》]{{2,30}}(?=》) | {_CHINESE_BREAK} | (?:(?!{_CHINESE_BREAK})[\p{{Han}}·])+
    | [\p{{Katakana}}ー・]+ | \S"""
)
_ELISION = regex.compile(r"(?i)\b([cdjlns]|qu)['’]")
_VERSION = regex.compile(r"v\d")
_IS_UNSPACED = regex.compile(rf"[{UNSPACED}]")
_GAP_OR_POSSESSIVE = regex.compile(rf" (?=\.(?!\w)|[{UNSPACED}])|['’]s?$")
_NUMBER_IN_NAME = regex.compile(r"\d{1,3}(\.\d+)*[A-Z]?")
_INSIDE_NAMES = frozenset({"of", "&", "de", "da", "del", "van", "bin", "al"})
_INSIDE_TERMS = frozenset({"de", "di", "à"})
_OPENERS = frozenset(["", *':"“„«(|—–.!?'])
_LONGEST_TERM, _LONGEST_NAME = 3, 9


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    is_name: bool
    before: str
    """The token before it, in lower case, or nothing at the start of the sentence."""
    after: str
    opens: bool
    """Nothing but an article precedes it, so the sentence is probably about it."""


def tokens_of(text: str, language: str) -> list[str]:
    """With an empty token at each end."""
    return ["", *_TOKEN.findall(_ELISION.sub(r"\1 ", text) if language in ("fr", "it") else text), ""]


def inner_capitals(tokens: list[str]) -> Iterator[str]:
    """Words whose capital is not owed to their place."""
    return (token for before, token in pairwise(tokens) if token[:1].isupper() and before not in _OPENERS)


def phrases_in(tokens: list[str], language: str, capitalised: Container[str]) -> Iterator[Phrase]:
    roles = [_role(tokens, index, language, capitalised) for index in range(len(tokens))]
    _join(tokens, roles, language)
    end = 0
    for role, run in groupby(roles):
        start, end = end, end + len(list(run))
        if role == "name" and end - start <= _LONGEST_NAME:
            yield from _names(tokens, start, end)
        elif role == "term" and end - start <= _LONGEST_TERM:
            yield from _terms(tokens, start, end, language)


def _role(tokens: list[str], index: int, language: str, capitalised: Container[str]) -> Role:
    token = tokens[index]
    if token[:1] == "." and token[1:2].isupper():
        return "name"
    if not token[:1].isalpha() or _VERSION.match(token):
        return "other"
    before, after = tokens[index - 1], tokens[index + 1]
    if _IS_UNSPACED.match(token):
        return "other" if len(token) < 2 or token in lexicon.CHINESE_FUNCTION_WORDS else "term"
    is_extension = before == "." and token.islower()
    is_unit = before[:1].isdigit() and len(token) <= 3 and not (token.isupper() or token.istitle())
    if (
        is_extension
        or is_unit
        or before == "/"
        or after == "/"
        or _is_small_word(token, before, after, language)
    ):
        return "other"
    if token[0].isupper() and (before not in _OPENERS or _opens_name(token, after, language, capitalised)):
        return "name"
    if language != "en":
        return "term" if language != "de" or token[0].isupper() else "other"
    word = token.lower()
    plain = word in lexicon.PLAIN_MODIFIERS or word.endswith(("'s", "’s", "'", "’"))
    return "other" if plain or is_no_noun(word) or _acts_as_verb(word, before, after) else "term"


def _is_small_word(token: str, before: str, after: str, language: str) -> bool:
    """A function word, unless it has a capital inside a name, as in "Doctor Who"."""
    among_capitals = after.istitle() or (before.istitle() and not after.islower())
    inside_name = token.istitle() and before not in _OPENERS and among_capitals
    return is_function_word(token, language) and not inside_name


def _opens_name(token: str, after: str, language: str, capitalised: Container[str]) -> bool:
    """Whether the first word of a sentence would have its capital anywhere."""
    if not token[1:].islower():
        return True
    if language == "en" and zipf(token) > 3 and (is_no_noun(token.lower()) or token.endswith("ing")):
        return token in capitalised and not after[:1].isupper()
    word = token.partition("-")[0]
    commonness = max(zipf(form, language) for form in (word, fold(word), word.removesuffix("ing")))
    if language != "en" and token not in capitalised:
        # The short word lists of other languages lack most long words.
        return len(word) < 10 and commonness < (max(4.5, zipf(word) + 1) if after[:1].isupper() else 2)
    return token in capitalised or after[:1].isupper() or after[:1].isdigit() or commonness < 2


def _acts_as_verb(word: str, before: str, after: str) -> bool:
    """Whether an English word that could be a noun is a verb here."""
    previous = before.lower()
    if previous in DETERMINERS:
        return False
    if word in BASE_FORMS and before[:1].isalpha():
        return True
    if word.endswith("ing"):
        return after in DETERMINERS or after[:1].isupper()
    follows_noun = before[:1].isalnum() and not is_function_word(before)
    if not lexicon.can_be_verb(word):
        return follows_noun and fold(word) != word and after[:1].isdigit()
    if previous in BEFORE_VERBS or after in DETERMINERS:
        return True
    if fold(word) == word:
        return follows_noun and fold(before) != previous
    has_object = after[:1].isalnum() and not is_function_word(after)
    return follows_noun and (has_object or not before.islower())


def _join(tokens: list[str], roles: list[Role], language: str) -> None:
    """Take in the small words of "Bank of England" and "base de données", and the 2 of "Orbit 2"."""
    for index in range(1, len(tokens) - 1):
        previous, token = tokens[index - 1 : index + 1]
        before, after = roles[index - 1], roles[index + 1]
        if before == "name" and previous[0].isalpha():
            numbered = _NUMBER_IN_NAME.fullmatch(token) or (token.isdigit() and previous.isupper())
            is_initial = token == "." and len(previous) == 1
            inside = is_initial or token in _INSIDE_NAMES or (token, language) == ("von", "en")
            if (numbered and not _is_amount(tokens, index)) or (inside and after == "name"):
                roles[index] = "name"
        elif before == after == "term" and _links_term(previous, token, tokens[index + 1], language):
            roles[index] = "term"


def _links_term(first: str, link: str, last: str, language: str) -> bool:
    """As in "duty of care", and not in "list of names"."""
    if language != "en":
        return link in _INSIDE_TERMS
    is_mass_noun = fold(last) == last and zipf(last) > 4
    return link == "of" and is_mass_noun and lexicon.GENERIC.isdisjoint((fold(first), last))


def _is_amount(tokens: list[str], index: int) -> bool:
    return bool(regex.match(r"%|,\d{3}|[mb]illion|percent", "".join(tokens[index + 1 : index + 3])))


def _names(tokens: list[str], start: int, end: int) -> Iterator[Phrase]:
    """A possessive ends a name."""
    for index in range(start, end):
        if index == end - 1 or tokens[index].endswith(("'s", "’s")):
            yield _phrase(tokens, start, index + 1, is_name=True)
            start = index + 1


def _terms(tokens: list[str], start: int, end: int, language: str) -> Iterator[Phrase]:
    if language == "en":
        first, last = tokens[start], tokens[end - 1].lower().rpartition("-")[2]
        is_identifier = zipf(first) < 2 or "." in first or fold(first) != first.lower()
        if end - start == 2 and is_identifier and fold(last) in lexicon.LABELS:
            end -= 1
        elif lexicon.is_adjective(last) or is_no_noun(last) or is_function_word(last):
            return
    yield _phrase(tokens, start, end, is_name=False)


def _phrase(tokens: list[str], start: int, end: int, *, is_name: bool) -> Phrase:
    text = _GAP_OR_POSSESSIVE.sub("", " ".join(tokens[start:end]))
    if tokens[end] == "." and text[-2:-1] == "." and text[-1].isupper():
        text += "."
    before = tokens[start - 1].lower()
    opens = start == 1 or (start == 2 and before in lexicon.ARTICLES)
    return Phrase(text, is_name, before, tokens[end], opens)
