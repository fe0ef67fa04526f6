"""What two like quotes say differently: a date, a figure, a negation or an opposite."""

from collections.abc import Iterator
from itertools import product, takewhile

from citewiki.grounding.reading.amounts import is_same, satisfies
from citewiki.grounding.reading.dates import Date, Day
from citewiki.grounding.reading.names import names_in
from citewiki.grounding.reading.negatives import terms_of
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.reading.words import stem
from citewiki.llm.backends.builtin.sameness import Said, has_own_name, have_one_topic

_ALIKE, _NEARLY_SAME = 0.6, 0.8
_REACH = 2
_ANY_MATTER = ("share", "money", "time")
_BEFORE_NAME = ("in", "at", "by", "from", "under")
_OPPOSITES = """
    increase/decrease increase/reduce rise/fall rose/fell higher/lower high/low more/less more/fewer
    most/least larger/smaller largest/smallest longer/shorter longest/shortest faster/slower older/younger
    oldest/youngest better/worse best/worst before/after above/below first/last maximum/minimum won/lost
    win/lose positive/negative positive/mixed negative/mixed success/failure succeeded/failed passed/failed
    true/false accepted/rejected approved/rejected allowed/forbidden allowed/prohibited permitted/forbidden
    required/optional mandatory/optional enabled/disabled included/excluded public/private open/closed
    always/never north/south east/west northern/southern eastern/western left/right profit/loss alive/dead
"""
_OPPOSED = [{stem(word, "en") for word in pair.split("/")} for pair in _OPPOSITES.split()]
_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non")


def difference(one: Said, other: Said) -> str | None:
    """What differs: a "date", a "figure" or the "statement"."""
    shared = len(one.wording & other.wording)
    sizes = len(one.wording), len(other.wording)
    is_alike = 2 * shared >= _ALIKE * sum(sizes) and (shared > 1 or one.wording == other.wording)
    is_part = shared >= max(2, _NEARLY_SAME * min(sizes))
    if is_alike and has_own_name(one, other) and has_own_name(other, one):
        return "name" if _has_other_name(one, other) else None
    dates = _other_date(one.passage, other.passage)
    if is_alike or is_part:
        figures = _other_figure(one, other)
        if dates or figures:  # Where both differ, each figure may be true of its own time.
            return None if dates and figures else "date" if dates else "figure"
        if _is_denied(one, other, _NEARLY_SAME) != _has_opposite(one, other):
            return "statement"
    return _in_other_words(one, other) if have_one_topic(one, other) else None


def _in_other_words(one: Said, other: Said) -> str | None:
    """Sources on one topic need to share only the word that says what is dated, counted or denied."""
    matter = (one.wording & other.wording) - {name.stem for name in (*one.names, *other.names)}
    for ours, theirs in _rival_times(one.passage, other.passage):
        if matter & _around(one.passage, ours) & _around(other.passage, theirs):
            return "date"
    for first, second in _rival_figures(one.passage, other.passage):
        is_same_unit = first.unit and first.unit == second.unit and first.unit.dimension not in _ANY_MATTER
        near = matter & _around(one.passage, first) & _around(other.passage, second)
        if (near or is_same_unit) and not any(_rival_times(one.passage, other.passage)):
            return "figure"
    return "statement" if len(matter) > 1 and _is_denied(one, other, 0) else None


def _around(passage: Passage, span: Number | Date) -> set[str]:
    """The nearest few words on both sides that are neither names nor numbers."""
    names = set(names_in(passage))
    sides = passage.words_before(span.start), passage.words_after(span.end)
    plain = ([w.stem for w in side if w.is_content and w.text.isalpha() and w not in names] for side in sides)
    return {stem for side in plain for stem in side[:_REACH]}


def _has_other_name(one: Said, other: Said) -> bool:
    """The same words, up to a place or an agent: "… is made in Lyon" and "… is made in Nantes"."""
    names = {name.stem for name in (*one.names, *other.names)}
    if not (one.wording ^ other.wording) <= names or _other_figure(one, other):
        return False
    if any(_rival_times(one.passage, other.passage)) or len((one.wording & other.wording) - names) < _REACH:
        return False
    ours, theirs = one.passage.words, other.passage.words
    same = list(takewhile(lambda words: words[0].stem == words[1].stem, zip(ours, theirs, strict=False)))
    lead = [word.stem for word, _ in same if word not in one.names and word.stem != "the"]
    return (
        bool(lead)
        and lead[-1] in _BEFORE_NAME
        and any(word.is_content and word.text.islower() for word, _ in same)
    )


def _other_date(one: Passage, other: Passage) -> bool:
    return any(_stand_alike(one, ours, other, theirs) for ours, theirs in _rival_times(one, other))


def _rival_times(one: Passage, other: Passage) -> Iterator[tuple[Number | Date, Number | Date]]:
    yield from _rival_dates(one, other)
    ours, theirs = ({n.values[0]: n for n in own.numbers if n.form == "year"} for own in (one, other))
    for first, second in product(ours.keys() - theirs.keys(), theirs.keys() - ours.keys()):
        if ours[first].bound == theirs[second].bound:
            yield ours[first], theirs[second]


def _rival_dates(one: Passage, other: Passage) -> Iterator[tuple[Date, Date]]:
    for ours in _unmatched(one.dates, other.dates):
        for theirs in _unmatched(other.dates, one.dates):
            if ours.bound == theirs.bound:
                yield ours, theirs


def distinct_dates(passage: Passage, other: Passage) -> set[int]:
    """Return where the dates and years start that the other passage lacks."""
    starts = {date.start for date in _unmatched(passage.dates, other.dates)}
    years = {number.values[0] for number in other.numbers if number.form == "year"}
    for number in passage.numbers:
        if number.form == "year" and number.values[0] not in years:
            starts.add(number.start)
    return starts


def _unmatched(dates: list[Date], others: list[Date]) -> list[Date]:
    days = [day for date in others for day in date.readings]
    return [date for date in dates if not any(_agree(own, day) for own in date.readings for day in days)]


def _agree(one: Day, other: Day) -> bool:
    parts = ((one.year, other.year), (one.month, other.month), (one.day, other.day))
    return all(ours == theirs or not (ours and theirs) for ours, theirs in parts)


def _other_figure(one: Said, other: Said) -> bool:
    rivals = _rival_figures(one.passage, other.passage)
    return any(_stand_alike(one.passage, ours, other.passage, theirs) for ours, theirs in rivals)


def _rival_figures(one: Passage, other: Passage) -> Iterator[tuple[Number, Number]]:
    for ours, theirs in product(distinct_figures(one, other), distinct_figures(other, one)):
        if _measure_alike(ours, theirs):
            yield ours, theirs


def distinct_figures(passage: Passage, other: Passage) -> list[Number]:
    """Those that the other neither repeats, rounds nor allows. A footnote's mark is none."""
    return [
        number
        for number in passage.numbers
        if number.form not in ("year", "embedded")
        and passage.text[max(number.start - 1, 0) : number.start] not in ("[", "^")
        and not any(_allows(number, given) or _allows(given, number) for given in other.numbers)
    ]


def _allows(said: Number, given: Number) -> bool:
    if given.form == "embedded" or said.form == "embedded":
        return False
    if said.is_comparison and not given.is_comparison:
        return satisfies(given, said)
    if not (said.values and given.values) or said.form == "version":
        return is_same(given, said)
    is_rough = said.bound == "about" or said.unit != given.unit or _digits(given) - _digits(said) > 1
    return is_same(given, said) and (is_rough or not set(said.values).isdisjoint(given.values))


def _digits(number: Number) -> int:
    """The significant ones: 650,000 rounds 652,723, but 120 is another figure than 122."""
    return len(number.values[0].normalize().as_tuple().digits)


def _measure_alike(one: Number, other: Number) -> bool:
    is_same_sort = (one.form == "version") == (other.form == "version")
    return is_same_sort and (one.unit and one.unit.dimension) == (other.unit and other.unit.dimension)


def _stand_alike(one: Passage, ours: Number | Date, other: Passage, theirs: Number | Date) -> bool:
    """Whether the same word stands close before both, or close after both."""
    after = [
        {word.stem for word in own.words_after(span.end)[:_REACH] if word.is_content}
        for own, span in ((one, ours), (other, theirs))
    ]
    opens = max(ours.start, theirs.start) < len("As of ") + 1
    return opens or bool(_lead(one, ours.start) & _lead(other, theirs.start) or after[0] & after[1])


def _lead(passage: Passage, position: int) -> set[str]:
    words = [
        word for word in passage.words_before(position) if word.is_content and not passage.in_date(word.start)
    ]
    return {word.stem for word in words[:1]}


def _is_denied(one: Said, other: Said, overlap: float) -> bool:
    """Whether one denies what the other says, in words that otherwise overlap this much."""
    ours, theirs = terms_of(one.passage), terms_of(other.passage)
    negated = [{term.stem for term in terms if term.is_negated} for terms in (ours, theirs)]
    stems = [{term.stem for term in terms} for terms in (ours, theirs)]
    content = [{term.stem for term in terms if term.is_content} for terms in (ours, theirs)]
    if len(negated[0]) == len(negated[1]) or not (negated[0] ^ negated[1]) & stems[0] & stems[1]:
        return False
    for terms in (ours, theirs):  # "does not run" and "fails to run" agree.
        at = [index for index, term in enumerate(terms) if term.stem in negated[0] ^ negated[1]]
        near = (term for index in at for term in terms[max(index - 3, 0) : index + 3])
        if any(term.is_negative and term.stem in stems[0] ^ stems[1] for term in near):
            return False
    return 2 * len(content[0] & content[1]) >= overlap * (len(content[0]) + len(content[1]))


def _has_opposite(one: Said, other: Said) -> bool:
    ours, theirs = ({word.stem for word in own.passage.words} for own in (one, other))
    only_ours, only_theirs = ours - theirs, theirs - ours
    if (
        len((only_ours | only_theirs) & (one.wording | other.wording))
        > 2 + len(one.wording & other.wording) // 4
    ):
        return False
    return any(_are_opposites(first, second) for first in only_ours for second in only_theirs)


def _are_opposites(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return {one, other} in _OPPOSED or (
        len(short) > 3 and long in (prefix + short for prefix in _NEGATIVE_PREFIXES)
    )
