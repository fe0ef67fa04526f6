"""A page as the ledger holds it: what a model stated, and what a person wrote."""

from dataclasses import dataclass, field, replace
from typing import Annotated

from citewiki.core.records.footnotes import relabelling
from citewiki.core.records.provenance import SharedProvenance
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Footnote, Statement

# Page types that are citewiki's own. Any other type is a kind of subject, from the schema.
SOURCE, QUERY, INDEX, PART, REDIRECT = "source", "query", "index", "part", "redirect"
COMPARISON, OVERVIEW, THEME = "comparison", "overview", "theme"
UNLISTED = (INDEX, PART, REDIRECT)
OWN_TYPES = (SOURCE, QUERY, COMPARISON, OVERVIEW, THEME, *UNLISTED)


@dataclass(frozen=True, slots=True)
class Note:
    """A person's lines in a page's body. The keys name generated pieces."""

    text: str
    after: str = ""
    section: str = ""
    tight: bool = False
    """No blank line stood before it."""
    replaces: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    """The quotes behind the footnote marks in it."""
    inline: bool = False
    """It is a block id, at the end of its anchor's line."""
    columns: tuple[str, ...] = ()
    """In a generated table: the column of an edited cell, or all columns of a row that a person added."""
    row: str = ""
    """The label of an edited cell's row."""
    footnotes: tuple[Footnote, ...] = ()
    """What its marks stand for, since it may outlive the passages that had them."""


@dataclass(frozen=True, slots=True)
class Personal:
    notes: tuple[Note, ...] = ()
    properties: tuple[str, ...] = ()
    """Frontmatter entries, as the person typed them."""
    additions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Items added to generated lists, such as `tags`."""
    deleted: tuple[str, ...] = ()
    """The ids of the statements that a person deleted, and hashes of the keys of other deleted pieces."""

    def __bool__(self) -> bool:
        """Whether there is any text. Deletions alone are no reason to keep a page."""
        return bool(self.notes or self.properties or self.additions)

    def __add__(self, other: "Personal") -> "Personal":
        """Where both have a footnote of one label, the other's gets a new one."""
        ours, theirs = ("\n".join(note.text for note in own.notes) for own in (self, other))
        relabel = relabelling(ours, theirs, {mark.label for note in other.notes for mark in note.footnotes})
        notes = tuple(replace(note, text=relabel(note.text)) for note in other.notes)
        additions = {
            key: (*self.additions.get(key, ()), *other.additions.get(key, ()))
            for key in sorted({*self.additions, *other.additions})
        }
        deleted = tuple(sorted({*self.deleted, *other.deleted}))
        return Personal(self.notes + notes, self.properties + other.properties, additions, deleted)


@dataclass(frozen=True, slots=True)
class LastRender:
    """What citewiki last wrote to a page's file. Whatever else the file holds is a person's."""

    digest: str = ""
    lines: str = ""
    """A fingerprint of each generated line."""
    earlier: str = ""
    """Those of former lines that no revision accounts for, as in a record of format 1."""
    revision: str = ""
    """The id of the generated content, which the file carries as a property."""
    fragments: str = ""
    """A hash of each sentence, cell and property value of that revision."""
    is_format_1: bool = False
    """Format 1 laid the file out, so only the fingerprints tell what was generated."""

    def fingerprints(self) -> set[str]:
        return {*self.lines.split(), *self.earlier.split()}


@dataclass(frozen=True, slots=True)
class Page:
    __pydantic_config__ = {"extra": "forbid"}  # A record of format 1 must not read as an empty page.

    id: str
    type: str
    path: str
    title: str
    of: str = ""
    """What it belongs to: a subject's name key, a source's id, or a part's or redirect's page."""
    keys: tuple[str, ...] = ()
    """The keys of all of a subject's names."""
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    updated: str = ""
    statements: Annotated[tuple[Statement, ...], SharedProvenance()] = ()
    """The article, in reading order."""
    quotes: tuple[Quote, ...] = ()
    """All that its statements and edited lines cite, and what search has gathered for a theme."""
    offered: tuple[str, ...] = ()
    """The claims and the signatures of the conflicts that a writer has seen for it, used or not."""
    brief: str = ""
    """A hash of the model, the task's version and the schema under which it was written."""
    instruction: str = ""
    """The user's standing instruction for this page."""
    searches: tuple[str, ...] = ()
    """What fills a theme."""
    members: tuple[str, ...] = ()
    """What a comparison, theme or answer is about: name keys, or `source:` and an id. They link back."""
    saw: tuple[str, ...] = ()
    """Of a theme: the sources that were seen by whoever proposed its title."""
    started_as: str = ""
    """The title under which a writer started this subject's page. It then stays while it has statements."""
    personal: Personal = field(default_factory=Personal)
    printed: LastRender = LastRender()


@dataclass(frozen=True, slots=True)
class Card:
    """What other pages know of a page."""

    id: str
    type: str
    path: str
    title: str


@dataclass(frozen=True, slots=True)
class Filing:
    """A quote under a subject."""

    key: str
    quote: Quote
    rank: int
    """Its place among this source's quotes for this name, best first."""
    mention: bool
    """Code filed it because it holds the name. Otherwise `read` did."""
