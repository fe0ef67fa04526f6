"""Cutting a sentence into the phrases that could name a subject: proper names and noun phrases."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import regex

from citewiki.builtin import lexicon
from citewiki.builtin.lexicon import ENGLISH, Language
from citewiki.text.names import UNSPACED, fold

Role = Literal["name", "term", "other"]

_LETTERS = rf"[\w--[{UNSPACED}]]+"
_TOKEN = regex.compile(rf"{_LETTERS}(?:[-.'’]{_LETTERS})*(?:(?:\+\+?|#)(?!\w))?|\S", regex.VERSION1)
_ELISION = regex.compile(r"(?i)\b(l|d|qu|n|s|c|j)['’](?=\w)")
_INSIDE_NAMES = frozenset({"of", "&", "de", "da", "del", "van", "von", "der", "bin", "al"})
_INSIDE_TERMS = frozenset({"de", "da", "do", "di"})
_OPENERS = frozenset(':"“„«(|—–')
_LONGEST_TERM = 3


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    is_name: bool
    before: str
    """The token before it, in lower case, or nothing at the start of the sentence."""
    after: str
    opens: bool
    """Nothing but an article precedes it, so the sentence is probably about it."""


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def inner_capitals(text: str) -> Iterator[str]:
    """Words whose capital is not owed to their place."""
    tokens = tokens_of(text)
    for before, token in zip(tokens, tokens[1:], strict=False):
        if token[0].isupper() and before not in _OPENERS:
            yield token


def phrases_in(text: str, language: Language, capitalised: Container[str]) -> Iterator[Phrase]:
    tokens = tokens_of(text if language == ENGLISH else _ELISION.sub(r"\1, ", text))
    roles = [_role(tokens, index, language, capitalised) for index in range(len(tokens))]
    _join(tokens, roles, language)
    end = 0
    for role, run in groupby(roles):
        start, end = end, end + len(list(run))
        if role == "name":
            yield from _names(tokens, start, end)
        elif role == "term" and end - start <= _LONGEST_TERM:
            while end > start and language == ENGLISH and not _can_end_term(tokens[end - 1]):
                break
            else:
                yield _phrase(tokens, start, end, is_name=False)


def _role(tokens: list[str], index: int, language: Language, capitalised: Container[str]) -> Role:
    token = tokens[index]
    before = tokens[index - 1] if index else ":"
    after = tokens[index + 1] if index + 1 < len(tokens) else "."
    if not token[0].isalpha() or regex.match(rf"[{UNSPACED}]", token) or "/" in (before, after):
        return "other"
    if language.is_function_word(token) and (token.islower() or token.isupper() or before in _OPENERS):
        return "other"
    if token[0].isupper() and (before not in _OPENERS or _opens_name(token, after, language, capitalised)):
        return "name"
    if language != ENGLISH:
        return "term" if language.code != "de" and language.zipf(token) < 5 else "other"
    word = token.lower()
    if word in lexicon.PLAIN_MODIFIERS or lexicon.is_no_noun(word) or _acts_as_verb(word, before, after):
        return "other"
    return "term"


def _opens_name(token: str, after: str, language: Language, capitalised: Container[str]) -> bool:
    """Whether the first word of a sentence would have its capital anywhere."""
    if token in capitalised or not token[1:].islower():
        return True
    if language == ENGLISH and (lexicon.is_no_noun(token.lower()) or token.endswith("ing")):
        return False
    return after[0].isupper() or after[0].isdigit() or language.zipf(token.partition("-")[0]) < 2.5


def _acts_as_verb(word: str, before: str, after: str) -> bool:
    if word.endswith("ing"):
        return before.lower() not in lexicon.DETERMINERS and after in lexicon.DETERMINERS
    if not lexicon.can_be_verb(word) or before.lower() in lexicon.DETERMINERS:
        return False
    has_object = after[0].isalnum() and (after in lexicon.DETERMINERS or after not in lexicon.FUNCTION_WORDS)
    if fold(word) != word:
        follows_noun = before[0].isalnum() and not ENGLISH.is_function_word(before)
        return before in lexicon.BEFORE_VERBS or (follows_noun and (has_object or not before.islower()))
    follows_plural = fold(before) != before.lower() and before.lower() not in lexicon.FUNCTION_WORDS
    return before.lower() in lexicon.BEFORE_VERBS or after in lexicon.DETERMINERS or follows_plural


def _join(tokens: list[str], roles: list[Role], language: Language) -> None:
    """Take in the small words of "Bank of England" and "base de données", and the 2 of "Orbit 2"."""
    for index in range(1, len(tokens)):
        token, before = tokens[index], roles[index - 1]
        after = roles[index + 1] if index + 1 < len(tokens) else "other"
        if before == "name" and not tokens[index - 1][0].isdigit():
            initial = token == "." and len(tokens[index - 1]) == 1
            if regex.fullmatch(r"\d{1,3}(\.\d+)*", token) or (
                after == "name" and (token in _INSIDE_NAMES or initial)
            ):
                roles[index] = "name"
        elif before == after == "term" and token in _INSIDE_TERMS and language != ENGLISH:
            roles[index] = "term"


def _names(tokens: list[str], start: int, end: int) -> Iterator[Phrase]:
    """A possessive ends a name."""
    for index in range(start, end):
        if index == end - 1 or tokens[index].endswith(("'s", "’s")):
            yield _phrase(tokens, start, index + 1, is_name=True)
            start = index + 1


def _can_end_term(token: str) -> bool:
    word = token.lower().rpartition("-")[2]
    return not (lexicon.is_adjective(word) or lexicon.is_no_noun(word) or word in lexicon.FUNCTION_WORDS)


def _phrase(tokens: list[str], start: int, end: int, *, is_name: bool) -> Phrase:
    text = regex.sub(r"['’]s$", "", " ".join(tokens[start:end]).replace(" .", "."))
    if not is_name and text[1:].islower():
        text = text.lower()
    before = tokens[start - 1].lower() if start else ""
    opens = start == 0 or (start == 1 and before.isalpha() and len(before) <= 3)
    return Phrase(text, is_name, before, "".join(tokens[end : end + 1]), opens)
