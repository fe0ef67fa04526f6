"""The thing that a source's title names, if it names one."""

import regex

from citewiki.llm.backends.builtin.candidates import Candidate, Subject, SubjectName
from citewiki.llm.backends.builtin.lexicon import GENERIC, VAGUE_NOUNS, is_function_word, singular
from citewiki.llm.backends.builtin.prose import LONGEST_NOTE, Sentence
from citewiki.text.frequency import zipf
from citewiki.text.mentions import find_mentions
from citewiki.text.names import UNSPACED, WORD, fold, name_key
from citewiki.text.subject_keys import possible_keys

_LONGEST_TITLE = 12


def take_topic(title: str, prose: list[Sentence], found: dict[str, Candidate]) -> Subject | None:
    """Its spellings leave `found`, so that they do not become further subjects."""
    name = regex.sub(r"\s+\([^()]*\)$", "", title)
    key = name_key(name)
    if not prose or not 0 < len(key.split()) <= _LONGEST_TITLE:
        return None
    defined = regex.match(
        rf"(?i)(?:an? |the )?{regex.escape(name)},? ?(?:(?:is|are|was|were) |[(（是])", prose[0].text
    )
    if not defined and all(w in GENERIC or w.isdigit() or is_function_word(w) for w in key.split()):
        return None
    aliased = {name_key(alias): other for other, each in found.items() for alias in each.aliases}
    # A title has no verb, so the source's phrases tell whether it is a proper name or a plural.
    spelled_keys = [candidate_key for candidate_key in possible_keys(name) if candidate_key in found]
    candidate = found.pop(aliased.get(key, spelled_keys[0] if spelled_keys else key), None)
    if candidate and not regex.search(f"[{UNSPACED}]", name):
        topic = _as_titled(candidate, name)
    elif spelling := _spelling(name, prose, found, is_certain=bool(defined or candidate)):
        kind = "concept" if spelling.split()[-1].islower() else "entity"
        topic = Subject(SubjectName(name=spelling, type=kind), {}, is_topic=True)
    else:
        return None
    if len(prose) <= LONGEST_NOTE:
        _absorb_variants(topic, found, is_phrase=candidate is not None)
    return topic


def _as_titled(candidate: Candidate, title: str) -> Subject:
    """The text's spelling, since a title's capitals say little, but with the "The" of a work's name."""
    topic = candidate.as_subject(main=True, is_topic=True)
    if candidate.is_name and title == f"The {candidate.name}":
        topic.named.name = title
    return topic


def _spelling(name: str, prose: list[Sentence], found: dict[str, Candidate], *, is_certain: bool) -> str:
    """The name of a topic that no phrase spells, or nothing if the title only describes the source."""
    key, text = name_key(name), prose[0].text
    if is_certain or _is_spelled_out(name, prose):
        return name
    for _, start, end in find_mentions(text, {key}, key.split()):
        if start <= len("The ") and key.split()[-1] not in VAGUE_NOUNS:
            return singular(text[start].lower() + text[start + 1 : end])
    return name if _is_taken_as_read(name, prose, found) else ""


def _is_spelled_out(name: str, prose: list[Sentence]) -> bool:
    """Whether the opening holds the title with its capitals, as "Ada King Lovelace" holds "Ada Lovelace"."""
    opening = " ".join(sentence.text for sentence in prose[:2])
    own = [word for word in WORD.findall(name) if fold(word) in name_key(name).split()]
    if len(prose) <= LONGEST_NOTE and name in opening:
        return not name.islower()
    capitalised = all(not word.islower() or is_function_word(word) for word in own)
    return capitalised and set(own) <= set(WORD.findall(prose[0].text)[: len(own) + 3])


def _is_taken_as_read(name: str, prose: list[Sentence], found: dict[str, Candidate]) -> bool:
    """Whether a note stands under a name that it never repeats: "Orbit 2", then "It weighs…"."""
    words = WORD.findall(name)
    looks_named = name[0].isupper() and len(words) <= 4 and not any(word.islower() for word in words)
    vague = regex.search(r"\d{4}|_", name) or not VAGUE_NOUNS.isdisjoint(name_key(name).split())
    has_rival = any(each.is_name and each.sentences.get(prose[0].number) for each in found.values())
    return len(prose) <= LONGEST_NOTE and looks_named and not vague and not has_rival and zipf(name) < 4.8


def _absorb_variants(topic: Subject, found: dict[str, Candidate], *, is_phrase: bool) -> None:
    """A part of the topic's name, or the name in full that opens a note, is the topic again."""
    words = set(name_key(topic.named.name).split())
    for key, candidate in list(found.items()):
        own = set(key.split())
        opens_note = candidate.is_name and candidate.uses[0].opens and not is_phrase
        if (own < words and (len(own) == 1 or opens_note)) or (words < own and opens_note):
            topic.sentences.update(found.pop(key).sentences)
