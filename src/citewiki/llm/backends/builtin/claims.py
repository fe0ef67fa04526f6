"""Picking the sentences that say most about each subject."""

from collections import defaultdict

import regex

from citewiki.core.records.tasks import Json
from citewiki.llm.backends.builtin.candidates import Subject
from citewiki.llm.backends.builtin.lexicon import FUNCTION_WORDS
from citewiki.llm.backends.builtin.prose import LONGEST_NOTE, Sentence
from citewiki.text.mentions import find_mentions
from citewiki.text.names import folded_words
from citewiki.text.subject_keys import NameUsage, names_a_subject

_CLAIMS_FOR_TOPIC, _CLAIMS_FOR_MAIN, _CLAIMS_FOR_OTHER = 30, 8, 4
_LONGEST_CLAIM = 3
_DEFINED, _INTRODUCED, _OPENS = 6, 4, 2

_DEFINES = regex.compile(
    r"""(?x) ["”']? (?:\ ?[(（][^()]*[)）])?
    (?: \ (?:is|are|was|were)\ (?:an?|the|defined|one\ of)\b
      | \ (?:refers?\ to|means?|consists?\ of|stands\ for)\b
      | ,\ an?\  | :\ \w | \ [—–]\  | \ (?:ist|sind|est|sont|é|são|es|è)\ (?:ein|un|um|der|die|das|l)| 是 )"""
)
_INTRODUCES = regex.compile(
    r"""\b(?:called|known as|termed|named|defines|introduces)(?: an?| the| new)* ["“]?$"""
)
_LEADS_UP = regex.compile(r"""(?:\w{1,3} )?["“]?""")
_CAPITAL_NEXT = regex.compile(r" \p{Lu}\p{Ll}")
_CARRIES_ON = regex.compile(r"(?:Its?|They|Their|He|His|She|Her|Er|Sie|Elle|Ele|Ela|Он[аио]?) |[它他她]")
_EMPTY_IT = regex.compile(r"It(?:'s| is| was| \w+ be| seems)(?: \w+){1,3} (?:that|to)\b")
_LEANS_BACK = regex.compile(r"(?:This|These|That|Those|However|But|So|Thus|Also|Instead|Otherwise|If)\b")


def pick_claims(subjects: list[Subject], prose: list[Sentence], focus: str) -> list[Json]:
    """The best come first."""
    sentences = {sentence.number: sentence for sentence in prose}
    worths = _worths(subjects, prose, focus)
    picks: list[tuple[float, int, str]] = []
    for subject in subjects:
        worth = worths[subject.named.name]
        best = sorted(worth, key=lambda number: (-worth[number], number))[: _most_claims(subject, prose)]
        picks += [(worth[number], number, subject.named.name) for number in best]
    about: dict[int, list[str]] = defaultdict(list)
    for _, number, name in sorted(picks, key=lambda pick: (-pick[0], pick[1])):
        about[number].append(name)
    return [
        {
            "sentences": _span(number, sentences, taken=about),
            "about": names,
            "mark": "rejected" if sentences[number].is_rejected else None,
        }
        for number, names in about.items()
    ]


def _most_claims(subject: Subject, prose: list[Sentence]) -> int:
    if subject.is_topic or len(prose) <= LONGEST_NOTE:
        return _CLAIMS_FOR_TOPIC
    return _CLAIMS_FOR_MAIN if subject.named.main else _CLAIMS_FOR_OTHER


def _worths(subjects: list[Subject], prose: list[Sentence], focus: str) -> dict[str, dict[int, float]]:
    """For each subject's name, the worth of each sentence that bears on it."""
    mentions = _mentions(subjects, prose)
    if len(prose) <= LONGEST_NOTE:
        _add_implied(mentions, subjects)
    wanted = set(folded_words(focus)) - FUNCTION_WORDS
    worths: dict[str, dict[int, float]] = defaultdict(dict)
    for position, (sentence, named) in enumerate(zip(prose, mentions, strict=True)):
        in_focus = bool(wanted and wanted.intersection(folded_words(sentence.text)))
        worth = 3 * in_focus + 1 / (1 + position / 10) - _flaws(sentence)
        for name, prominence in named.items():
            worths[name][sentence.number] = worth + prominence
    return worths


def _mentions(subjects: list[Subject], prose: list[Sentence]) -> list[dict[str, int]]:
    """For each sentence, the subjects that it names and how prominently."""
    usage = NameUsage(sentence.text for sentence in prose)
    names = {}
    for subject in subjects:
        for name in (subject.named.name, *subject.named.aliases):
            names[usage.subject_key(name, subject.named.type)] = subject.named.name
    starts = {key.partition(" ")[0] for key in names}
    mentions = []
    for sentence in prose:
        number, text = sentence.number, sentence.text
        named = {s.named.name: _OPENS * s.sentences[number] for s in subjects if number in s.sentences}
        for key, start, end in find_mentions(text, names, starts):
            if names_a_subject(key, text, start, end):
                named[names[key]] = max(named.get(names[key], -1), _prominence(text, start, end))
        mentions.append(named)
    return mentions


def _add_implied(mentions: list[dict[str, int]], subjects: list[Subject]) -> None:
    """A note's sentence is about its topic, or else about the main subject that last opened a sentence."""
    main = [subject.named.name for subject in subjects if subject.named.main]
    has_topic = any(subject.is_topic for subject in subjects)
    current = main[:1]
    for named in mentions:
        if not has_topic:
            current = [name for name in main if named.get(name, 0) >= _OPENS] or current
        for name in current:
            named.setdefault(name, 0)


def _prominence(text: str, start: int, end: int) -> int:
    opens = _LEADS_UP.fullmatch(text, 0, start) and not _CAPITAL_NEXT.match(text, end)
    if opens and _DEFINES.match(text, end):
        return _DEFINED
    if _INTRODUCES.search(text[max(0, start - 30) : start]):
        return _INTRODUCED
    if opens:
        return _OPENS
    return -1 if _CAPITAL_NEXT.match(text, end) else 0


def _flaws(sentence: Sentence) -> int:
    """How badly the sentence stands alone as a quote."""
    text = sentence.text
    return (
        4 * (len(text) < 25 or not regex.search(r"""[.!。！]["”')\]]*$""", text))
        + 2 * (len(text) > 400 or sentence.kind == "table")
        + 2 * sentence.is_rejected
        + bool(_LEANS_BACK.match(text) or _CARRIES_ON.match(text))
    )


def _carries_on(sentence: Sentence) -> bool:
    text = sentence.text
    return not sentence.opens_section and bool(_CARRIES_ON.match(text)) and not _EMPTY_IT.match(text)


def _span(first: int, sentences: dict[int, Sentence], taken: dict[int, list[str]]) -> list[int]:
    """The sentence, and those after it that carry on with "It"."""
    span = [first]
    for number in range(first + 1, first + _LONGEST_CLAIM):
        following = sentences.get(number)
        if (
            not following
            or number in taken
            or following.kind != sentences[first].kind
            or not _carries_on(following)
        ):
            break
        span.append(number)
    return span
