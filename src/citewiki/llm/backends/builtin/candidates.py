"""Every phrase of a source, gathered by the name that it spells."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

import regex

from citewiki.llm.backends.builtin.aliases import abbreviations
from citewiki.llm.backends.builtin.lexicon import (
    ARTICLES,
    GENERIC,
    has_plural,
    is_adjective,
    is_function_word,
    is_no_noun,
    singular,
)
from citewiki.llm.backends.builtin.phrases import Phrase, inner_capitals, phrases_in, tokens_of
from citewiki.llm.backends.builtin.prose import Sentence
from citewiki.text.frequency import zipf
from citewiki.text.names import name_key
from citewiki.text.stems import snowball_stem
from citewiki.text.subject_keys import NameUsage, unmarked

_PERSONAL_NAME = regex.compile(r"(\p{Lu}\p{Ll}+)(?: \p{Lu}(?:\p{Ll}+|\.))? (\p{Lu}\p{Ll}+)")
_DEFINING_VERBS = frozenset({"is", "are", "refers", "means", "ist", "est", "é", "es", "è", "—", "是"})
_STEMMED = frozenset({"de", "es", "fr", "it", "nl", "pt", "ru"})


@dataclass
class SubjectName:
    """A subject as the reply to `read` lists it."""

    name: str
    type: str
    main: bool = True
    aliases: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Subject:
    named: SubjectName
    sentences: dict[int, bool]
    is_topic: bool = False
    """The source as a whole is about it."""


@dataclass
class Candidate:
    language: str
    uses: list[Phrase] = field(default_factory=list)
    sentences: dict[int, bool] = field(default_factory=dict)
    """The sentences that hold it in any spelling, and whether it opens each."""
    aliases: list[str] = field(default_factory=list)
    keeps_ending: bool = False
    """It looks like a plural, but the source writes it as a proper name."""

    @cached_property
    def telling_uses(self) -> list[Phrase]:
        """Those whose capitals are their own, if there are any."""
        return [use for use in self.uses if use.before] or self.uses

    @cached_property
    def is_name(self) -> bool:
        if self.keeps_ending:
            return True
        uses = self.telling_uses
        if self.language == "de" and uses[0].text.istitle():
            # Every noun has a capital. A name is known in English too, or is short and new.
            words = uses[0].text.split()
            foreign = any(zipf(word) > 2.5 or (len(word) < 9 and not zipf(word, "de")) for word in words)
            return foreign and (len(words) > 1 or not any(use.before in ARTICLES for use in uses))
        return 3 * sum(use.is_name for use in uses) > 2 * len(uses) or any(
            map(_keeps_small_letter, self.uses)
        )

    @cached_property
    def is_defined(self) -> bool:
        return any(use.opens and use.after in _DEFINING_VERBS and use.before != "the" for use in self.uses)

    @cached_property
    def name(self) -> str:
        """The most used spelling, in the singular."""
        plain = [use for use in self.telling_uses if not use.is_name or "-" in use.text]
        uses = plain if plain and not self.is_name else self.telling_uses
        spellings = Counter(use.text for use in uses)
        name = spellings.most_common(1)[0][0]
        if self.keeps_ending:
            return name
        if name.endswith("s") and name[:-1] in spellings:
            return name[:-1]
        if self.language != "en":
            return name
        # "Falcon ships in May" may open with a name, which "Solar cells…" and "Enzymes…" do not.
        common = not self.is_name and (" " in name or singular(name.lower()) != name.lower())
        return singular(name[0].lower() + name[1:] if common else name)

    def absorb(self, other: "Candidate") -> None:
        self.sentences = other.sentences | self.sentences

    def as_subject(self, *, main: bool, is_topic: bool = False) -> Subject:
        kind = "entity" if self.is_name else "concept"
        named = SubjectName(name=self.name, type=kind, main=main, aliases=self.aliases)
        return Subject(named, self.sentences, is_topic)


def _keeps_small_letter(use: Phrase) -> bool:
    """Only a name opens a sentence without a capital, as in "npm is…"."""
    is_subject = not use.before and use.after in ("is", "was", "has", "does", "will", "can")
    return is_subject and use.text.islower() and use.text.isalnum() and zipf(use.text) < 3.7


def gather(prose: list[Sentence], language: str) -> dict[str, Candidate]:
    tokens = {sentence.number: tokens_of(sentence.text, language) for sentence in prose}
    capitalised = {word for each in tokens.values() for word in inner_capitals(each)}
    usage = NameUsage(sentence.text for sentence in prose)
    found: dict[str, Candidate] = defaultdict(lambda: Candidate(language))
    for number, each in tokens.items():
        for phrase in phrases_in(each, language, capitalised):
            key = _key_of_phrase(phrase, usage, language)
            candidate = found[key]
            candidate.keeps_ending = key != unmarked(key)
            candidate.uses.append(phrase)
            candidate.sentences.setdefault(number, phrase.opens)
    # A proper name needs its own key only where the source also has the common noun.
    for key in list(found):
        if unmarked(key) not in found:
            found[unmarked(key)] = found.pop(key)
    if language in _STEMMED:
        _join_inflections(found, language)
    _join_surnames(found)
    if language == "en":
        _complete_names(found)
    for sentence in prose:
        for long, short in abbreviations(sentence.text, language):
            _join_abbreviation(found, long, short)
    return {key: candidate for key, candidate in found.items() if key and candidate.uses}


def _key_of_phrase(phrase: Phrase, usage: NameUsage, language: str) -> str:
    """A phrase in lower case is a term, unless it is the subject of its sentence, as in "pandas is"."""
    is_term = phrase.text.islower() and not _keeps_small_letter(phrase)
    if is_term or (language != "en" and not phrase.is_name):
        return name_key(phrase.text)
    return usage.subject_key(phrase.text)


def _join_inflections(found: dict[str, Candidate], language: str) -> None:
    """Of forms with one stem, the shortest is most often the dictionary's."""
    shortest: dict[tuple[str, ...], str] = {}
    for key in sorted(found, key=len):
        stems = tuple(snowball_stem(word, language) for word in key.split())
        kept = shortest.setdefault(stems, key)
        if kept != key and len(key) - len(kept) <= 2 * len(key.split()):
            found[kept].absorb(found.pop(key))


def _join_surnames(found: dict[str, Candidate]) -> None:
    """Once "Marie Curie" is named, "Curie" means her, but in this source only: it is no alias."""
    for candidate in list(found.values()):
        parts = _PERSONAL_NAME.fullmatch(candidate.uses[0].text)
        if not parts or (first := parts[1].lower()) in GENERIC or is_adjective(first) or has_plural(first):
            continue
        short = found.get(name_key(parts[2]))
        if not short or short is candidate or not all(use.text[0].isupper() for use in short.uses):
            continue
        if min(short.sentences) >= min(candidate.sentences) or (
            len(candidate.uses) > 1 and zipf(parts[2]) < 2
        ):
            candidate.absorb(found.pop(name_key(parts[2])))


def _complete_names(found: dict[str, Candidate]) -> None:
    """A name that is only ever "the Krebs cycle" is no subject without its noun."""
    for key, candidate in list(found.items()):
        noun = candidate.uses[0].after
        always = all(use.is_name and use.before in ARTICLES and use.after == noun for use in candidate.uses)
        is_noun = (
            noun.islower() and noun == singular(noun) and not (is_function_word(noun) or is_no_noun(noun))
        )
        if (
            always
            and len(candidate.uses) > 1
            and is_noun
            and noun not in GENERIC
            and not regex.search("(ing|al|ic)$", noun)
        ):
            uses = [replace(use, text=f"{use.text} {noun}", after="") for use in found.pop(key).uses]
            found[name_key(uses[0].text)] = Candidate("en", uses, candidate.sentences)


def _join_abbreviation(found: dict[str, Candidate], long: str, short: str) -> None:
    """The more used form takes the other as its alias. Two letters mean too many things to be either."""
    by_use = sorted((short, long), key=lambda form: len(found[name_key(form)].uses))
    alias, name = by_use if len(singular(short)) > 2 else (short, long)
    kept, other = found[name_key(name)], found[name_key(alias)]
    if kept.uses and kept is not other and not kept.aliases and not other.aliases:
        kept.aliases += [singular(alias)] if len(singular(alias)) > 2 else []
        kept.absorb(found.pop(name_key(alias)))
