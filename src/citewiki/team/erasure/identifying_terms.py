"""The names and words that tell of the erased sources: those that nothing which stays has too."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path, PurePosixPath

import regex

from citewiki.pipeline.transaction import Transaction
from citewiki.render.links import full_title
from citewiki.store import ledger
from citewiki.team.erasure.targets import Target, files_of
from citewiki.text.frequency import zipf
from citewiki.text.phrase_matcher import Phrase, PhraseMatcher, name_phrases, sentence_phrases, words
from citewiki.text.spellings import Spellings, parts_of

_RARE, _SHORTEST_RARE = 3.0, 5
"""Rarer than once in a million words, and of so many characters."""
_COMMON = 4.5
"""An everyday word tells nothing, though it be a file's name or a subject."""
_FAMILIAR = 4.0
"""A rarer word of a name tells of its bearer alone, in small letters too."""
_CAPITALS = regex.compile(r"(?<=[\w,.] )(?<!\w{4}\. )\p{Lu}[\w'’]+|\p{Lu}[\w'’]+(?= \p{Lu})")
_SMALL_WORD = regex.compile(r"(?<!\S)\p{Ll}+(?=[,.]?(?!\S))")
_COPIED = 0.2
_OWN_WORDS = """builtin citewiki comparisons concepts digest digests entities erase erased html ingest
json ledger lint operations overview pdf queries raw text themes txt versions wiki"""


@dataclass(frozen=True)
class IdentifyingTerms:
    traces: PhraseMatcher
    titles: set[str]
    cited: PhraseMatcher
    """Their titles, though other sources cite them."""
    mentioning: list[str]
    """The origins of other sources that hold one of their titles, or much of their text."""
    parts: Spellings
    """Each word of their names, in any form. "Brown" may be another's, so these are listed, not erased."""


def find_tells(transaction: Transaction, targets: list[Target], paths: set[str]) -> IdentifyingTerms:
    """`paths` are those of the files that go."""
    titles = {title for own in targets for title in _titles(own) if title}
    sentences = {text for own in targets for block in own.blocks for text in block.sentences}
    names = {name for own in targets for name in _names(own)}
    passages, rare = sentence_phrases(sentences), _rare_words(targets, [*sentences, *titles, *names])
    telling = {own for own in name_phrases(titles) if _may_tell(own) and (len(own) > 1 or own in rare)}
    named = _name_parts((name for own in targets for name in _proper_names(own)), sentences)
    parts = named | _name_parts((run for text in sentences for run in _CAPITALS.findall(text)), sentences)
    surnames = name_phrases(own for own in named if zipf(own) < _FAMILIAR)
    tells = frozenset(filter(_may_tell, passages | rare | surnames | name_phrases([*titles, *names])))
    everything = PhraseMatcher(tells | name_phrases(parts))
    shared = {phrase for text in _own_wording() for phrase in everything.found_in(text)}
    mentioning, cited = [], frozenset(telling - shared)
    for origin, text, about in _other_sources(transaction, {own.id for own in targets}):
        found = set(everything.found_in(text))
        namesakes = set(everything.found_in(about))
        shared |= found | namesakes
        cited -= namesakes
        if not found.isdisjoint(telling) or len(found & passages) > _COPIED * len(passages):
            mentioning.append(origin)
    ids = name_phrases(own.id for own in targets)
    links = frozenset(path.removesuffix(".md") for path in paths)
    own_parts = Spellings(own for own in parts if words(own) not in shared)
    return IdentifyingTerms(
        PhraseMatcher(tells - shared | ids, links), titles, PhraseMatcher(cited), mentioning, own_parts
    )


def _may_tell(phrase: Phrase) -> bool:
    """A date or a count may stand anywhere in a vault."""
    if len(phrase) <= 3 and all(word.isdecimal() and len(word) <= 4 for word in phrase):
        return False
    return len(phrase) > 1 or (len(phrase[0]) > 2 and zipf(phrase[0]) < _COMMON)


def _titles(target: Target) -> Iterator[str]:
    yield from (target.title, *target.titles)
    for source in (own.source for own in target.dossiers):
        yield from (source.metadata.title, source.metadata.label, full_title(source))


def _names(target: Target) -> Iterator[str]:
    for origin in target.origins:
        file = PurePosixPath(files_of(origin)[-1])
        yield from (file.name, file.stem, origin.partition("#")[2], origin * ("://" in origin))
    for dossier in target.dossiers:
        source, about = dossier.source, dossier.source.metadata
        yield from (source.slug, source.note, *about.aliases, *about.authors)
        yield from (name for own in dossier.reading.subjects for name in (own.name, *own.aliases))


def _proper_names(target: Target) -> Iterator[str]:
    yield from (block.place.speaker for block in target.blocks)
    for dossier in target.dossiers:
        yield from dossier.source.metadata.authors
        yield from (name for own in dossier.reading.subjects for name in (own.name, *own.aliases))


def _name_parts(names: Iterable[str], sentences: set[str]) -> set[str]:
    """A word that the text also has in small letters, outside addresses, names nobody."""
    small = {word for text in sentences for word in _SMALL_WORD.findall(text)}
    return {part for name in names for part in parts_of(name) if part.lower() not in small}


def _rare_words(targets: list[Target], texts: list[str]) -> set[Phrase]:
    stated = {own.source.metadata.language for target in targets for own in target.dossiers}
    languages = {"en", *filter(None, stated)}
    said = {word for text in texts for word in words(text) if len(word) >= _SHORTEST_RARE}
    return {(word,) for word in said if all(zipf(word, own) < _RARE for own in languages)}


def _other_sources(transaction: Transaction, ids: set[str]) -> Iterator[tuple[str, str, str]]:
    """The origin, the text and the names of each."""
    sources = [own for own in transaction.view.sources() if own.id not in ids]
    for done, source in enumerate(sources):
        transaction.report.progress("Comparing with other sources", done, len(sources))
        text = "\n".join(
            own for block in ledger.blocks(transaction.vault, source.id) for own in block.sentences
        )
        dossier = ledger.source_record(transaction.vault, source.id)
        other = Target(source.id, source.origin, dossiers=[dossier])
        yield source.origin, text, "\n".join([source.origin, *_titles(other), *_names(other)])


def _own_wording() -> Iterator[str]:
    """What citewiki writes into every vault tells of no source."""
    yield _OWN_WORDS
    for folder in ("words", "presets", "workflows"):
        for file in Path(str(files("citewiki.store.schema") / folder)).rglob("*"):
            if file.suffix in (".md", ".toml"):
                yield file.read_text(encoding="utf-8")
