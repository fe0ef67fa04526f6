"""Finds the sentences of an adopted wiki's pages that assert something."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import regex

from citewiki.core.records.decisions import Counterpart
from citewiki.core.records.pages import SOURCE
from citewiki.grounding.reading.passage import read
from citewiki.store.free_pages import FreeLinks, FreePage, free_pages, page_text
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.free_prose import Sentence, sentences_of
from citewiki.text.names import folded_words
from citewiki.text.page_kinds import NAVIGATION
from citewiki.text.stems import rough_stems

_MIN_WORDS = 3
_NAVIGATION_LABEL = regex.compile(
    r"(?i)(?:see also|related(?: \w+)?|sources?|references|original|links|backlinks|tags|(?:last )?updated"
    r"|siehe auch|quellen?|voir aussi|pages liées|см\. также|источники)(?:$|:)"
)
_OPENING_PRONOUN = regex.compile(r"^(?:It|He|She)\b(?!')")
_RUN_IN_HEADING = regex.compile(r"^(?:\p{L}+ ){0,2}\p{L}+: (?=\S+ \S+ \S+ \S)")


@dataclass(frozen=True)
class AdoptedStatement:
    """A sentence to check against the sources."""

    page: FreePage
    sentence: Sentence
    sources: tuple[str, ...]
    """The ids of the sources that its page is about, or that its paragraph links to."""

    @cached_property
    def text(self) -> str:
        """The sentence without a run-in heading, and with the page's subject for an opening pronoun."""
        text = _RUN_IN_HEADING.sub("", self.sentence.text)
        if self.page.type == SOURCE:
            return text
        return _OPENING_PRONOUN.sub(lambda _: self.page.title, text)

    @property
    def labelled_text(self) -> str:
        """The text after the sentence's label, if it has one."""
        return f"{self.sentence.label}: {self.text}" if self.sentence.label else self.text

    @cached_property
    def language(self) -> str:
        return read(self.text).language


def find_statements(vault: Vault, view: View) -> Iterator[AdoptedStatement]:
    pages = free_pages(vault, view)
    links = FreeLinks(pages)
    sources_by_page = _sources_by_page(view)
    for page in pages:
        if page.type in NAVIGATION:
            continue
        for sentence in sentences_of(page_text(vault.root, page.path)):
            if not _is_statement(sentence):
                continue
            source_ids = list(sources_by_page.get(page.path, ()))
            for target in sentence.links:
                if linked_page := links.open(target, page.path):
                    source_ids += sources_by_page.get(linked_page.path, ())
            yield AdoptedStatement(page, sentence, sources=tuple(dict.fromkeys(source_ids)))


@lru_cache(maxsize=20_000)
def content_stems(text: str, language: str) -> frozenset[str]:
    """Return the stems of the text's content words and numbers."""
    words = read(text, language).words
    return frozenset(word.stem for word in words if word.is_content or word.text[0].isdigit())


def _sources_by_page(view: View) -> dict[str, list[str]]:
    """Return the ids of the sources that each adopted page summarises, by the page's path."""
    source_ids = defaultdict(list)
    for counterpart in view.decisions(Counterpart):
        page = view.page(counterpart.page)
        if page and page.type == SOURCE:
            source_ids[counterpart.path].append(page.of)
    return source_ids


def _is_statement(sentence: Sentence) -> bool:
    """A heading, a question, a lead-in and a list of links assert nothing."""
    text = sentence.text
    if sentence.is_heading or text.endswith(("?", "？", ":")):
        return False
    if _NAVIGATION_LABEL.match(text) or _NAVIGATION_LABEL.match(sentence.section):
        return False
    if rough_stems(text) <= rough_stems(" ".join(sentence.links)):
        return False
    return bool(sentence.label) or len(folded_words(text)) >= _MIN_WORDS
