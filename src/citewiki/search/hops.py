"""The links from a passage to others: replacements, titles that it names, and passages about its names."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from citewiki.core.records.sources import Quote
from citewiki.search.keywords import rarest_stems
from citewiki.search.passage_reader import Passage, PassageReader, any_of
from citewiki.search.question import Question
from citewiki.search.terms import terms
from citewiki.search.titles import titles_in
from citewiki.text.names import name_key

_WORD = r"\p{Lu}(?:[\w-]|[.&'’](?!s\b)\w)+"
_NAME = regex.compile(rf"{_WORD}(?: (?:(?:of|de|von|van|del|la) )?{_WORD}| \d+\b)*")
_MOST_NAMES = 24
_PASSAGES_PER_NAME = 10
_LEAST_RARITY = 0.3

Kind = Literal["replaces", "names", "is about"]


@dataclass(frozen=True, slots=True)
class Link:
    """A way from one passage to another."""

    target: Passage
    kind: Kind
    """The name is the target's title ("names"), or is in its opening ("is about")."""
    name: str
    rarity: float = 1
    """A name that few passages hold is a strong link. This runs from 0 to 1."""


def links_from(
    reader: PassageReader, question: Question, passage: Passage, *, only_successors: bool
) -> Iterator[Link]:
    """Yield the links to the sources that replace the passage's source, and to those about a name in it."""
    view = reader.view
    keywords = any_of(rarest_stems(question.words))
    source_id = passage.source or ""
    for successor in view.successors(source_id):
        if reader.scope.includes(view, successor.id):
            title = view.source(source_id).metadata.short_title
            for target in reader.within(successor.id).matching(keywords, _PASSAGES_PER_NAME):
                yield Link(target, kind="replaces", name=title)
    if only_successors:
        return
    for name in _names_to_follow(reader, question, passage):
        phrase = " ".join(terms(name, passage.language))
        rarity = question.rarity(reader.count(any_of([phrase]))) / question.rarity(1)
        named = reader.named(name_key(name)) if name_key(name) != passage.name else []
        about = []
        if rarity > _LEAST_RARITY and not question.holds(name):
            sharing = reader.matching(f"{any_of([phrase])} AND {keywords}", _PASSAGES_PER_NAME)
            about = [target for target in sharing if _opens_with(target, phrase)]
        for target in (*named, *about):
            if target.source not in (None, source_id):
                yield Link(target, kind="names" if target in named else "is about", name=name, rarity=rarity)


def _opens_with(passage: Passage, phrase: str) -> bool:
    """Tell whether the phrase is in the passage's title or its first two sentences."""
    return phrase in " ".join([passage.title, *passage.words.split("\n")[:2]])


def _names_to_follow(reader: PassageReader, question: Question, passage: Passage) -> list[str]:
    """Return the passage's title and the names in it. Those in its best matching sentences come first."""
    shares = [question.share(line.split()) for line in passage.words.split("\n")]
    sentences = sorted(zip(shares, reader.sentences(passage), strict=True), key=lambda pair: -pair[0])
    spellings: dict[str, str] = {}
    for _, quote in sentences:
        for name in _names_in(reader, quote):
            spellings.setdefault(name_key(name), name)
    title = spellings.pop(passage.name, passage.name)
    names = [name for name in (title, *spellings.values()) if name_key(name)]
    return names[:_MOST_NAMES]


def _names_in(reader: PassageReader, quote: Quote) -> Iterator[str]:
    """Yield a sentence's capitalised names, and the titles of sources in it."""
    for match in _NAME.finditer(quote.text):
        if match.start() > 0 or " " in match[0]:
            yield match[0]
    for title in titles_in(reader, quote.text).values():
        if " " in title or not title.islower():
            yield title
