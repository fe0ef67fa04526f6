"""The history of what citewiki generated in pages. It holds hashes, and no words."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Revision:
    """One version of a page's generated content, as its difference from the version before.

    The lists of hashes are joined by spaces.
    """

    page: str
    id: str
    """It derives from the content, so a page that returns to a version has that version's id again."""
    path: str = ""
    """A hash of the path at which it was written."""
    previous: str = ""
    added: str = ""
    dropped: str = ""
    personal: str = ""
    """The paragraphs and properties of people that the file held when this version was written."""


@dataclass(frozen=True, slots=True)
class Revisions:
    """The revisions that one commit wrote."""

    pages: tuple[Revision, ...]
