"""Which of a subject's quotes and sources matter most."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import regex

from citewiki.core.records.decisions import LESS_TRUSTED
from citewiki.core.records.pages import Filing
from citewiki.core.records.sources import Quote
from citewiki.store.view import View
from citewiki.text.names import folded_words
from citewiki.text.standing import says_outdated

_SET_ASIDE = regex.compile(f"defer|{LESS_TRUSTED}", regex.IGNORECASE)
_DEFINES = regex.compile(
    r"(?:\S+ ){0,3}?(?:(?:is|are|was|were) (?:a|an|the|one of)|refers? to|means?|describes?|is defined"
    r"|(?:ist|sind|war) (?:ein|eine|der|die|das)|est (?:un|une|le|la)|es (?:un|una|el|la)|é (?:um|uma|o|a)"
    r"|это|是)(?: |$)"
)
_NO_KIND = regex.compile(
    r"(?:\S+ ){1,4}?(?:the (?:reason|same|cause|topic|subject)|a (?:bit|little|lot)"
    r"|an? (?:\S+ ){0,3}(?:way|walk|drive|ride|trip|distance|throw|mile|kilomet(?:er|re)|minute|hour|day)"
    r" (?:from|away|off|out|(?:north|south|east|west) of)"
    r"|(?:an?|the) (?:\S+ ){0,2}(?:mess|pain|headache|nightmare|joy|delight|must|surprise|disappointment"
    r"|highlight)(?= (?:to|for|of|in|on|at|and|but|because|when)\b| $))(?: |$)"
)
"""A place, a cause or a feeling, where a definition has the kind of thing."""
_PRAISE = regex.compile(
    r"(?:\S+ ){1,4}?an? (?:very |really |pretty )?"
    r"(?:good|great|nice|lovely|wonderful|amazing|impressive|beautiful|bad|terrible|awful|boring) "
)
_APPOSITION = regex.compile(
    r"(?!(?:In|On|At|For|With|After|Unlike|Like|To|From|By|As) )"
    r"([^,(—]+?)(?:, | \(| ?— ?)(?:an? |(?:the|one of) [^,)—]+[,)—](?! and| or))"
)
_OPENING_PHRASE = regex.compile(r"(?:In|\p{Lu}\p{Ll}+ed|Built|Born|Known|Written)(?: \S+){1,6}")
_LEANS_ON_CONTEXT = regex.compile(
    r"(?:this|that|these|those|it|they|however|but|also|so|and|or|if|when|for example|note)\b", regex.I
)


def is_outdated(view: View, source: str) -> bool:
    """A page also plays down a source that was only put off or is less trusted."""
    standing = view.source(source).metadata.standing
    return says_outdated(standing) or bool(_SET_ASIDE.search(standing) or view.successors(source))


def by_source(view: View, filings: Iterable[Filing], main_in: Collection[str]) -> dict[str, list[Quote]]:
    """Each source's quotes, best first. The sources that are about the subject, and current, come first."""
    quotes: dict[str, dict[str, Quote]] = defaultdict(dict)
    weight: dict[str, float] = defaultdict(float)
    for filing in filings:
        source = filing.quote.source
        if not any(filing.quote.text in other.text for other in quotes[source].values()):
            quotes[source][filing.quote.id] = filing.quote
            weight[source] += 0.25 if filing.mention else 1
    for source in weight:
        weight[source] = min(weight[source], 8) + 8 * (source in main_in)
        weight[source] /= 2 if is_outdated(view, source) else 1
    order = sorted(weight, key=lambda source: (-weight[source], view.source(source).origin))
    return {source: list(quotes[source].values()) for source in order}


def in_turns(quotes: dict[str, list[Quote]]) -> list[Quote]:
    """Every source's best quote, then every source's second, and so on."""
    ranked = [(rank, quote) for own in quotes.values() for rank, quote in enumerate(own)]
    return [quote for _, quote in sorted(ranked, key=lambda pair: pair[0])]


def best_definition(quotes: dict[str, list[Quote]], keys: Collection[str], main_in: Collection[str]) -> Quote:
    """The quote that best says what the subject is."""
    scored = (
        (_defines(quote, keys) + 2 * (source in main_in) - min(position, 8) / 4 - min(rank, 4) / 2, quote)
        for position, (source, own) in enumerate(quotes.items())
        for rank, quote in enumerate(own[:12])
    )
    return max(scored, key=lambda pair: pair[0])[1]


def definition_strength(text: str, keys: Collection[str]) -> float:
    """Above 0 for "X is a …", also after an opening phrase, and for "X, a …"."""
    words = " ".join(folded_words(text))
    opening = _opening(words, keys)
    if opening and not _LEANS_ON_CONTEXT.match(words):
        if _DEFINES.match(words, len(opening)) and not _NO_KIND.match(words, len(opening)):
            return 1 if _PRAISE.match(words, len(opening)) else 4
        if (named := _APPOSITION.match(text)) and f"{' '.join(folded_words(named[1]))} " == opening:
            return 3
    phrase, _, rest = text.partition(", ")
    is_phrase = rest and not opening and _OPENING_PHRASE.fullmatch(phrase)
    return max(definition_strength(rest, keys) - 0.5, 0) if is_phrase else 0


def _opening(words: str, keys: Collection[str]) -> str:
    """Up to two words, and then a name."""
    start = 0
    for _ in range(3):
        if names := [key for key in keys if words.startswith(f"{key} ", start)]:
            return words[: start + max(map(len, names)) + 1]
        if not (start := words.find(" ", start) + 1):
            break
    return ""


def _defines(quote: Quote, keys: Collection[str]) -> float:
    words = " ".join(folded_words(quote.text))
    strength = definition_strength(quote.text, keys)
    return (
        strength
        + 1.5 * bool(strength or _opening(words, keys))
        - 2 * bool(_LEANS_ON_CONTEXT.match(words))
        - 3 * (quote.kind in ("code", "table", "field") or quote.mark is not None or quote.text.endswith(":"))
        - 2 * (quote.voice == "model")
        - (len(quote.text) > 400 or len(quote.text) < 40)
    )
