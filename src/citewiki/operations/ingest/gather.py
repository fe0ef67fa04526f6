"""What an ingest is asked to do, and the documents that it gathers."""

from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from pydantic import ConfigDict

from citewiki.core.records.documents import Document
from citewiki.core.roles import Actor
from citewiki.store.access.restrictions import Restriction
from citewiki.text.sentences import one_line

UPLOADED = "upload://"


@dataclass(frozen=True)
class IngestOptions:
    note: str | None = None
    focus: str | None = None
    password: str = field(default="", repr=False)
    read_images: bool = False
    again: bool = False
    fetch_timeout: float = 120
    access: str | None = None
    mask: bool | None = None
    local_only: bool | None = None

    @property
    def afresh(self) -> bool:
        return self.again or self.read_images

    @property
    def spares_unchanged(self) -> bool:
        given = (self.note, self.focus, self.access, self.mask, self.local_only)
        return all(own is None for own in given) and not self.afresh


@dataclass(frozen=True)
class Upload:
    """A file that is handed over as bytes, since a user names no path on the server."""

    name: str
    data: bytes = field(repr=False)

    @property
    def file_name(self) -> str:
        """Without the folders that a browser or a program may send along."""
        name = PureWindowsPath(one_line(self.name.encode(errors="replace").decode())).name
        return name.replace("#", " ").strip(". ") or "upload"

    def origin(self, actor: Actor | None) -> str:
        """Each user has their own names, so that no upload takes the place of another person's."""
        return f"{UPLOADED}{actor.name if actor else ''}/{self.file_name}"


@dataclass(frozen=True)
class IncomingDocument:
    """A document on its way in, with the bytes that it came from."""

    __pydantic_config__ = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    origin: str
    name: str
    data: bytes = field(repr=False)
    """The parts of a file share them. They are empty while the arrival is parked."""
    sha256: str
    document: Document
    note: str | None = None
    focus: str | None = None
    """None keeps what an earlier ingest of this source was given."""
    afresh: bool = False
    """The document replaces the known one even where the bytes are the same."""
    access: str | None = None
    actor: Actor | None = None
    """Who sent it. Work that waits may be landed by someone else."""
    mask: bool | None = None
    local_only: bool | None = None
    is_agents: bool = False
    """It came with `--model agent`, which holds for each kind of task whatever the config says."""
    notes: tuple[str, ...] = ()
    """What the run tells the sender about its restrictions and its credentials."""
    withheld: bool | None = None
    """Whether its file holds a credential, and so stays out of git. None until it has been searched."""

    @property
    def restriction(self) -> Restriction:
        return Restriction(self.access, self.mask, self.local_only)

    @property
    def file(self) -> str:
        """The origin without the part."""
        return self.origin.removesuffix(f"#{self.document.part}") if self.document.part else self.origin
