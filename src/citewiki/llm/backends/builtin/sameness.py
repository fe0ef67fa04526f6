"""Whether two quotes speak of the same thing. A shared name is not enough: sibling albums share many."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import regex

from citewiki.core.records.tasks import Json
from citewiki.grounding.reading.names import names_in
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage, read
from citewiki.grounding.reading.words import Word
from citewiki.text.names import folded_words, name_key, numbers_in

_LEAST_OVERLAP = 0.55
_SHORT_WORDING, _LONG_WORDING = 3, 6
_NO_TOPIC = regex.compile(
    r"note|notiz|memo|doc|document|file|source|text|page|untitled|draft|copy|version|v|rev|revision|final|new|old"
    r"|first|second|other|report|meeting|minute|update|article|item|entry|passage|clipping|post|mail|email|re|fwd"
    r"|summary|account|the|of|on|about|from|md|txt|\p{Latin}|\d+|\w*\d[a-z]+\d\w*|(?:note|doc|file|src|\w)_?\d+"
)
_POINTS_BACK = regex.compile(
    r"(?i)\b(?:it|its|he|his|she|her|they|their|this|these|er|sie|il|elle|он|она)\b"
    r"|\bthe (?:\w+ )?(?:album|song|single|film|movie|season|series|episode|show"
    r"|game|book|novel|band|team|club|company|work)\b"
)
_OPENING_PHRASE = regex.compile(r"(?:In|On|At|As of|By|Since|During|According to) [^,]{1,50}, ?")
_COPY_NUMBER = regex.compile(r"\(\d\)$")
_BEFORE_SUBJECT = 3


@dataclass(frozen=True)
class Said:
    """A quote and its source, as the task gives them."""

    quote: Json
    source: Json

    @cached_property
    def passage(self) -> Passage:
        return read(self.quote["text"], self.source.get("language", ""))

    @cached_property
    def spellings(self) -> frozenset[str]:
        return frozenset(folded_words(self.quote["text"]))

    @cached_property
    def names(self) -> list[Word]:
        return list(names_in(self.passage))

    @cached_property
    def wording(self) -> frozenset[str]:
        """The stems of its words, without numbers and dates."""
        spans = [range(own.start, own.end) for own in self.passage.numbers if own.form != "embedded"]
        return frozenset(
            word.stem
            for word in self.passage.words
            if word.is_content
            and not (word.text[0].isdigit() or self.passage.in_date(word.start))
            and not any(word.start in span for span in spans)
        )

    @cached_property
    def labels(self) -> dict[Number, str]:
        """The numbers that name a thing, as in "Orbit 2", each with the word before it."""
        labels = {}
        for number in self.passage.numbers:
            before = self.passage.words_before(number.start)[:1]
            is_bare = not number.unit and number.bound == "exactly" and not self.passage.in_date(number.start)
            follows = before and self.passage.text[before[0].end : number.start] in (" ", "-", " #")
            if follows and is_bare and (number.form == "version" or _takes_a_number(before[0], self.passage)):
                labels[number] = before[0].stem
        return labels

    @cached_property
    def topic(self) -> str:
        """The key of what the source's title names. "Note 12" names nothing."""
        words = name_key(_COPY_NUMBER.sub("", self.source["title"]).replace("_", " ")).split()
        telling = [word for word in words if not _NO_TOPIC.fullmatch(word)]
        numbered = {word for before, word in pairwise(words) if before in telling and word[0].isdigit()}
        years = {word for word in words if len(word) == 4 and word.isdigit()}
        return " ".join(word for word in words if word in {*telling, *numbered, *years}) if telling else ""

    @cached_property
    def subject(self) -> list[Word]:
        """The name that the sentence opens with."""
        phrase = _OPENING_PHRASE.match(self.passage.text)
        words = self.passage.words_after(phrase.end() if phrase else 0)
        start = next(
            (at for at, word in enumerate(words[: _BEFORE_SUBJECT + 1]) if word in self.names), len(words)
        )
        end = next((at for at in range(start, len(words)) if words[at] not in self.names), len(words))
        is_first_name = start == 1 and end > 1 and words[0].is_content and words[0].text.istitle()
        return words[start - is_first_name : end]


def shared_subject(one: Said, other: Said) -> str | None:
    """What both speak of: its name, "" if it has none, or None if they may speak of different things."""
    if not _look_alike(one, other) and not have_one_topic(one, other):
        return None
    if _are_siblings(one.quote.get("heading", ""), other.quote.get("heading", "")) and not stands_alone(one):
        return None
    if _number_other_things(one, other):
        return None
    name = one.passage.text[one.subject[0].start : one.subject[-1].end] if one.subject else ""
    if _has_own_subject(one, other) and _has_own_subject(other, one):
        return None
    if have_one_topic(one, other):
        about = str(one.source.get("about", name))
        is_other_thing = name != name.lower() and about.casefold() not in one.passage.text.casefold()
        return name if is_other_thing and len(one.subject) > 1 and stands_alone(one) else about
    if has_own_name(one, other) and has_own_name(other, one):
        return None
    if _are_siblings(one.topic, other.topic) and not (_holds_topic(one, other) or _holds_topic(other, one)):
        return None
    if _names_own_topic(one, other) and _names_own_topic(other, one):
        return None
    if stands_alone(one) and stands_alone(other):
        return None if _has_own_subject(one, other) or _has_own_subject(other, one) else name
    return name if _may_share_topic(one, other) else None


def have_one_topic(one: Said, other: Said) -> bool:
    """By succession, by their titles or, where those say nothing, by a name that both hold."""
    if (_supersedes(one, other) or _supersedes(other, one)) and _look_alike(one, other):
        return True
    if one.topic and other.topic:
        return one.topic == other.topic
    ours, theirs = (own.topic or name_key(own.source.get("about", "")) for own in (one, other))
    if ours and ours == theirs:
        return True
    return any(
        len(own.subject) > 1 and stands_alone(own) and {word.stem for word in own.subject} <= rest.wording
        for own, rest in ((one, other), (other, one))
    )


def _supersedes(one: Said, other: Said) -> bool:
    successors = other.source.get("standing", "").partition("Superseded by ")[2]
    return (one.source.get("label") or one.source["title"]) in successors.split(", ")


def _look_alike(one: Said, other: Said) -> bool:
    """A quick test that spares most pairs a close reading."""
    ours, theirs = (
        {
            word[:4]
            for word in own.spellings
            if not word[0].isdigit() and not (word.isascii() and len(word) < 4)
        }
        for own in (one, other)
    )
    both_count = all(any(word[0].isdigit() for word in own.spellings) for own in (one, other))
    return len(ours & theirs) >= _LEAST_OVERLAP * (min if both_count else max)(len(ours), len(theirs))


def _takes_a_number(word: Word, passage: Passage) -> bool:
    is_numbered = regex.fullmatch(
        r"(?i)season|series|episode|part|volume|chapter|phase|step|model|room|no", word.text
    )
    return (
        bool(is_numbered)
        or (word.is_content and word.text[0].isupper() and passage.language != "de")
        or word in names_in(passage)
    )


def has_own_name(one: Said, other: Said) -> bool:
    context = " ".join((other.quote["text"], other.quote.get("before", ""), other.source["title"]))
    known = set(folded_words(context))
    return any(not known.issuperset(folded_words(name.text)) for name in one.names)


def _has_own_subject(one: Said, other: Said) -> bool:
    known = other.spellings.union(other.topic.split() if have_one_topic(one, other) else ())
    return not all(known.issuperset(folded_words(word.text)) for word in one.subject)


def _number_other_things(one: Said, other: Said) -> bool:
    """ "Orbit 2" is not "Orbit 3". But the version in "Orbit needs Python 3.9" is what is said of Orbit."""
    ours, theirs = (
        {(word, number.digits) for number, word in own.labels.items() if not _is_a_value(number, own)}
        for own in (one, other)
    )
    return bool({word for word, _ in ours ^ theirs} & set(one.labels.values()) & set(other.labels.values()))


def _is_a_value(number: Number, said: Said) -> bool:
    lead = said.passage.text[max(0, number.start - 40) : number.start]
    return bool(
        regex.search(r"\b(?:requires?|needs?|uses?|runs? on|supports?|at least|is|are) (?:\S+ ){1,2}$", lead)
    )


def _are_siblings(one: str, other: str) -> bool:
    ours, theirs = name_key(one), name_key(other)
    is_alike = regex.sub(r"[\d ]", "", ours) == regex.sub(r"[\d ]", "", theirs)
    is_topic = not all(map(_NO_TOPIC.fullmatch, ours.split()))
    return is_topic and is_alike and numbers_in(ours) != numbers_in(theirs)


def _holds_topic(one: Said, other: Said) -> bool:
    return one.spellings.issuperset(other.topic.split())


def _names_own_topic(one: Said, other: Said) -> bool:
    """Whether the sentence holds a word that sets its source's title apart, and that the other lacks."""
    return bool((set(one.topic.split()) & one.spellings) - other.spellings)


def stands_alone(said: Said) -> bool:
    """Whether the sentence names its subject itself."""
    if not said.subject:
        return False
    back = _POINTS_BACK.search(said.passage.text)
    return back is None or (
        back.start() > said.subject[0].start and not back[0].casefold().startswith("the ")
    )


def _may_share_topic(one: Said, other: Said) -> bool:
    """For sentences that lean on their sources, whose titles are not the same."""
    ours, theirs = (name_key(own.source.get("about", "")) for own in (one, other))
    if one.quote.get("before") != other.quote.get("before") and _opens_with_pronoun(one):
        return bool(ours) and ours == theirs and not (one.topic and other.topic)
    if one.topic and other.topic:
        are_of_a_series = not set(one.topic.split()).isdisjoint(other.topic.split())
        if (
            ours != theirs
            or are_of_a_series
            or any(_POINTS_BACK.search(own.passage.text) for own in (one, other))
        ):
            return False
        is_definite = one.passage.words[0].stem == "the"
        return len(one.wording & other.wording) >= (_LONG_WORDING if is_definite else _SHORT_WORDING)
    return ours == theirs or not (ours and theirs)


def _opens_with_pronoun(said: Said) -> bool:
    return bool(_POINTS_BACK.match(said.passage.text))
