"""Whether a candidate is a name or a term of its field, rather than words that a source happens to repeat."""

from dataclasses import dataclass

import regex

from citewiki.llm.backends.builtin import lexicon
from citewiki.llm.backends.builtin.candidates import Candidate
from citewiki.llm.backends.builtin.lexicon import (
    GENERIC,
    has_plural,
    is_adjective,
    is_function_word,
    is_no_noun,
)
from citewiki.llm.backends.builtin.prose import LONGEST_NOTE
from citewiki.text.frequency import zipf

_LONGEST_ARTICLE = 50
_NUMBERING = regex.compile(r"[\d.]+|[a-z]")
_QUALIFIED = regex.compile(r"(non|lower|higher) \w+ ")
"""A "non-variant wheel" is a kind of wheel, and no topic of its own."""
_PEOPLES_ENDING = regex.compile(r"\p{Ll}{2}(an|ese|ish|ic|i)$")
_CLASSIFYING_ENDING = regex.compile(r"(al|ic|ar|ary|ory|ive)$")
_RUSSIAN_INFLECTED = regex.compile(
    r"(ть|ся|сь|[еёую]т|л[ио]|[ыи][ехм]|ый|ая|ое|о[йм]|[ое]го|ми|но|[ое]в|[ая]х|[ую])$"
)
_RUSSIAN_INFLECTED_NAME = regex.compile(r"([оеы]м|ого|ии|[еыую])$")


@dataclass(frozen=True, slots=True)
class Cues:
    """What points at a candidate, beyond its uses."""

    in_title: bool
    in_focus: bool
    is_heading: bool
    in_heading: bool


def qualifies(key: str, candidate: Candidate, cues: Cues, size: int) -> bool:
    """`size` is the number of sentences in the source."""
    words = key.split()
    if "_" in key or all(word in GENERIC or (_NUMBERING.fullmatch(word) and word != key) for word in words):
        return False
    if _QUALIFIED.match(key):
        return False
    if candidate.is_name:
        plausible = _is_name(candidate, cues, in_note=size <= LONGEST_NOTE)
    else:
        plausible = words[-1] not in lexicon.VAGUE_NOUNS and _is_noun(candidate)
    if not plausible or cues.in_focus:
        return plausible
    if size <= LONGEST_NOTE:
        return candidate.is_name or _is_term_in_note(candidate)
    return _is_used_enough(candidate, cues, size)


def _is_used_enough(candidate: Candidate, cues: Cues, size: int) -> bool:
    count, is_long = len(candidate.sentences), size > _LONGEST_ARTICLE
    is_single, commonness = " " not in candidate.name, _commonness(candidate)
    if candidate.is_defined and not is_long and commonness < 3.7:
        return True
    is_plain = not (candidate.is_name or candidate.aliases or (is_single and commonness < 2.3))
    in_title = cues.in_title * (0.4 if is_plain and is_single and size > 2 * LONGEST_NOTE else 1)
    pointed_at = 1 + in_title + 0.4 * candidate.is_defined + 0.25 * cues.is_heading
    needed = _sentences_needed(candidate, cues, size) / pointed_at
    if is_long and is_plain and in_title < 1:
        return count >= max(5, 1.1 * needed)
    return count >= max(2, round(needed))


def _sentences_needed(candidate: Candidate, cues: Cues, size: int) -> float:
    """The longer the source and the commoner the words, the more uses chance alone would give a phrase."""
    for_name = min(1.4 + size / 70, 3 + size / 200)
    if candidate.is_name or candidate.aliases:
        return for_name
    *modifiers, noun = candidate.name.lower().split()
    if modifiers:
        first = modifiers[0].rpartition("-")[2]
        describes = is_adjective(first) or _CLASSIFYING_ENDING.search(first) or "-" in modifiers[0]
        doubts = (noun in GENERIC) + (zipf(first) > 4 and not has_plural(first)) + (not cues.in_heading)
        doubts += 2 * bool(describes and not (cues.is_heading or cues.in_title))
        return for_name * (1.2 + doubts * min(0.7, size / 150))
    commonness = _commonness(candidate)
    share = 0.06 * 2 ** (commonness - 3)
    doubt = 1.5 if size > _LONGEST_ARTICLE and commonness > 3 and not cues.in_title else 1
    return doubt * max(1.4 * for_name, share * min(size, 300))


def _commonness(candidate: Candidate) -> float:
    return max(zipf(candidate.name + ending, candidate.language) for ending in ("", "s"))


def _is_term_in_note(candidate: Candidate) -> bool:
    """With nothing to count, a term shows by its place or its make: "solar cell", but not "gusty wind"."""
    *modifiers, noun = candidate.name.lower().split()
    language, repeated = candidate.language, len(candidate.sentences) > 1
    openers = {use.before for use in candidate.uses if use.opens} - {"the"}
    opens = candidate.is_defined or bool(openers if language == "en" else openers - {""})
    if not modifiers:
        return zipf(noun, language) < (
            4.8 if candidate.is_defined else 4.5 if opens else 4 if repeated else 0
        )
    if repeated or opens or language != "en":
        return repeated or opens
    if "of" in modifiers or (candidate.uses[0].opens and candidate.uses[0].text.endswith("s")):
        return False
    describing = [word for word in modifiers if is_adjective(word) or word.endswith(("ing", "y", "er"))]
    return not noun.endswith("ing") and all(
        has_plural(w) or _CLASSIFYING_ENDING.search(w) for w in describing
    )


def _is_name(candidate: Candidate, cues: Cues, *, in_note: bool) -> bool:
    """Whether the capitals mark a name, and no letter in a formula, adjective or dignified noun."""
    name, language = candidate.name, candidate.language
    leads = candidate.is_defined or (in_note and any(use.opens and not use.before for use in candidate.uses))
    if len(name) == 1:
        return leads or cues.in_title
    if language != "en":
        inflected = language == "ru" and _RUSSIAN_INFLECTED_NAME.search(name)
        return (leads or not inflected) and (" " in name or zipf(name, language) < 5)
    last = name.rpartition("-")[2]
    if (last.islower() and last != name and (is_no_noun(last) or is_adjective(last))) or _is_people(
        candidate
    ):
        return False
    if " " in name:
        return True
    if name.isupper():
        return len(set(name)) > 1 and (zipf(name) < 3.5 or len(name) <= 4)
    if leads:
        return not is_function_word(name)
    word = name.lower()
    if not lexicon.is_ordinary(word):
        return in_note or not name.istitle() or any(use.before for use in candidate.uses)
    # "Apple" and "Python" go without an article, and "the Council" does not.
    bare = sum(use.before.isalpha() and use.before not in lexicon.DETERMINERS for use in candidate.uses)
    return bare >= max(2 if in_note else 4, len(candidate.uses) / 3) and not (
        is_adjective(word) or word.endswith("ing")
    )


def _is_people(candidate: Candidate) -> bool:
    """As "Italian" and "South Korean" are, and "Japan" is not."""
    *before, word = regex.split("[ -]", candidate.name.lower())
    if zipf(word) < 2.5 or not all(w in GENERIC or _PEOPLES_ENDING.search(w) for w in before):
        return False
    describes = all(
        use.after[:1].isalpha() and not (use.opens or is_function_word(use.after)) for use in candidate.uses
    )
    has_members = word.endswith("an") and zipf(word + "s") > max(2.5, zipf(word) - 1.2)
    return has_members or (describes and bool(_PEOPLES_ENDING.search(word)))


def _is_noun(candidate: Candidate) -> bool:
    """English phrases were cut to nouns already, save for some endings. Elsewhere an article must show it."""
    name, language = candidate.name, candidate.language
    if language in ("ru", "uk"):
        return not _RUSSIAN_INFLECTED.search(name)
    if language in ("zh", "ja"):
        return len(name) <= 8
    if language == "de" or (language == "en" and (" " in name or not name.endswith(("ing", "ble", "ic")))):
        return True
    # In English, "an editable install" must not make a noun of "editable".
    alone = (
        use
        for use in candidate.uses
        if language != "en" or not use.after.isalpha() or is_function_word(use.after)
    )
    with_article = sum(use.before in lexicon.ARTICLES for use in alone)
    return candidate.is_defined or with_article > (len(candidate.uses) / 3 if language == "en" else 0)
