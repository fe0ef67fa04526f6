"""Picks the sentences that say most about each subject."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

import regex

from citewiki.core.records.tasks import Json
from citewiki.llm.backends.builtin.candidates import Subject
from citewiki.llm.backends.builtin.lexicon import FUNCTION_WORDS
from citewiki.llm.backends.builtin.prose import Sentence, is_note
from citewiki.text.mentions import find_mentions
from citewiki.text.names import folded_words
from citewiki.text.subject_keys import NameUsage, names_a_subject

_MAX_CLAIMS_FOR_TOPIC = 30
_MAX_CLAIMS_FOR_MAIN_SUBJECT = 8
_MAX_CLAIMS_FOR_OTHER_SUBJECT = 4
_MAX_SENTENCES_IN_CLAIM = 3
_FOCUS_BONUS = 3

# The prominence of a subject in a sentence, which is added to the sentence's score:
_DEFINED = 6
_INTRODUCED = 4
_OPENS_SENTENCE = 2
_MENTIONED = 0
_PART_OF_LONGER_NAME = -1

_DEFINITION_AFTER_NAME = regex.compile(
    r"""
    ["”']? (?: \ ? [(（] [^()]* [)）] )?  # a closing quotation mark and an aside
    (?: \ (?:is|are|was|were) \ (?:an?|the|defined|one\ of) \b
      | \ (?:refers?\ to|means?|consists?\ of|stands\ for) \b
      | ,\ an?[ ] | :\ \w | \ [—–][ ]
      | \ (?:ist|sind|est|sont|é|são|es|è) \ (?:ein|un|um|der|die|das|l)
      | 是
    )
    """,
    regex.VERBOSE,
)
_INTRODUCTION_BEFORE_NAME = regex.compile(
    r"""\b(?:called|known as|termed|named|defines|introduces)(?: an?| the| new)* ["“]?$"""
)
_OPTIONAL_SHORT_WORD = regex.compile(r"""(?:\w{1,3} )?["“]?""")
_CAPITALISED_WORD = regex.compile(r" \p{Lu}\p{Ll}")
_OPENING_PRONOUN = regex.compile(r"(?:Its?|They|Their|He|His|She|Her|Er|Sie|Elle|Ele|Ela|Он[аио]?) |[它他她]")
_DUMMY_IT = regex.compile(r"It(?:'s| is| was| \w+ be| seems)(?: \w+){1,3} (?:that|to)\b")
"""In "It is hard to say", the pronoun stands for nothing in the sentence before."""
_OPENING_CONNECTIVE = regex.compile(
    r"(?:This|These|That|Those|However|But|So|Thus|Also|Instead|Otherwise|If)\b"
)
_END_OF_STATEMENT = regex.compile(r"""[.!。！]["”')\]]*$""")


@dataclass(frozen=True, slots=True)
class _ScoredSentence:
    """A sentence with its score for one subject."""

    number: int
    subject_name: str
    score: float


def pick_claims(subjects: list[Subject], prose: list[Sentence], focus: str) -> list[Json]:
    """Return the claims as the reply to `read` lists them, the best first."""
    scored_by_subject = _score_sentences(subjects, prose, focus)
    picked: list[_ScoredSentence] = []
    for subject in subjects:
        picked += _best_first(scored_by_subject[subject.entry.name])[: _max_claims(subject, prose)]
    names_by_sentence: dict[int, list[str]] = defaultdict(list)
    for scored in _best_first(picked):
        names_by_sentence[scored.number].append(scored.subject_name)

    sentences = {sentence.number: sentence for sentence in prose}
    claims = []
    for number, names in names_by_sentence.items():
        claims.append(
            {
                "sentences": _with_continuation(number, sentences, picked_numbers=names_by_sentence),
                "about": names,
                "mark": "rejected" if sentences[number].is_rejected else None,
            }
        )
    return claims


def _best_first(sentences: list[_ScoredSentence]) -> list[_ScoredSentence]:
    return sorted(sentences, key=lambda scored: (-scored.score, scored.number))


def _max_claims(subject: Subject, prose: list[Sentence]) -> int:
    if subject.is_topic or is_note(prose):
        return _MAX_CLAIMS_FOR_TOPIC
    return _MAX_CLAIMS_FOR_MAIN_SUBJECT if subject.entry.main else _MAX_CLAIMS_FOR_OTHER_SUBJECT


def _score_sentences(
    subjects: list[Subject], prose: list[Sentence], focus: str
) -> defaultdict[str, list[_ScoredSentence]]:
    """Return, by a subject's name, the sentences that bear on it."""
    mentions = _find_subject_mentions(subjects, prose)
    if is_note(prose):
        _add_implied_mentions(mentions, subjects)
    focus_words = set(folded_words(focus)) - FUNCTION_WORDS

    scored_by_subject: defaultdict[str, list[_ScoredSentence]] = defaultdict(list)
    for position, (sentence, prominence_by_name) in enumerate(zip(prose, mentions, strict=True)):
        score = 1 / (1 + position / 10)  # Earlier sentences tend to say more.
        if focus_words and not focus_words.isdisjoint(folded_words(sentence.text)):
            score += _FOCUS_BONUS
        score -= _quote_penalty(sentence)
        for name, prominence in prominence_by_name.items():
            scored_by_subject[name].append(_ScoredSentence(sentence.number, name, score + prominence))
    return scored_by_subject


def _find_subject_mentions(subjects: list[Subject], prose: list[Sentence]) -> list[dict[str, int]]:
    """Return for each sentence the names of the subjects that it mentions, with their prominence."""
    usage = NameUsage(sentence.text for sentence in prose)
    names_by_key = {}
    for subject in subjects:
        for name in (subject.entry.name, *subject.entry.aliases):
            names_by_key[usage.subject_key(name, subject.entry.type)] = subject.entry.name
    first_words = {key.partition(" ")[0] for key in names_by_key}

    mentions = []
    for sentence in prose:
        prominence_by_name = {}
        for subject in subjects:
            if sentence.number in subject.sentences:
                opens_sentence = subject.sentences[sentence.number]
                prominence_by_name[subject.entry.name] = _OPENS_SENTENCE if opens_sentence else _MENTIONED
        for key, start, end in find_mentions(sentence.text, names_by_key, first_words):
            if names_a_subject(key, sentence.text, start, end):
                name = names_by_key[key]
                prominence = _prominence(sentence.text, start, end)
                prominence_by_name[name] = max(prominence, prominence_by_name.get(name, prominence))
        mentions.append(prominence_by_name)
    return mentions


def _add_implied_mentions(mentions: list[dict[str, int]], subjects: list[Subject]) -> None:
    """A note's sentence is about its topic, or else about the main subjects that last opened a sentence."""
    main_names = [subject.entry.name for subject in subjects if subject.entry.main]
    has_topic = any(subject.is_topic for subject in subjects)
    current_names = main_names[:1]
    for prominence_by_name in mentions:
        opening_names = [name for name in main_names if prominence_by_name.get(name, 0) >= _OPENS_SENTENCE]
        if opening_names and not has_topic:
            current_names = opening_names
        for name in current_names:
            prominence_by_name.setdefault(name, _MENTIONED)


def _prominence(text: str, start: int, end: int) -> int:
    """Return the prominence of the mention at text[start:end]."""
    name_goes_on = _CAPITALISED_WORD.match(text, end)
    opens_sentence = _OPTIONAL_SHORT_WORD.fullmatch(text, 0, start) and not name_goes_on
    if opens_sentence and _DEFINITION_AFTER_NAME.match(text, end):
        return _DEFINED
    if _INTRODUCTION_BEFORE_NAME.search(text[max(0, start - 30) : start]):
        return _INTRODUCED
    if opens_sentence:
        return _OPENS_SENTENCE
    return _PART_OF_LONGER_NAME if name_goes_on else _MENTIONED


def _quote_penalty(sentence: Sentence) -> int:
    """Return how badly the sentence stands alone as a quote."""
    text = sentence.text
    penalty = 0
    if len(text) < 25 or not _END_OF_STATEMENT.search(text):
        penalty += 4
    if len(text) > 400 or sentence.kind == "table":
        penalty += 2
    if sentence.is_rejected:
        penalty += 2
    if _OPENING_CONNECTIVE.match(text) or _OPENING_PRONOUN.match(text):
        penalty += 1
    return penalty


def _with_continuation(
    first: int, sentences: dict[int, Sentence], picked_numbers: Container[int]
) -> list[int]:
    """Return the sentence's number, and those of the sentences after it that continue with a pronoun."""
    numbers = [first]
    for number in range(first + 1, first + _MAX_SENTENCES_IN_CLAIM):
        if number not in sentences or number in picked_numbers:
            break
        if sentences[number].kind != sentences[first].kind or not _continues_previous(sentences[number]):
            break
        numbers.append(number)
    return numbers


def _continues_previous(sentence: Sentence) -> bool:
    if sentence.opens_section or _DUMMY_IT.match(sentence.text):
        return False
    return bool(_OPENING_PRONOUN.match(sentence.text))
