"""A source as the ledger holds it, and the quotes that are taken from it."""

from dataclasses import dataclass
from typing import Literal

from citewiki.core.records.documents import BlockKind, CodeSpans, Metadata, Place, Voice

Mark = Literal["opinion", "prediction", "example", "rejected"]


@dataclass(frozen=True, slots=True)
class Quote:
    """One sentence, or a few adjacent ones of one block, with the context that travels with them."""

    id: str
    source: str
    block: str
    text: str
    kind: BlockKind = "paragraph"
    headings: tuple[str, ...] = ()
    before: str = ""
    """The preceding sentence, a list's lead-in or a table's header."""
    place: Place = Place()
    voice: Voice = "author"
    mark: Mark | None = None
    image: str = ""
    """The name of the image that it labels or describes."""
    code: CodeSpans = ()
    """The inline code in `text`."""
    code_before: CodeSpans = ()
    """The inline code in `before`."""

    @property
    def location(self) -> str:
        return ", ".join(filter(None, (*self.headings[-1:], str(self.place))))


@dataclass(frozen=True, slots=True)
class Claim:
    quote: Quote
    about: tuple[str, ...]
    """Subjects, as this source names them."""


@dataclass(frozen=True, slots=True)
class SubjectMention:
    """A subject as one source names it."""

    name: str
    type: str = "concept"
    main: bool = True
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Extraction:
    """What `read` made of a source. Its tasks saw that source alone."""

    by: str
    saw: tuple[str, ...]
    subjects: tuple[SubjectMention, ...] = ()
    claims: tuple[Claim, ...] = ()
    replies: tuple[str, ...] = ()
    kind: str = ""
    """Which of the schema's source kinds it is, where the reader could tell."""


@dataclass(frozen=True, slots=True)
class Join:
    """A model's finding that a name in this source means a subject that other sources named."""

    name: str
    subject: str
    by: str
    saw: tuple[str, ...]
    keys: tuple[str, ...] = ()
    """The keys of the two names, if one is not its name key: a proper name keeps its final "s"."""


@dataclass(frozen=True, slots=True)
class Version:
    sha256: str
    path: str
    """The copy under raw/."""
    added: str


@dataclass(frozen=True, slots=True)
class Source:
    id: str
    origin: str
    slug: str
    """The file name of its text and of its page."""
    metadata: Metadata
    versions: tuple[Version, ...]
    kind: str = ""
    note: str = ""
    focus: str = ""
    access: str = ""
    """The one group that may see it. Empty for all users."""
    mask: bool = False
    """Personal data is replaced before any of its text goes to a model or an agent."""
    local_only: bool = False
    """It goes to no model but one on this machine."""
    page: str = ""
    """Where its page is, if a person moved it or the vault's layout has another folder for it."""
    converters: str = ""
    """The converters that made its text, with their versions. Format 1 did not record them."""
    encoding: str = ""
    """What the user gave as its file's encoding."""
    conversation_id: str = ""
    """By this a later export of the same conversation is recognised."""

    @property
    def text_path(self) -> str:
        return f"text/{self.slug}.md"

    @property
    def page_path(self) -> str:
        return self.page or f"wiki/sources/{self.slug}.md"


@dataclass(frozen=True, slots=True)
class SourceRecord:
    """A source's file in the ledger."""

    source: Source
    reading: Extraction
    joins: tuple[Join, ...] = ()


@dataclass(frozen=True, slots=True)
class Evidence:
    """All that may support a statement which cites `quote`."""

    quote: Quote
    metadata: Metadata
    replaced_by: tuple[str, ...] = ()
    """Short titles of the sources that supersede this one, whichever of the two says so."""
