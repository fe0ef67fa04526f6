"""The diff that a reviewer is shown: what a commit that waits for approval would do to the pages."""

from dataclasses import dataclass
from typing import Literal

PageState = Literal["created", "updated", "removed"]
REVIEW = "review"
"""The value of an outcome's `pending` when its commit waits for a reviewer."""


@dataclass(frozen=True)
class Grounds:
    """A quote that a line of the diff cites."""

    source: str
    """The id of its source."""
    title: str
    """The short title of its source."""
    quote: str
    """Its text."""


@dataclass(frozen=True)
class DiffLine:
    """A statement, a quote or an item of a list, as a reader sees it."""

    change: Literal["added", "removed"]
    section: str
    """The heading that it stands under."""
    text: str
    quotes: tuple[Grounds, ...] = ()


@dataclass(frozen=True)
class PageDiff:
    """The lines that one page gains and loses."""

    path: str
    title: str
    state: PageState
    needs_approval: bool
    """It is false for a page that merely changes in the same commit."""
    lines: tuple[DiffLine, ...]


@dataclass(frozen=True)
class Diff:
    pages: tuple[PageDiff, ...] = ()
