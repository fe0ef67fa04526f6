"""Long lists and texts, a part at a time."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from pydantic import Field

from citewiki.interfaces.mcp.toolbox import BadArgumentsError, Result

MOST_ITEMS = 50
LONGEST_PART = 20_000

Item = TypeVar("Item")
Limit = Annotated[int, Field(ge=1, le=MOST_ITEMS, description="How many at most.")]
Offset = Annotated[int, Field(ge=0, description="The `next_offset` of the last result, to go on from there.")]


class Paged(Result):
    next_offset: int | None = Field(description="Where the rest begins, or null at the end.")


def items_from(items: Sequence[Item], offset: int, limit: int) -> tuple[list[Item], int | None]:
    end = offset + limit
    return list(items[offset:end]), end if end < len(items) else None


def text_from(text: str, offset: int) -> tuple[str, int | None]:
    """A part ends with a line, where it can."""
    if offset > len(text):
        raise BadArgumentsError(f"offset: {offset} is past the end. The text has {len(text)} characters.")
    end = offset + LONGEST_PART
    if end >= len(text):
        return text[offset:], None
    end = text.rfind("\n", end - LONGEST_PART // 2, end) + 1 or end
    return text[offset:end], end
