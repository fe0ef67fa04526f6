"""Decides whether two quotes speak of the same thing.

A shared name is not enough: the articles on two albums of one band share many names.
"""

from collections.abc import Callable

import regex

from citewiki.grounding.reading.numbers import Number
from citewiki.llm.backends.builtin.sourced_quote import GENERIC_TITLE_WORD, SourcedQuote
from citewiki.text.names import folded_words, name_key, numbers_in

_MIN_OVERLAP = 0.55
_PREFIX_LENGTH = 4
_MIN_SHARED_WORDS = 3
_MIN_SHARED_WORDS_AFTER_THE = 6
"""A sentence that opens with "The" may speak of its own source's topic, so it must share more."""
_BACK_REFERENCE = regex.compile(
    r"""
      \b (?:it|its|he|his|she|her|they|their|this|these|er|sie|il|elle|он|она) \b
    | \b the [ ] (?:\w+\ )?
      (?:album|song|single|film|movie|season|series|episode|show|game|book|novel|band|team|club|company|work)
      \b
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
_VERB_AND_OBJECT_AT_END = regex.compile(
    r"\b(?:requires?|needs?|uses?|runs? on|supports?|at least|is|are) (?:\S+ ){1,2}$"
)
_DIGIT_OR_SPACE = regex.compile(r"[\d ]")

_Relation = Callable[[SourcedQuote, SourcedQuote], bool]


def shared_subject(one: SourcedQuote, other: SourcedQuote) -> str | None:
    """Return the name of what both quotes speak of.

    The name is empty if the thing has none. The result is None if they may speak of different things.
    """
    is_same_topic = have_same_topic(one, other)
    if not is_same_topic and not _look_alike(one, other):
        return None
    if _are_plainly_about_different_things(one, other):
        return None
    name = one.passage.text[one.subject[0].start : one.subject[-1].end] if one.subject else ""
    if is_same_topic:
        return _subject_within_topic(one, name)
    if _seem_to_be_about_different_topics(one, other):
        return None
    if stands_alone(one) and stands_alone(other):
        return None if _holds_either_way(_has_unshared_subject, one, other) else name
    return name if _may_share_topic(one, other) else None


def have_same_topic(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Return whether the sources have one topic.

    That is known if one supersedes the other, from their titles, or else from a name that both quotes have.
    """
    if _holds_either_way(_supersedes, one, other) and _look_alike(one, other):
        return True
    if one.topic and other.topic:
        return one.topic == other.topic
    topic = one.topic or one.about_key
    if topic and topic == (other.topic or other.about_key):
        return True
    return _holds_either_way(_opens_with_shared_full_name, one, other)


def has_unshared_name(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Return whether the first quote has a name that the other lacks, even in its context and title."""
    context = " ".join((other.quote["text"], other.quote.get("before", ""), other.source["title"]))
    known_words = set(folded_words(context))
    return any(not known_words.issuperset(folded_words(name.text)) for name in one.names)


def stands_alone(quote: SourcedQuote) -> bool:
    """Return whether the sentence names its subject itself, and does not refer back to it."""
    if not quote.subject:
        return False
    reference = _BACK_REFERENCE.search(quote.passage.text)
    if reference is None:
        return True
    is_pronoun = not reference[0].casefold().startswith("the ")
    return is_pronoun and reference.start() > quote.subject[0].start


def _holds_both_ways(relation: _Relation, one: SourcedQuote, other: SourcedQuote) -> bool:
    return relation(one, other) and relation(other, one)


def _holds_either_way(relation: _Relation, one: SourcedQuote, other: SourcedQuote) -> bool:
    return relation(one, other) or relation(other, one)


def _are_plainly_about_different_things(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Check the signs that count even where both sources have the same topic."""
    in_sibling_sections = _differ_only_in_number(one.quote.get("heading", ""), other.quote.get("heading", ""))
    if in_sibling_sections and not stands_alone(one):
        return True
    return _have_other_naming_numbers(one, other) or _holds_both_ways(_has_unshared_subject, one, other)


def _seem_to_be_about_different_topics(one: SourcedQuote, other: SourcedQuote) -> bool:
    if _holds_both_ways(has_unshared_name, one, other):
        return True
    if _differ_only_in_number(one.topic, other.topic) and not _holds_either_way(
        _mentions_topic_of, one, other
    ):
        return True
    return _holds_both_ways(_has_unshared_title_word, one, other)


def _subject_within_topic(quote: SourcedQuote, opening_name: str) -> str:
    """Return the source's subject, unless the quote opens with the full name of something else."""
    about = str(quote.source.get("about", opening_name))
    has_capital = opening_name != opening_name.lower()
    names_other_thing = has_capital and about.casefold() not in quote.passage.text.casefold()
    if names_other_thing and len(quote.subject) > 1 and stands_alone(quote):
        return opening_name
    return about


def _supersedes(one: SourcedQuote, other: SourcedQuote) -> bool:
    _, _, successors = other.source.get("standing", "").partition("Superseded by ")
    return (one.source.get("label") or one.source["title"]) in successors.split(", ")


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
    if have_same_topic(one, other):
        known_words.update(other.topic.split())
    return not all(known_words.issuperset(folded_words(word.text)) for word in one.subject)


def _have_other_naming_numbers(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Return whether one word has different numbers in the quotes, as in "Orbit 2" and "Orbit 3"."""
    unshared_stems = {stem for stem, _ in _numbered_things(one) ^ _numbered_things(other)}
    numbered_in_both = set(one.naming_numbers.values()) & set(other.naming_numbers.values())
    return bool(unshared_stems & numbered_in_both)


def _numbered_things(quote: SourcedQuote) -> set[tuple[str, str]]:
    """Return the stem and the digits of each numbered thing of which the quote speaks."""
    things = set()
    for number, stem in quote.naming_numbers.items():
        if not _is_in_predicate(number, quote):
            things.add((stem, number.digits))
    return things


def _is_in_predicate(number: Number, quote: SourcedQuote) -> bool:
    """The version in "Orbit needs Python 3.9" is what is said of Orbit, and not the thing spoken of."""
    preceding_text = quote.passage.text[max(0, number.start - 40) : number.start]
    return bool(_VERB_AND_OBJECT_AT_END.search(preceding_text))


def _differ_only_in_number(title: str, other_title: str) -> bool:
    """Recognise titles such as "Season 2" and "Season 3", but not "Note 2" and "Note 3"."""
    key = name_key(title)
    other_key = name_key(other_title)
    if all(GENERIC_TITLE_WORD.fullmatch(word) for word in key.split()):
        return False
    have_same_words = _DIGIT_OR_SPACE.sub("", key) == _DIGIT_OR_SPACE.sub("", other_key)
    return have_same_words and numbers_in(key) != numbers_in(other_key)


def _mentions_topic_of(one: SourcedQuote, other: SourcedQuote) -> bool:
    return one.spellings.issuperset(other.topic.split())


def _has_unshared_title_word(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Return whether the first quote has a word of its source's topic that the other quote lacks."""
    title_words_in_quote = one.spellings.intersection(one.topic.split())
    return bool(title_words_in_quote - other.spellings)


def _may_share_topic(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Decide for sentences that depend on their sources for a subject, where the titles are not the same."""
    are_about_same = one.about_key == other.about_key
    both_have_topics = bool(one.topic and other.topic)
    if one.quote.get("before") != other.quote.get("before") and _BACK_REFERENCE.match(one.passage.text):
        return bool(one.about_key) and are_about_same and not both_have_topics
    if not both_have_topics:
        return are_about_same or not one.about_key or not other.about_key

    are_in_one_series = not set(one.topic.split()).isdisjoint(other.topic.split())
    if not are_about_same or are_in_one_series:
        return False
    if _BACK_REFERENCE.search(one.passage.text) or _BACK_REFERENCE.search(other.passage.text):
        return False
    opens_with_the = one.passage.words[0].stem == "the"
    min_shared_words = _MIN_SHARED_WORDS_AFTER_THE if opens_with_the else _MIN_SHARED_WORDS
    return len(one.wording & other.wording) >= min_shared_words
