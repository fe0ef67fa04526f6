"""What an adopted wiki's pages assert."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from citewiki.core.records.decisions import Counterpart
from citewiki.core.records.pages import SOURCE
from citewiki.store.free_pages import FreeLinks, FreePage, free_pages, page_text
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.free_prose import Sentence, sentences_of
from citewiki.text.names import folded_words
from citewiki.text.page_kinds import NAVIGATION
from citewiki.text.stems import rough_stems

_FEWEST_WORDS = 3
_SIGNPOST = regex.compile(
    r"(?i)(?:see also|related(?: \w+)?|sources?|references|original|links|backlinks|tags|(?:last )?updated"
    r"|siehe auch|quellen?|voir aussi|pages liées|см\. также|источники)(?:$|:)"
)


@dataclass(frozen=True)
class Assertion:
    page: FreePage
    sentence: Sentence
    sources: tuple[str, ...]
    """Those that its page is about, or that its paragraph links to."""


def assertions(vault: Vault, view: View) -> Iterator[Assertion]:
    pages = free_pages(vault, view)
    links, about = FreeLinks(pages), _sources_by_page(view)
    for page in (page for page in pages if page.type not in NAVIGATION):
        for sentence in filter(_asserts, sentences_of(page_text(vault.root, page.path))):
            linked = [own.path for target in sentence.links if (own := links.open(target, page.path))]
            sources = (source for path in (page.path, *linked) for source in about.get(path, ()))
            yield Assertion(page, sentence, tuple(dict.fromkeys(sources)))


def _sources_by_page(view: View) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for decision in view.decisions(Counterpart):
        if (page := view.page(decision.page)) and page.type == SOURCE:
            found.setdefault(decision.path, []).append(page.of)
    return found


def _asserts(sentence: Sentence) -> bool:
    """A heading, a question, a lead-in and a list of links assert nothing."""
    text = sentence.text
    if sentence.is_heading or text.endswith(("?", "？", ":")):
        return False
    if _SIGNPOST.match(text) or _SIGNPOST.match(sentence.section):
        return False
    said = rough_stems(text) - rough_stems(" ".join(sentence.links))
    return bool(said) and (bool(sentence.label) or len(folded_words(text)) >= _FEWEST_WORDS)
