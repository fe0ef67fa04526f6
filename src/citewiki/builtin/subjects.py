"""Choosing a source's subjects. One poor choice gathers mentions from every source, so few are made."""

import math
from collections import Counter
from dataclasses import dataclass, field

from citewiki.builtin import lexicon
from citewiki.builtin.lexicon import ENGLISH, Language
from citewiki.builtin.phrases import Phrase, inner_capitals, phrases_in
from citewiki.builtin.prose import Sentence
from citewiki.records.replies import NamedSubject
from citewiki.records.tasks import Json
from citewiki.text.names import name_key

MOST_SUBJECTS = 12


@dataclass
class Candidate:
    key: str
    uses: list[Phrase] = field(default_factory=list)


def choose_subjects(source: Json, prose: list[Sentence], language: Language) -> list[NamedSubject]:
    capitalised = {word for sentence in prose for word in inner_capitals(sentence.text)}
    found: dict[str, Candidate] = {}
    for sentence in prose:
        for phrase in phrases_in(sentence.text, language, capitalised):
            key = name_key(phrase.text)
            found.setdefault(key, Candidate(key)).uses.append(phrase)
    short = len(prose) <= 12
    title = name_key(source.get("title", ""))
    scores = {}
    for key, c in found.items():
        words = key.split()
        if not words or words[-1] in lexicon.VAGUE_NOUNS or key in lexicon.GENERIC or words[0] == name_key(source.get("label", "x")).split()[0]:
            continue
        if len(c.uses) >= (1 if short else 3) and (len(words) > 1 or ENGLISH.zipf(key) < 4 or key in title.split()):
            scores[key] = math.log1p(len(c.uses)) * (6 - min(ENGLISH.zipf(w) for w in words) + len(words))
    return [
        NamedSubject(
            name=Counter(use.text for use in found[key].uses).most_common(1)[0][0],
            type="entity" if found[key].uses[0].is_name else "concept",
            main=key == title or (short and found[key].uses[0].opens),
        )
        for key in sorted(scores, key=lambda key: -scores[key])[:MOST_SUBJECTS]
    ]
