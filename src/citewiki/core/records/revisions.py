"""The history of what citewiki generated in pages. It holds hashes, and no words.

An editor may save a page that it opened several renders ago. The revisions show which of that file's
sentences were generated, so that they are not mistaken for a person's.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Revision:
    """One version of a page's generated content, as its difference from the version before.

    Each list of hashes is one string, joined by spaces.
    """

    page: str
    """The id of the page."""
    id: str
    """It derives from the content, so a page that returns to a version has that version's id again."""
    path: str = ""
    """A hash of the path at which it was written."""
    previous: str = ""
    """The id of the revision before."""
    added: str = ""
    """The hashes of the sentences, cells and property values that it gained."""
    dropped: str = ""
    """The hashes of those that it lost."""
    personal: str = ""
    """The hashes of people's paragraphs and properties that the file held when this version was written."""


@dataclass(frozen=True, slots=True)
class Revisions:
    """The revisions that one commit wrote."""

    pages: tuple[Revision, ...]
