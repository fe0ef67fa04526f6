"""Cleaning text, and cutting it into sentences."""

import textwrap
import unicodedata

import regex
import sentencex

LONGEST_SENTENCE = 1200
"""Characters. A longer run, such as a transcript with no punctuation, is cut at spaces."""

# Controls, lone surrogates, the soft hyphen, zero-width spaces, and marks that reorder text.
_INVISIBLE = regex.compile(
    r"[[\p{Cc}\p{Cs}\u00ad\u200b\ufeff\u202a-\u202e\u2066-\u2069]--[\t\n\r\f\v\x85]]", regex.VERSION1
)
_LIST_LABEL = regex.compile(
    r"""(?:\[[ x]\]\ )? [(\[]? (?:§\ ?)?
        (?:\d{1,3}|\p{L}|[ivxlc]{2,7}|[IVXLC]{2,7}|(?P<letter>\p{L})(?P=letter))
        (?:[.-](?:\d{1,3}|\p{L}))* [.)\]]+\ """,
    regex.VERBOSE,
)
"""As in "3.1.", "(a)" and "IV.". A sentence splitter takes its full stop for the end of a sentence."""
_AFTER_CLOSING_MARK = regex.compile(
    r"""(?<=(?:\p{Ll}{2}|[\d%)])[.!?]["”’)]?
            (?:\[\w{1,4}\]|[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,]{0,12}|\^\([\w, -]{1,12}\)|~~){1,6})
        \ (?=(?:~~)?\p{Lu})""",
    regex.VERBOSE,
)
"""A note mark or the end of struck text hides the full stop before it from the sentence splitter."""
_MAY_CLOSE = regex.compile(r"[]⁰¹²³⁴-⁹^~]")
_UNSPACED_END = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}。！？；」』）]")


def visible(text: str) -> str:
    """The text in one Unicode form, without characters that could steer a terminal or hide words."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", "\n".join(text.splitlines()))
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    return " ".join(visible(text.replace("\n", " ")).split())


def split_sentences(text: str, language: str = "") -> tuple[str, ...]:
    """Sentences that `join_sentences` puts together again, white space aside."""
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
    joined = "".join(s if _UNSPACED_END.match(s[-1:]) else s + " " for s in sentences)
    return joined.removesuffix(" ")


def shorten(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    cut = text[: length - 1]
    return (cut.rpartition(" ")[0] if " " in cut[length // 2 :] else cut).rstrip(" ,;:") + "…"


def _split_further(text: str) -> list[str]:
    sentences = []
    for sentence in _AFTER_CLOSING_MARK.split(text) if _MAY_CLOSE.search(text) else [text]:
        sentences += _bounded(sentence)
    return sentences


def _bounded(sentence: str) -> list[str]:
    if len(sentence) <= LONGEST_SENTENCE:
        return [sentence] if sentence else []
    return textwrap.wrap(sentence, LONGEST_SENTENCE // 3, break_on_hyphens=False)
