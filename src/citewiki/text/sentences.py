"""Cleaning text, and cutting it into sentences."""

import textwrap
import unicodedata

import regex
import sentencex

from citewiki.text.patterns import lazy_compile

LONGEST_SENTENCE = 1200
"""A run of more characters, such as a transcript with no punctuation, is cut at spaces."""

# Controls, lone surrogates, the soft hyphen, zero-width spaces, and marks that reorder text.
_INVISIBLE = lazy_compile(
    r"[[\p{Cc}\p{Cs}\u00ad\u200b\ufeff\u202a-\u202e\u2066-\u2069]--[\t\n\r\f\v\x85]]", regex.VERSION1
)
_LIST_LABEL = lazy_compile(
    r"""(?:\[[ x]\]\ )? [(\[]? (?:§\ ?)?
        (?:\d{1,3}|\p{L}|[ivxlc]{2,7}|[IVXLC]{2,7}|(?P<letter>\p{L})(?P=letter))
        (?:[.-](?:\d{1,3}|\p{L}))* [.)\]]+\ """,
    regex.VERBOSE,
)
"""As in "3.1.", "(a)" and "IV.". A sentence splitter takes its full stop for the end of a sentence."""
_AFTER_CLOSING_MARK = lazy_compile(
    r"""(?<=(?:\p{Ll}{2}|[\d%)])[.!?]["”’)]?
            (?:\[\w{1,4}\]|[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,]{0,12}|\^\([\w, -]{1,12}\)|~~){1,6})
        \ (?=(?:~~)?\p{Lu})""",
    regex.VERBOSE,
)
"""A note mark or the end of struck text hides the full stop before it from the sentence splitter."""
_MAY_CLOSE = lazy_compile(r"[]⁰¹²³⁴-⁹^~]")
_UNSPACED_END = lazy_compile(r"[\p{Han}\p{Hiragana}\p{Katakana}。！？；」』）]")


def visible(text: str) -> str:
    """Return the text in one Unicode form, without characters that could steer a terminal or hide words."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", "\n".join(text.splitlines()))
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    """Return the visible text, with one space wherever it has white space."""
    return " ".join(visible(text.replace("\n", " ")).split())


def split_sentences(text: str, language: str = "") -> tuple[str, ...]:
    """Cut the text into sentences, which `join_sentences` puts together again, white space aside."""
    sentences: list[str] = []
    pending = ""
    for piece in sentencex.segment(language or "en", one_line(text)):
        pending += piece
        if not sentences and _LIST_LABEL.fullmatch(pending):
            continue
        if pending.endswith(" ") or _UNSPACED_END.match(pending[-1:]):
            sentences += _split_further(pending.strip())
            pending = ""
    return (*sentences, *_split_further(pending.strip()))


def join_sentences(sentences: tuple[str, ...] | list[str]) -> str:
    """Join sentences with a space, except in the scripts that have none."""
    pieces = []
    for sentence in sentences:
        pieces.append(sentence if _UNSPACED_END.match(sentence[-1:]) else f"{sentence} ")
    return "".join(pieces).removesuffix(" ")


def shorten(text: str, length: int) -> str:
    """Cut the text to this length, at a space if one is near, and end it with an ellipsis."""
    if len(text) <= length:
        return text
    cut = text[: length - 1]
    if " " in cut[length // 2 :]:
        cut = cut.rpartition(" ")[0]
    return cut.rstrip(" ,;:") + "…"


def _split_further(text: str) -> list[str]:
    sentences = []
    pieces = _AFTER_CLOSING_MARK.split(text) if _MAY_CLOSE.search(text) else [text]
    for piece in pieces:
        sentences += _cut_if_too_long(piece)
    return sentences


def _cut_if_too_long(sentence: str) -> list[str]:
    if len(sentence) <= LONGEST_SENTENCE:
        return [sentence] if sentence else []
    return textwrap.wrap(sentence, LONGEST_SENTENCE // 3, break_on_hyphens=False)
