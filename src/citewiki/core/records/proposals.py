"""What a commit that waits for a reviewer would do to the pages."""

from dataclasses import dataclass
from typing import Literal

PageState = Literal["created", "updated", "removed"]
REVIEW = "review"
"""What work is pending on."""


@dataclass(frozen=True)
class Grounds:
    source: str
    title: str
    quote: str


@dataclass(frozen=True)
class DiffLine:
    """A statement, a quote or an item of a list, as a reader sees it."""

    change: Literal["added", "removed"]
    section: str
    text: str
    quotes: tuple[Grounds, ...] = ()


@dataclass(frozen=True)
class PageDiff:
    path: str
    title: str
    state: PageState
    needs_approval: bool
    lines: tuple[DiffLine, ...]


@dataclass(frozen=True)
class Diff:
    pages: tuple[PageDiff, ...] = ()
