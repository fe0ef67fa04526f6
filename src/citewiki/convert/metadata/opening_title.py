"""Finding the title of a document whose author set the first paragraph large, and used no heading."""

from collections.abc import Sequence

import regex

from citewiki.convert.blocks import text_of
from citewiki.convert.metadata.headers import is_header, read_fields
from citewiki.core.records.documents import Block

_TITLE = regex.compile(r"\p{Lu}[^\n\t]{20,150}[\p{L}\d)]")


def opening_title(blocks: Sequence[Block]) -> str:
    """The first paragraph if it reads like a title, or else an empty string."""
    if len(blocks) < 2 or blocks[0].kind != "paragraph":
        return ""
    text = text_of(blocks[0]).strip()
    is_title = _TITLE.fullmatch(text) and not is_header(read_fields([text], 0))
    return text if is_title else ""
