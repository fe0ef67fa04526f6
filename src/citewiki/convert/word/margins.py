"""Reads the headers and footers that a document shows, each text once and without page numbers."""

from collections.abc import Callable
from dataclasses import replace

from citewiki.convert.blocks import text_of
from citewiki.convert.office.page_numbers import without_page_numbers
from citewiki.convert.word.markup import WordFile, is_on
from citewiki.core.records.documents import Block, Place
from citewiki.text.sentences import one_line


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
