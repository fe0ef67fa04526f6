"""Decides whether a page's statement and a quote speak of the same thing. A shared name is not enough."""

from collections.abc import Callable

from citewiki.grounding.reading.numbers import Number
from citewiki.llm.backends.builtin.sole_difference import is_label
from citewiki.llm.backends.builtin.sourced_quote import PRONOUN, SourcedQuote, differ_only_in_number
from citewiki.text.names import folded_words

_MIN_OVERLAP = 0.55
_PREFIX_LENGTH = 4
_MIN_SHARED_WORDS = 3
_MIN_SHARED_WORDS_AFTER_THE = 6
"""A sentence that opens with "The" may speak of its own source's topic, so it must share more."""

_Relation = Callable[[SourcedQuote, SourcedQuote], bool]


def have_same_subject(one: SourcedQuote, other: SourcedQuote) -> bool:
    is_same_topic = _have_same_topic(one, other)
    if not is_same_topic and not _look_alike(one, other):
        return False
    if _have_other_naming_numbers(one, other) or _holds_both_ways(_has_unshared_subject, one, other):
        return False
    if is_same_topic:
        return True
    if _seem_to_be_about_different_topics(one, other):
        return False
    if stands_alone(one) and stands_alone(other):
        return not _holds_either_way(_has_unshared_subject, one, other)
    return _may_share_topic(one, other)


def naming_numbers(quote: SourcedQuote) -> dict[Number, str]:
    """Return the numbers that name a thing, as in "Orbit 2", each with the stem of the word before it."""
    stems_by_number = {}
    for number in quote.passage.numbers:
        preceding = quote.passage.words_before(number.start)
        if preceding and is_label(number, quote.passage):
            stems_by_number[number] = preceding[0].stem
    return stems_by_number


def has_unshared_name(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Return whether the first quote has a name that the other lacks, even in its context and title."""
    context = " ".join((other.quote["text"], other.quote.get("before", ""), other.source["title"]))
    known_words = set(folded_words(context))
    return any(not known_words.issuperset(folded_words(name.text)) for name in one.names)


def stands_alone(quote: SourcedQuote) -> bool:
    """Return whether the sentence names its subject itself, and does not refer back to it."""
    if not quote.subject:
        return False
    pronoun = PRONOUN.search(quote.passage.text)
    return pronoun is None or pronoun.start() > quote.subject[0].start


def _have_same_topic(one: SourcedQuote, other: SourcedQuote) -> bool:
    """That is known from the titles, or else from a name that both texts have."""
    if one.topic and other.topic:
        return one.topic == other.topic
    return _holds_either_way(_opens_with_shared_full_name, one, other)


def _holds_both_ways(relation: _Relation, one: SourcedQuote, other: SourcedQuote) -> bool:
    return relation(one, other) and relation(other, one)


def _holds_either_way(relation: _Relation, one: SourcedQuote, other: SourcedQuote) -> bool:
    return relation(one, other) or relation(other, one)


def _seem_to_be_about_different_topics(one: SourcedQuote, other: SourcedQuote) -> bool:
    if _holds_both_ways(has_unshared_name, one, other):
        return True
    if differ_only_in_number(one.topic, other.topic) and not _holds_either_way(
        _mentions_topic_of, one, other
    ):
        return True
    return _holds_both_ways(_has_unshared_title_word, one, other)


def _opens_with_shared_full_name(one: SourcedQuote, other: SourcedQuote) -> bool:
    return len(one.subject) > 1 and stands_alone(one) and {word.stem for word in one.subject} <= other.wording


def _look_alike(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Compare the beginnings of the words. This quick test spares most pairs a closer analysis."""
    prefixes = _word_prefixes(one)
    other_prefixes = _word_prefixes(other)
    if _has_digits(one) and _has_digits(other):
        size = min(len(prefixes), len(other_prefixes))
    else:
        size = max(len(prefixes), len(other_prefixes))
    return len(prefixes & other_prefixes) >= _MIN_OVERLAP * size


def _word_prefixes(quote: SourcedQuote) -> set[str]:
    prefixes = set()
    for word in quote.spellings:
        is_short = word.isascii() and len(word) < _PREFIX_LENGTH
        if not is_short and not word[0].isdigit():
            prefixes.add(word[:_PREFIX_LENGTH])
    return prefixes


def _has_digits(quote: SourcedQuote) -> bool:
    return any(word[0].isdigit() for word in quote.spellings)


def _has_unshared_subject(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Return whether the first quote opens with a name that the other does not have."""
    known_words = set(other.spellings)
    if _have_same_topic(one, other):
        known_words.update(other.topic.split())
    return not all(known_words.issuperset(folded_words(word.text)) for word in one.subject)


def _have_other_naming_numbers(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Return whether one word has different numbers in the quotes, as in "Orbit 2" and "Orbit 3"."""
    unshared_stems = {stem for stem, _ in _numbered_things(one) ^ _numbered_things(other)}
    numbered_in_both = set(naming_numbers(one).values()) & set(naming_numbers(other).values())
    return bool(unshared_stems & numbered_in_both)


def _numbered_things(quote: SourcedQuote) -> set[tuple[str, str]]:
    """Return the stem and the digits of each numbered thing of which the quote speaks."""
    return {(stem, number.digits) for number, stem in naming_numbers(quote).items()}


def _mentions_topic_of(one: SourcedQuote, other: SourcedQuote) -> bool:
    return one.spellings.issuperset(other.topic.split())


def _has_unshared_title_word(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Return whether the first quote has a word of its source's topic that the other quote lacks."""
    title_words_in_quote = one.spellings.intersection(one.topic.split())
    return bool(title_words_in_quote - other.spellings)


def _may_share_topic(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Decide for sentences that depend on their sources for a subject, where the titles are not the same."""
    if one.quote.get("before") != other.quote.get("before") and PRONOUN.match(one.passage.text):
        return False
    if not (one.topic and other.topic):
        return True
    are_in_one_series = not set(one.topic.split()).isdisjoint(other.topic.split())
    if are_in_one_series or PRONOUN.search(one.passage.text) or PRONOUN.search(other.passage.text):
        return False
    opens_with_the = one.passage.words[0].stem == "the"
    min_shared_words = _MIN_SHARED_WORDS_AFTER_THE if opens_with_the else _MIN_SHARED_WORDS
    return len(one.wording & other.wording) >= min_shared_words
