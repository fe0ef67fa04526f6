"""Keeping apart two numbers that only a tab separates, since 12 and 345 would read as "12 345"."""

from collections.abc import Iterable
from dataclasses import replace

import regex

from citewiki.core.records.documents import Block

_TAB_BEFORE_THOUSANDS = regex.compile(r"(?<=\d) *+\t[ \t]*+(?=\d{3}(?!\d))")


def with_tabbed_numbers_apart(drafts: Iterable[Block]) -> list[Block]:
    separated = []
    for draft in drafts:
        sentences = tuple(_TAB_BEFORE_THOUSANDS.sub("; ", sentence) for sentence in draft.sentences)
        is_unchanged = draft.kind == "code" or sentences == draft.sentences
        separated.append(draft if is_unchanged else replace(draft, sentences=sentences))
    return separated
