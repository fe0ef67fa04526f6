"""Choosing a source's subjects. One poor choice gathers mentions from every source, so few are made."""

import math

import regex

from citewiki.core.records.tasks import Json
from citewiki.llm.backends.builtin.candidates import Candidate, Subject
from citewiki.llm.backends.builtin.lexicon import GENERIC
from citewiki.llm.backends.builtin.prose import LONGEST_NOTE, Sentence
from citewiki.llm.backends.builtin.terms import Cues, qualifies
from citewiki.text.frequency import zipf
from citewiki.text.names import name_key

_MOST_SUBJECTS = 12
_LEAST_MAIN = 3


def choose_subjects(
    source: Json, prose: list[Sentence], found: dict[str, Candidate], *, has_topic: bool
) -> list[Subject]:
    cues = _cues(source, prose, found)
    series = name_key(regex.sub(r"[\d\W]+$", "", source.get("label", "")))
    siblings = regex.compile(rf"\b{regex.escape(series)}(?:\b|\d)" if series else "(?!)")
    fit = [
        key for key in found if not siblings.search(key) and qualifies(key, found[key], cues[key], len(prose))
    ]
    fit = [key for key in fit if not _is_aspect(key, fit, found[key], cues[key])]
    ranked = sorted(fit, key=lambda key: -_score(key, found[key], cues[key]))[:_MOST_SUBJECTS]
    chosen = [key for key in ranked if not _is_shorthand(key, ranked, found)]
    main = [key for key in chosen if cues[key].in_focus]
    if len(prose) > LONGEST_NOTE:
        main += [key for key in chosen if cues[key].in_title or cues[key].in_heading]
        main += chosen[:_LEAST_MAIN] if len(main) < _LEAST_MAIN else []
    elif not has_topic:
        main += [key for key in chosen if cues[key].in_title or cues[key].in_heading]
        main += _leading(chosen, found, prose[0].number) if chosen else []
    return [found[key].as_subject(main=key in main) for key in chosen]


def _cues(source: Json, prose: list[Sentence], found: dict[str, Candidate]) -> dict[str, Cues]:
    title, focus = _runs(source.get("title", "")), _runs(source.get("focus", ""))
    headings = {part for sentence in prose if sentence.opens_section for part in sentence.headings}
    whole = {name_key(regex.sub(r"^[\d.]+ ", "", heading)) for heading in headings}
    within = {run for heading in headings for run in _runs(heading)}
    return {key: Cues(key in title, key in focus, key in whole, key in within) for key in found}


def _runs(text: str) -> set[str]:
    """The key of every short run of words."""
    words = name_key(text).split()
    return {" ".join(words[start : start + size]) for start in range(len(words)) for size in range(1, 7)}


def _score(key: str, candidate: Candidate, cues: Cues) -> float:
    words = key.split()
    rarity = 6 - min(zipf(word, candidate.language) for word in words) + (len(words) > 1) + candidate.is_name
    hints = (
        cues.is_heading
        + candidate.is_defined
        + len(candidate.aliases)
        + any(candidate.sentences.values()) / 2
    )
    weight = 1 + cues.in_title + 2 * cues.in_focus + 0.3 * hints + 0.1 * candidate.is_name
    return math.log1p(len(candidate.sentences)) * min(3.5, rarity) * weight


def _is_aspect(key: str, others: list[str], candidate: Candidate, cues: Cues) -> bool:
    """As "enzyme activity" is in a source about enzymes that gives it no heading or definition."""
    subject, _, noun = key.rpartition(" ")
    is_marked = cues.in_title or cues.in_focus or cues.is_heading or candidate.is_defined or candidate.is_name
    return noun in GENERIC and subject in others and not is_marked


def _is_shorthand(key: str, others: list[str], found: dict[str, Candidate]) -> bool:
    """As "the Council" is in a source that names the "Security Council"."""
    could_be = found[key].is_name and (" " in key or found[key].uses[0].before == "the")
    return could_be and any(found[o].is_name and o.endswith(f" {key}") for o in others)


def _leading(keys: list[str], found: dict[str, Candidate], first: int) -> list[str]:
    """What a note with no telling title is about: what its sentences open with, or else its first name."""
    names = [key for key in keys if found[key].is_name]
    leading = [key for key in keys if found[key].sentences.get(first) or found[key].is_defined]
    leading += [key for key in names if any(found[key].sentences.values())]
    return leading or sorted(names, key=lambda key: min(found[key].sentences))[:1]
