"""citewiki: a linked Markdown wiki in which every statement opens its quote."""

from importlib import import_module
from typing import TYPE_CHECKING

from citewiki.core.errors import CitewikiError

if TYPE_CHECKING:
    from citewiki.wiki import (
        Answer,
        ClaimInfo,
        ConflictInfo,
        Filters,
        Finding,
        Ingested,
        Outcome,
        PageInfo,
        SearchHit,
        SourceText,
        Status,
        Upload,
        Verdict,
        Verified,
        Wiki,
        Written,
    )

__all__ = [
    "Answer",
    "CitewikiError",
    "ClaimInfo",
    "ConflictInfo",
    "Filters",
    "Finding",
    "Ingested",
    "Outcome",
    "PageInfo",
    "SearchHit",
    "SourceText",
    "Status",
    "Upload",
    "Verdict",
    "Verified",
    "Wiki",
    "Written",
]


def __getattr__(name: str) -> object:
    """The library loads on first use, so that `--help` is quick."""
    if name in __all__:
        return getattr(import_module("citewiki.wiki"), name)
    raise AttributeError(f"module 'citewiki' has no attribute '{name}'")
