"""A statement may not negate what the evidence affirms in the same words, or the reverse.

Only a plain case is stopped: the same words stand around the place in both texts, and the other text
has no negative word to spare that could do the same job ("never ships" for "does not ship").
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex

from citewiki.gate.reading.passage import Passage
from citewiki.gate.trial import Trial

_NEGATORS = {
    "en": r"not|no|never|cannot|neither|none|nobody|nothing|\w+n't",
    "de": r"nicht|nie|niemals|kein(?:e[mnrs]?)?",
    "fr": r"pas|jamais|aucune?",
    "es": r"no|nunca|ning[uú]n[oa]?",
    "pt": r"não|nunca|nenhuma?",
    "it": r"non|mai|nessun[oa]?",
    "nl": r"niet|nooit|geen",
    "ru": r"не|нет|никогда|нельзя",
    "zh": r"[不没未无]",
}
_NEGATIVE_SENSE = regex.compile(
    r"without|nor|non\w*|un(?!der|it|i[vqfo])\w{4,}|(?:in|im|il|ir)\w{3,}(?:ble|lid|ect|ent|ete|al)|\w{3,}less"
    r"|(?:fail|lack|refus|reject|declin|den[iy]|forb[iao]d|prohibit|prevent|avoid|exclud|omit|ignor|miss|stop"
    r"|ceas|drop|remov|disa|disc[o]|deprecat|abandon|retir|block)\w*|bans?|banned|barred|instead|rather|only"
    r"|except|absent|absence|optional|hardly|rarely|seldom|few|little|against|false|free|yet|out|off|zero"
    r"|ohne|nur|weder|statt|verb[io]e?t\w*|fehl\w*|sans|sin|sem|senza|zonder|без|только|ни|не\w{4,}|запре\w+"
    r"|[非禁否缺仅只]"
)
_IDIOM = regex.compile(
    r"not (?:only|just|until|least)|no (?:more|less|fewer|later|earlier) than|no (?:matter|doubt)|no ?\.? ?\d"
    r"|(?<=or )not|nicht nur|не только|не (?:более|менее)|pas seulement|不[仅但过同少断久]|无论|未来",
    regex.IGNORECASE,
)
_HELPERS = regex.compile(
    r"do|does|did|an?|the|any|longer|yet|ever|also|be|been|is|are|was|were|has|have|had|can|will|ne|ein(?:e[mnrs]?)?|[了有]"
)
_CLAUSE_END = regex.compile(r"[.;!?](?:\s|$)|[。；]")


@dataclass(frozen=True, slots=True)
class _Spot:
    """A word, and the negative words since the one before it."""

    stem: str
    is_content: bool
    start: int
    end: int
    negator: str
    sentence: int


def added_negation(trial: Trial) -> str | None:
    quotes = [quote for quote in trial.quotes if quote.language == trial.statement.language]
    leads = [cited.quote.before for cited in trial.evidence if cited.quote.kind in ("item", "table")]
    if any(_is_negative(word, trial.statement.language) for lead in leads for word in lead.split()):
        return None
    for phrase in _negated_only_in(trial.statement, quotes):
        return f"the statement says “{phrase}”, but the evidence has no such negation"
    return None


def dropped_negation(trial: Trial) -> str | None:
    for quote in trial.quotes:
        if quote.language == trial.statement.language:
            for phrase in _negated_only_in(quote, [trial.statement], affirmed_in=trial.quotes):
                return f"the evidence says “{phrase}”, and the statement drops that negation"
    return None


def _negated_only_in(
    text: Passage, others: list[Passage], affirmed_in: list[Passage] | None = None
) -> Iterator[str]:
    spots = _spots(text)
    for index, spot in enumerate(spots):
        if not spot.negator:
            continue
        echoes = [echo for other in others for echo in _echoes(spots, index, other)]
        if not echoes or any(_has_spare_negative(other, echo, text, spot) for _, other, echo in echoes):
            continue
        # The text may say both things, of different cases.
        closest = max(length for length, _, _ in echoes)
        rivals = (
            length
            for _, other, echo in echoes
            for passage in affirmed_in or [text]
            for length, _, again in _echoes(_spots(other), _spots(other).index(echo), passage)
            if not again.negator
        )
        if max(rivals, default=0) < closest:
            yield text.text[
                spots[max(0, index - 1)].start if index else 0 : spots[min(index + 1, len(spots) - 1)].end
            ]


@lru_cache(maxsize=64)
def _spots(passage: Passage) -> list[_Spot]:
    ends = [found.start() for found in _CLAUSE_END.finditer(passage.text)]
    spots, negator = [], ""
    for word in passage.words:
        spelling = word.text.casefold()
        if _is_negator(spelling, passage.language):
            is_title = word.text.istitle() and word.start > 0 and passage.text[word.start - 2] not in ".:!?"
            negator = "" if is_title or _IDIOM.match(passage.text, word.start) else spelling
        elif not _HELPERS.fullmatch(spelling):
            sentence = sum(end < word.start for end in ends)
            spots.append(_Spot(word.stem, word.is_content, word.start, word.end, negator, sentence))
            negator = ""
    return spots


def _echoes(spots: list[_Spot], index: int, other: Passage) -> Iterator[tuple[int, Passage, _Spot]]:
    """The places in `other` with the same words around them, each with the length of that run."""
    theirs = _spots(other)
    needed = 4 if other.language == "zh" else 2
    for position, spot in enumerate(theirs):
        if spot.stem == spots[index].stem:
            after = _common(spots[index:], theirs[position:])
            before = _common(spots[:index][::-1], theirs[:position][::-1])
            run = [*before, *after]
            if len(run) >= needed + (not before) and sum(word.is_content for word in run) >= min(
                2, len(run) - 1
            ):
                yield len(run), other, spot


def _common(ours: list[_Spot], theirs: list[_Spot]) -> list[_Spot]:
    differing = (index for index, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a.stem != b.stem)
    return ours[: next(differing, min(len(ours), len(theirs)))]


def _has_spare_negative(other: Passage, echo: _Spot, text: Passage, spot: _Spot) -> bool:
    """Whether the echo's sentence holds a negative word that the negated text does not also have there."""
    return bool(echo.negator or _negatives(other, echo.sentence) - _negatives(text, None, but=spot))


def _negatives(passage: Passage, sentence: int | None, but: _Spot | None = None) -> set[tuple[str, str]]:
    found = set()
    for spot in _spots(passage):
        if sentence in (None, spot.sentence) and spot != but:
            if spot.negator:
                found.add(("before", spot.stem))
            if _NEGATIVE_SENSE.fullmatch(passage.text[spot.start : spot.end].casefold()):
                found.add(("word", spot.stem))
    return found


def _is_negator(word: str, language: str) -> bool:
    return language in _NEGATORS and bool(regex.fullmatch(_NEGATORS[language], word))


def _is_negative(word: str, language: str) -> bool:
    word = word.casefold().strip(":,.")
    return _is_negator(word, language) or bool(_NEGATIVE_SENSE.fullmatch(word))
