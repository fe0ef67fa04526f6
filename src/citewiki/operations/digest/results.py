"""What `changes` and `digest` give."""

from dataclasses import dataclass

from citewiki.core.records.documents import CodeSpans
from citewiki.core.records.events import Kind

LABELS: dict[Kind, str] = {
    "connection": "New connection",
    "conclusion": "Changed conclusion",
    "disagreement": "New disagreement",
    "answer": "Question answered",
    "settled": "Disagreement settled",
    "addition": "Addition",
    "removal": "Removal",
}


@dataclass(frozen=True)
class PageName:
    title: str
    path: str


@dataclass(frozen=True)
class SourceName:
    source: str
    origin: str
    title: str


@dataclass(frozen=True)
class Excerpt:
    source: str
    origin: str
    title: str
    quote: str
    link: str
    """The quoted block in `text/`."""
    code: CodeSpans = ()
    """The start and the end of each piece of inline code in `quote`."""


@dataclass(frozen=True)
class Item:
    id: str
    kind: Kind
    time: str
    title: str
    reason: str
    page: PageName | None = None
    link: str | None = None
    """The path of the file that holds the passage, and `#` with the heading above it if it has one."""
    text: str = ""
    """The passage as it stands now."""
    was: str = ""
    """The words that it replaces."""
    statements: tuple[str, ...] = ()
    conflict: str | None = None
    quotes: tuple[Excerpt, ...] = ()
    sources: tuple[SourceName, ...] = ()


@dataclass(frozen=True)
class Changes:
    changes: list[Item]
    """Newest first."""
    more: bool
    """Whether the limit left any out."""


@dataclass(frozen=True)
class Original:
    source: str
    origin: str
    title: str
    link: str
    minutes: int
    reason: str


@dataclass(frozen=True)
class Digest:
    since: str | None
    minutes: int
    """How long the items take to read, which is at most the time that was given."""
    items: list[Item]
    originals: list[Original]
    more: bool
    """Whether there is more than fits the time."""
    read: list[str]
    """The ids of the items that this person has read. Only `since` brings those back."""
    following: list[PageName]
    muted: list[PageName]
