"""Finding the quote that best says what a subject is. It leads a page that has no written lead."""

from collections.abc import Collection

import regex

from citewiki.core.records.sources import Quote
from citewiki.render.quote_ranking import QuotesBySource
from citewiki.text.names import folded_words
from citewiki.text.subject_keys import unmarked

_DEFINING_VERB = regex.compile(
    r"(?:\S+ ){0,3}?(?:(?:is|are|was|were) (?:a|an|the|one of)|refers? to|means?|describes?|is defined"
    r"|(?:ist|sind|war) (?:ein|eine|der|die|das)|est (?:un|une|le|la)|es (?:un|una|el|la)|é (?:um|uma|o|a)"
    r"|это|是)(?: |$)"
)
_NAMES_NO_KIND = regex.compile(
    r"(?:\S+ ){1,4}?(?:the (?:reason|same|cause|topic|subject)|a (?:bit|little|lot)"
    r"|an? (?:\S+ ){0,3}(?:way|walk|drive|ride|trip|distance|throw|mile|kilomet(?:er|re)|minute|hour|day)"
    r" (?:from|away|off|out|(?:north|south|east|west) of)"
    r"|(?:an?|the) (?:\S+ ){0,2}(?:mess|pain|headache|nightmare|joy|delight|must|surprise|disappointment"
    r"|highlight)(?= (?:to|for|of|in|on|at|and|but|because|when)\b| $))(?: |$)"
)
"""It matches a place, a cause or a feeling, where a definition would name the kind of thing."""
_OPINION = regex.compile(
    r"(?:\S+ ){1,4}?an? (?:very |really |pretty )?"
    r"(?:good|great|nice|lovely|wonderful|amazing|impressive|beautiful|bad|terrible|awful|boring) "
)
_APPOSITION = regex.compile(
    r"(?!(?:In|On|At|For|With|After|Unlike|Like|To|From|By|As) )"
    r"([^,(—]+?)(?:, | \(| ?— ?)(?:an? |(?:the|one of) [^,)—]+[,)—](?! and| or))"
)
_OPENING_PHRASE = regex.compile(r"(?:In|\p{Lu}\p{Ll}+ed|Built|Born|Known|Written)(?: \S+){1,6}")
_NEEDS_CONTEXT = regex.compile(
    r"(?:this|that|these|those|it|they|however|but|also|so|and|or|if|when|for example|note)\b",
    regex.IGNORECASE,
)

_CANDIDATES_PER_SOURCE = 12
_MAX_WORDS_BEFORE_NAME = 2
_MIN_GOOD_LENGTH = 40
_MAX_GOOD_LENGTH = 400


def best_definition(
    quotes_by_source: QuotesBySource, keys: Collection[str], main_in: Collection[str]
) -> Quote:
    """Return the quote that best says what the subject with these name keys is.

    `main_in` has the ids of the sources that are mainly about the subject.
    """
    scored = []
    for source_rank, (source_id, quotes) in enumerate(quotes_by_source.items()):
        source_score = 2.0 if source_id in main_in else 0.0
        source_score -= min(source_rank, 8) / 4
        for quote_rank, quote in enumerate(quotes[:_CANDIDATES_PER_SOURCE]):
            score = source_score + _score_as_lead(quote, keys) - min(quote_rank, 4) / 2
            scored.append((score, quote))
    _, best = max(scored, key=lambda pair: pair[0])
    return best


def definition_strength(text: str, keys: Collection[str]) -> float:
    """Return a score that is above 0 for "X is a …", also after an opening phrase, and for "X, a …"."""
    words = _fold(text)
    opening = _opening_with_name(words, keys)
    if not opening:
        phrase, _, rest = text.partition(", ")
        if rest and _OPENING_PHRASE.fullmatch(phrase):
            return max(definition_strength(rest, keys) - 0.5, 0)
        return 0
    if _NEEDS_CONTEXT.match(words):
        return 0
    name_end = len(opening)
    if _DEFINING_VERB.match(words, name_end) and not _NAMES_NO_KIND.match(words, name_end):
        return 1 if _OPINION.match(words, name_end) else 4
    apposition = _APPOSITION.match(text)
    if apposition and f"{_fold(apposition[1])} " == opening:
        return 3
    return 0


def _score_as_lead(quote: Quote, keys: Collection[str]) -> float:
    """Score how well the quote defines the subject, and how well it reads by itself."""
    words = _fold(quote.text)
    score = definition_strength(quote.text, keys)
    if score or _opening_with_name(words, keys):
        score += 1.5
    if _NEEDS_CONTEXT.match(words):
        score -= 2
    if quote.kind in ("code", "table", "field") or quote.mark is not None or quote.text.endswith(":"):
        score -= 3
    if quote.voice == "model":
        score -= 2
    if not _MIN_GOOD_LENGTH <= len(quote.text) <= _MAX_GOOD_LENGTH:
        score -= 1
    return score


def _opening_with_name(words: str, keys: Collection[str]) -> str:
    """Return the words up to a name near their start, with the space after it, or "" if there is none."""
    start = 0
    for _ in range(_MAX_WORDS_BEFORE_NAME + 1):
        names = [key for key in map(unmarked, keys) if words.startswith(f"{key} ", start)]
        if names:
            return words[: start + max(map(len, names)) + 1]
        next_space = words.find(" ", start)
        if next_space < 0:
            break
        start = next_space + 1
    return ""


def _fold(text: str) -> str:
    return " ".join(folded_words(text))
