"""Every word of a name must be in the evidence, in some spelling."""

from collections.abc import Iterator

import regex

from citewiki.grounding.reading.names import is_identifier, is_proper, names_in, opens_sentence
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.reading.words import Word, letters, unaccented
from citewiki.grounding.rules.trial import Trial
from citewiki.text.frequency import zipf
from citewiki.text.names import fold

_ALIKE = (
    "us usa america american united states",
    "uk britain british united kingdom",
    "england english",
    "france french",
    "netherlands dutch holland",
    "spain spanish",
    "switzerland swiss",
    "denmark danish",
    "sweden swedish",
    "finland finnish",
    "poland polish",
    "ireland irish",
    "scotland scottish scots",
    "wales welsh",
    "greece greek",
    "norway norwegian",
    "portugal portuguese",
    "philippines filipino",
    "thailand thai",
    "mon monday",
    "tue tuesday",
    "wed wednesday",
    "thu thursday",
    "fri friday",
    "sat saturday",
    "sun sunday",
)
_DERIVED = regex.compile(r"(?<=\p{L}{3})(?:ians?|eans?|ans?|ese|ish|ic|ia|ium|[aeioy])$")
_RUSSIAN_ENDING = regex.compile(r"(?<=\p{L}{3})(?:ск\p{L}{0,3}|[аеиоуыэюяйь]{1,2}(?:м|ми|х|го|му|в)?)$")
_JOINT = regex.compile(r"(?<!\d)[._]|[._](?!\d)")
_TABLE_LABEL = regex.compile(r"^[^—:;]+(?= — [^—:;]+: )|(?<= — | — .*; )[^—:;]+(?=: )")
_LONGEST_ACRONYM = 7
_PRONOUN_ZIPF = 5.4


def unfounded_name(trial: Trial) -> str | None:
    statement = trial.statement
    names = []
    for word in (*names_in(statement), *_stand_ins(trial)):
        if word.stem in trial.given_stems or trial.is_in_formula(word.start):
            continue
        if not _is_title_case(word, trial):
            names.append(word)
    if trial.is_translated:
        names = [word for word in names if is_identifier(word.text) and word.text.isascii()]
    if statement.language == "de":  # A name may be the first part of a compound.
        names = [w for w in names if not any(letters(w.text) in ground.letters for ground in trial.grounds)]
    if not names:
        return None
    given = {key for passage in trial.grounds for key in _keys_in(passage)}
    acronyms = {key for passage in trial.grounds for word in passage.words for key in _as_acronym(word)}
    abbreviated = {word for acronym, run in _runs(statement) if acronym in acronyms for word in run}
    joined = {
        word
        for pair in zip(statement.words, statement.words[1:], strict=False)
        if letters(pair[0].text + pair[1].text) in given and all(word.text[-1].isalnum() for word in pair)
        for word in pair
    }
    missing = [
        word.text
        for word in names
        if given.isdisjoint(_keys(word))
        and word not in abbreviated | joined
        and not _is_coined(word, trial)
        and not _is_given_numeral(word, trial)
    ]
    if not missing:
        return None
    listed = ", ".join(f"“{name}”" for name in dict.fromkeys(missing))
    return f"the evidence does not name {listed}: leave it out, or cite a sentence that does"


def _is_title_case(word: Word, trial: Trial) -> bool:
    """Whether an ordinary word has its capital only as part of a heading, or of a table's label."""
    if not word.text.istitle() or is_proper(word.text):
        return False
    text = trial.statement.text
    if trial.kind == "heading":
        labels = [text]
    else:
        labels = [
            found[0] for found in _TABLE_LABEL.finditer(text) if found.start() <= word.start < found.end()
        ]
    return any(all(not part[0].islower() for part in label.split() if len(part) > 3) for label in labels)


def _keys(word: Word) -> Iterator[str]:
    """Two words are one name when they share a key."""
    yield from _as_acronym(word)
    spelling = unaccented(fold(word.text))
    if is_identifier(spelling):
        yield _JOINT.sub("", spelling)
        return
    yield from (word.stem, letters(spelling), _DERIVED.sub("", spelling), _RUSSIAN_ENDING.sub("", spelling))
    yield letters(word.text.casefold().translate({ord("ä"): "ae", ord("ö"): "oe", ord("ü"): "ue"}))


def _keys_in(passage: Passage) -> Iterator[str]:
    words = passage.words
    for index, word in enumerate(words):
        yield from _keys(word)
        # "Hugging Face" for HuggingFace, and the other way round.
        parts = regex.findall(r"\p{Lu}+(?!\p{Ll})|\p{L}\p{Ll}*", word.text)
        yield from (letters(fold(part)) for part in parts if len(part) > 1)
        yield from (letters("".join(w.text for w in words[index : index + length])) for length in (2, 3))
        if is_identifier(word.text):
            yield from _identifier_parts(word.text)
        if word.text[0].isupper():
            yield word.text[0].casefold()
            yield from _other_names(word.text)
    yield from (acronym for acronym, _ in _runs(passage))


def _identifier_parts(identifier: str) -> Iterator[str]:
    """manylinux_2_17_x86_64 names x86_64, and os.path.join names os.path."""
    parts = regex.split(r"(?<=[._])", identifier.casefold())[:12]
    for first in range(len(parts)):
        for last in range(first, len(parts)):
            yield _JOINT.sub("", "".join(parts[first : last + 1]))


def _other_names(name: str) -> Iterator[str]:
    for names in map(str.split, _ALIKE):
        if {letters(name), fold(name)} & set(names) - {"united", "states", "kingdom"}:
            yield from map(fold, names)


def _runs(passage: Passage) -> Iterator[tuple[str, list[Word]]]:
    """Each run of words with its initials, taken with and without "of" and the like."""
    for first, opener in enumerate(passage.words):
        for last in range(first + 2, min(first + _LONGEST_ACRONYM, len(passage.words)) + 1):
            run = passage.words[first:last]
            if not opener.text[0].isalpha() or regex.search(
                r"[.,;:()]", passage.text[run[-2].end : run[-1].start]
            ):
                break
            for spelled in (run, [word for word in run if word.is_content or word.text.istitle()]):
                is_titled = all(word.text[0].isupper() for word in spelled)
                if len(spelled) > 1 and (is_titled or all(word.is_content for word in spelled)):
                    yield "^" + "".join(word.text[0] for word in spelled).casefold(), run


def _as_acronym(word: Word) -> Iterator[str]:
    if sum(map(str.isupper, word.text)) > 1:
        yield "^" + letters(fold(word.text))


def _stand_ins(trial: Trial) -> Iterator[Word]:
    """A first word that could be ordinary is a name where it takes the place of one: "Apple bought…"."""
    statement = trial.statement
    if statement.language != "en":
        return
    stems = {word.stem for word in statement.words}
    after_names = {
        _sequel(quote, word) for quote in trial.quotes for word in names_in(quote) if word.stem not in stems
    }
    for word in statement.words[:-2]:
        could_be_name = word.text.istitle() and zipf(word.text) < _PRONOUN_ZIPF
        if not could_be_name or not opens_sentence(word, statement):
            continue
        is_telling = any(following.is_content for following in statement.words_after(word.end)[:2])
        if is_telling and _sequel(statement, word) in after_names:
            yield word


def _sequel(passage: Passage, word: Word) -> tuple[str, ...]:
    return tuple(following.stem for following in passage.words_after(word.end)[:2])


def _is_given_numeral(word: Word, trial: Trial) -> bool:
    """As "II" is, where the evidence has "Second" or "2", and "Q3" for "third quarter"."""
    is_quarter = regex.fullmatch("Q[1-4]", word.text) and any("quar" in q.letters for q in trial.quotes)
    numeral = word.text[1:] if is_quarter else word.text
    said = {number.values for number in trial.statement.numbers if number.text == numeral}
    return any(given.values in said for given, _ in trial.given_numbers)


def _is_coined(word: Word, trial: Trial) -> bool:
    """An inference may coin a term in quotation marks, from ordinary words."""
    before, after = trial.statement.text[: word.start], trial.statement.text[word.end :]
    in_marks = regex.search(r"""(?<!\w)["“„«][\w -]*$""", before) and regex.match(
        r"""[\w ,.-]*["”“»]""", after
    )
    return trial.kind == "inference" and bool(in_marks) and not is_proper(word.text)
