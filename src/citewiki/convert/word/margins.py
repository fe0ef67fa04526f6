"""Reads the headers and footers that a document shows, each text once and without page numbers."""

from collections.abc import Callable
from dataclasses import replace

import regex

from citewiki.convert.blocks import text_of
from citewiki.convert.word.fields import PAGE_NUMBER
from citewiki.convert.word.markup import WordFile, is_on
from citewiki.core.records.documents import Block, Place
from citewiki.text.sentences import one_line

_PAGE_WORD = r"\b(?:p|pg|page|p[aá]g(?:ina)?|seite|sid[ae]|stron?a|стр(?:аница)?)\b\.?:?|第"
_PAGE_NUMBERING = regex.compile(
    rf"(?i)(?:(?:{_PAGE_WORD}) ?)?[-–(\[]? ?{PAGE_NUMBER}"
    rf"(?:[^{PAGE_NUMBER}\t\d]{{0,7}}{PAGE_NUMBER})?(?: ?[-–)\]页頁])?"
)
""""Page 3 of 7" and its like, of which nothing means anything without the numbers."""
_SEPARATORS = " \t\n|/-–—·•,"


def margin_blocks(word_file: WordFile, read_story: Callable[[str], list[Block]]) -> list[Block]:
    blocks: dict[str, Block] = {}
    for name, kind in shown_margins(word_file).items():
        for draft in read_story(name):
            draft = without_page_numbers(replace(draft, place=Place(file=kind)))
            if draft.kind == "heading":
                draft = replace(draft, kind="paragraph", level=0)
            blocks.setdefault(one_line(text_of(draft)), draft)
    return sorted(blocks.values(), key=lambda draft: draft.place.file == "footer")


def shown_margins(word_file: WordFile) -> dict[str, str]:
    """Give the kind of each by its name. Those of first and even pages can be stored and switched off."""
    has_even_pages = is_on(word_file.settings, "evenAndOddHeaders")
    kinds = {}
    inherited: dict[tuple[str, str], str] = {}
    for section in word_file.body.iter("sectPr"):
        for reference in section.iterchildren("headerReference", "footerReference"):
            kind = reference.tag.removesuffix("Reference")
            inherited[kind, reference.get("type", "default")] = reference.get("r_id", "")
        shown_pages = {"first": is_on(section, "titlePg"), "default": True, "even": has_even_pages}
        for pages, is_shown in shown_pages.items():
            for kind in ("header", "footer"):
                if is_shown and (kind, pages) in inherited:
                    kinds[inherited[kind, pages]] = kind
    return kinds


def without_page_numbers(draft: Block) -> Block:
    if PAGE_NUMBER not in text_of(draft):
        return draft
    sentences = [_PAGE_NUMBERING.sub(" ", sentence) for sentence in draft.sentences]
    if draft.kind == "table":
        return replace(draft, sentences=tuple(row for row in sentences if row.strip(_SEPARATORS)))
    return replace(draft, sentences=(sentences[0].strip(_SEPARATORS),))
