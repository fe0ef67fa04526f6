"""Splits long lists and texts into parts that fit in one result."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from pydantic import Field

from citewiki.interfaces.mcp.toolbox import BadArgumentsError, Result

MAX_ITEMS = 50
MAX_PART_LENGTH = 20_000

Item = TypeVar("Item")
Limit = Annotated[int, Field(ge=1, le=MAX_ITEMS, description="The maximum number of items.")]
Offset = Annotated[int, Field(ge=0, description="The `next_offset` of the last result, to continue from it.")]


class Paginated(Result):
    next_offset: int | None = Field(description="Where the next part starts, or null after the last part.")


def paginate_items(items: Sequence[Item], *, offset: int, limit: int) -> tuple[list[Item], int | None]:
    """Return one part of a list, and the offset of the next part if there is one."""
    end = offset + limit
    next_offset = end if end < len(items) else None
    return list(items[offset:end]), next_offset


def paginate_text(text: str, *, offset: int) -> tuple[str, int | None]:
    """Return one part of a text, and the offset of the next part if there is one.

    A part ends at a line break, if its second half has one.
    """
    if offset > len(text):
        raise BadArgumentsError(f"offset: {offset} is past the end. The text has {len(text)} characters.")
    end = offset + MAX_PART_LENGTH
    if end >= len(text):
        return text[offset:], None
    line_break = text.rfind("\n", end - MAX_PART_LENGTH // 2, end)
    if line_break != -1:
        end = line_break + 1
    return text[offset:end], end
