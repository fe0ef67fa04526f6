"""Whether a candidate is a name or a term of its field, rather than words that a source happens to repeat."""

from dataclasses import dataclass

import regex

from citewiki.builtin import lexicon
from citewiki.builtin.candidates import Candidate
from citewiki.builtin.lexicon import GENERIC, has_plural, is_adjective, is_no_noun, zipf
from citewiki.builtin.prose import LONGEST_NOTE

_PEOPLES_ENDING = regex.compile(r"\p{Ll}{2}(an|ese|ish|ic|i)$")
_CLASSIFYING_ENDING = regex.compile(r"(al|ic|ar|ary|ory|ive)$")
_RUSSIAN_INFLECTED = regex.compile(r"(ть|ся|сь|[еёую]т|л[ио]|[ыи][ехм]|ый|ая|ое|о[йм]|[ое]го|ми|но|[ое]в|[ая]х|[ую])$")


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
    if "_" in key or all(word in GENERIC or word.isdigit() or len(word) == 1 < len(words) and word.isascii() for word in words):
        return False
    if candidate.is_name:
        plausible = " " in candidate.name or _is_name_alone(candidate, cues, size)
    else:
        plausible = words[-1] not in lexicon.VAGUE_NOUNS and _is_noun(candidate)
    if size <= LONGEST_NOTE:
        return plausible and (candidate.is_name or cues.in_focus or _is_term_in_note(candidate))
    return plausible and len(candidate.sentences) >= _sentences_needed(candidate, cues, size)


def _sentences_needed(candidate: Candidate, cues: Cues, size: int) -> float:
    """The longer the source and the commoner the word, the more uses chance alone would give it."""
    name = candidate.name.lower()
    if cues.in_focus:
        return 1
    base = 1.5 + size / 100 if size < 200 else 2.5 + size / 200
    commonness = max(zipf(name, candidate.language), zipf(name + "s", candidate.language))
    if candidate.is_name or candidate.aliases:
        needed = base
    elif " " in name:
        needed = base * (2 if name.split()[-1] in GENERIC else 1.4)
    else:
        needed = max(base * 1.4, min(size, 300) * 0.06 * 2 ** (commonness - 3))
    pointed_at = 1 + cues.in_title + 0.5 * candidate.is_defined + 0.25 * cues.is_heading
    return max(2, needed / pointed_at)


def _is_term_in_note(candidate: Candidate) -> bool:
    """With nothing to count, a term shows by its place or its make: "solar cell", but not "gusty wind"."""
    *modifiers, noun = candidate.name.lower().split()
    repeated, opens = len(candidate.sentences) > 1, any(candidate.sentences.values())
    if not modifiers:
        commonness = zipf(noun, candidate.language)
        return commonness < 5 if candidate.is_defined else commonness < 4.5 and (opens or repeated)
    if repeated or opens or candidate.language != "en":
        return repeated or opens
    describing = (w for w in modifiers if is_adjective(w) or w.endswith(("ing", "y", "er")) and not has_plural(w))
    return not noun.endswith("ing") and all(map(_CLASSIFYING_ENDING.search, describing))


def _is_name_alone(candidate: Candidate, cues: Cues, size: int) -> bool:
    """Whether one capitalised word is a name, and no letter in a formula, adjective or dignified noun."""
    name = candidate.name
    word, opens = name.lower(), any(candidate.sentences.values())
    if len(name) == 1:
        return cues.in_title or candidate.is_defined or (opens and size <= LONGEST_NOTE)
    if candidate.language != "en":
        return zipf(word, candidate.language) < 4.5 and (opens or _is_noun(candidate) or name.isascii())
    if "-" in name and (last := name.rpartition("-")[2]).islower():
        return not (is_no_noun(last) or is_adjective(last) or last in GENERIC)
    if not opens and _is_people(candidate):
        return False
    if name.isupper():
        return len(set(name)) > 1 and (zipf(word) < 3.5 or len(name) <= 4)
    bare = sum(use.before not in lexicon.DETERMINERS for use in candidate.uses)
    if zipf(word) > 2 and (is_no_noun(word) or is_adjective(word) or word.endswith("ing")):
        return candidate.is_defined or (zipf(word) < 3.5 and not lexicon.can_be_verb(word) and not word.endswith(("ing", "ble"))) or (opens and size <= LONGEST_NOTE)
    ordinary = zipf(word) > 3.5 and (has_plural(word) or lexicon.can_be_verb(word))
    return not ordinary or bare >= 4 or (opens and bare > 0 and size <= LONGEST_NOTE)


def _is_people(candidate: Candidate) -> bool:
    """As "Italian" is, and "Japan" is not."""
    word = candidate.name.lower()
    before_noun = all(use.after[:1].isalpha() and not lexicon.is_function_word(use.after) for use in candidate.uses)
    looks_so = _PEOPLES_ENDING.search(word) and zipf(word.rpartition("-")[2]) > 2.5
    return bool(looks_so) and (before_noun or has_plural(word) or word.endswith("ian"))


def _is_noun(candidate: Candidate) -> bool:
    """English phrases were cut to nouns already, save for "-ing". Elsewhere an article must show it."""
    name, language = candidate.name, candidate.language
    if language in ("ru", "uk"):
        return not _RUSSIAN_INFLECTED.search(name)
    if language in ("zh", "ja"):
        return len(name) <= 8
    if language == "de" or (language == "en" and (" " in name or not name.endswith("ing"))):
        return True
    return candidate.is_defined or any(use.before in lexicon.ARTICLES for use in candidate.uses)
