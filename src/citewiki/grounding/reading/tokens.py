"""A sentence as a row of tokens, in which a whole number or date is one token."""

from dataclasses import dataclass

from citewiki.grounding.reading.dates import Date
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.text.patterns import lazy_compile

_SIGN = lazy_compile(r"""[^\w\s"“”„«»‘'`*.。!]""")
_ARTICLES = frozenset({"a", "an", "the"})
_BEFORE_A_TIME = frozenset({"in", "on"})


@dataclass(frozen=True, slots=True)
class Token:
    """A word, a sign, or a whole number or date."""

    text: str
    """The text in lower case."""
    start: int
    value: Number | Date | None = None

    @property
    def is_time(self) -> bool:
        if isinstance(self.value, Number):
            return self.value.form in ("year", "decade")
        return isinstance(self.value, Date)


def tokens_of(sentence: Passage) -> list[Token]:
    """Return the words, figures and signs, without English articles and the "in" or "on" before a time."""
    pieces: list[tuple[int, int, Number | Date | None]] = []
    pieces += [(date.bound_start, date.end, date) for date in sentence.dates]
    pieces += [(number.start, number.end, number) for number in sentence.numbers if number.form != "embedded"]
    pieces += [(word.start, word.end, None) for word in sentence.words]
    pieces += [(*sign.span(), None) for sign in _SIGN.finditer(sentence.text)]
    pieces.sort(key=lambda piece: (piece[0], -piece[1]))

    tokens: list[Token] = []
    position = 0
    for start, end, value in pieces:
        if end <= position:
            continue
        written = sentence.text[max(start, position) : end]
        token = Token(written.casefold(), start, value if start >= position else None)
        position = end
        # A capital "A" within a sentence is a name, as in "plan A".
        if sentence.language == "en" and token.text in _ARTICLES and (written != "A" or not tokens):
            continue
        if token.is_time and tokens and tokens[-1].text in _BEFORE_A_TIME:
            tokens.pop()
        tokens.append(token)
    return tokens
