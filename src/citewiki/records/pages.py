"""A page as the ledger holds it: what a model stated, and what a person wrote."""

from dataclasses import dataclass, field, replace
from typing import Literal

from citewiki.records.footnotes import relabelling
from citewiki.records.sources import Quote

StatementKind = Literal["fact", "inference", "question", "gap", "illustration"]
Form = Literal["paragraph", "list", "table", "timeline", "code"]

# Page types that are citewiki's own. Any other type is a kind of subject, from the schema.
SOURCE, QUERY, INDEX, PART, REDIRECT = "source", "query", "index", "part", "redirect"
COMPARISON, OVERVIEW, THEME = "comparison", "overview", "theme"
UNLISTED = (INDEX, PART, REDIRECT)
OWN_TYPES = (SOURCE, QUERY, COMPARISON, OVERVIEW, THEME, *UNLISTED)

# Sections with a fixed role. Any other section is named by its heading.
LEAD, FIELDS, DETAILS, ACROSS, QUESTIONS = "lead", "fields", "details", "across", "questions"
DISAGREEMENTS = "disagreements"


@dataclass(frozen=True, slots=True)
class Statement:
    id: str
    text: str
    cites: tuple[str, ...]
    """Ids among the page's quotes."""
    by: str
    saw: tuple[str, ...]
    kind: StatementKind = "fact"
    form: Form = "paragraph"
    group: str = ""
    """Statements of one group make a paragraph, an item, a table's row or a timeline's entry."""
    column: str = ""
    heading: str = ""
    """A subheading in its section, such as the name of a finding."""
    corner: str = ""
    """What the rows of its table are."""


@dataclass(frozen=True, slots=True)
class Section:
    name: str
    statements: tuple[Statement, ...] = ()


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
    inline: bool = False
    """It is a block id, at the end of its anchor's line."""
    columns: tuple[str, ...] = ()
    """In a generated table: the column of an edited cell, or all columns of a row that a person added."""
    row: str = ""
    """The label of an edited cell's row."""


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
        relabel = relabelling(ours, theirs, {quote for note in other.notes for quote in note.cites})
        notes = tuple(replace(note, text=relabel(note.text)) for note in other.notes)
        additions = {
            key: (*self.additions.get(key, ()), *other.additions.get(key, ()))
            for key in sorted({*self.additions, *other.additions})
        }
        deleted = tuple(sorted({*self.deleted, *other.deleted}))
        return Personal(self.notes + notes, self.properties + other.properties, additions, deleted)


@dataclass(frozen=True, slots=True)
class Printed:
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

    def fingerprints(self) -> set[str]:
        return {*self.lines.split(), *self.earlier.split()}


@dataclass(frozen=True, slots=True)
class Page:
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
    sections: tuple[Section, ...] = ()
    quotes: tuple[Quote, ...] = ()
    """All that its statements and edited lines cite, and what search has gathered for a theme."""
    offered: tuple[str, ...] = ()
    """The claims that a model has seen for this page, whether it used them or not."""
    brief: str = ""
    """A hash of the model, prompts and schema under which it was written."""
    instruction: str = ""
    """The user's standing instruction for this page."""
    searches: tuple[str, ...] = ()
    """What fills a theme."""
    members: tuple[str, ...] = ()
    """What a comparison, theme or answer is about: name keys, or `source:` and an id. They link back."""
    saw: tuple[str, ...] = ()
    """Of a theme: the sources that were seen by whoever proposed its title."""
    personal: Personal = field(default_factory=Personal)
    printed: Printed = Printed()

    @property
    def statements(self) -> list[Statement]:
        return [statement for section in self.sections for statement in section.statements]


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
