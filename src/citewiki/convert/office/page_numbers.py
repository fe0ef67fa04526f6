"""Takes the page numbers out of headers and footers, together with the words that only introduce them."""

from dataclasses import replace

import regex

from citewiki.convert.blocks import text_of
from citewiki.core.records.documents import Block

PAGE_NUMBER = "\N{OBJECT REPLACEMENT CHARACTER}"
"""It stands for a page number or a count of pages, until the words around it are taken out too."""

_PAGE_WORD = r"\b(?:p|pg|page|p[aá]g(?:ina)?|seite|sid[ae]|stron?a|стр(?:аница)?)\b\.?:?|第"
_PAGE_NUMBERING = regex.compile(
    rf"(?i)(?:(?:{_PAGE_WORD}) ?)?[-–(\[]? ?{PAGE_NUMBER}"
    rf"(?:[^{PAGE_NUMBER}\t\d]{{0,7}}{PAGE_NUMBER})?(?: ?[-–)\]页頁])?"
)
""""Page 3 of 7" and its like, of which nothing means anything without the numbers."""
_SEPARATORS = " \t\n|/-–—·•,"


def without_page_numbers(draft: Block) -> Block:
    if PAGE_NUMBER not in text_of(draft):
        return draft
    if draft.kind != "table":
        return replace(draft, sentences=(remove_page_numbers(draft.sentences[0]),))
    rows = [_PAGE_NUMBERING.sub(" ", row) for row in draft.sentences]
    return replace(draft, sentences=tuple(row for row in rows if row.strip(_SEPARATORS)))


def remove_page_numbers(text: str) -> str:
    return _PAGE_NUMBERING.sub(" ", text).strip(_SEPARATORS) if PAGE_NUMBER in text else text
