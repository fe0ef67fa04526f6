"""What an ingest is asked to do."""

from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from citewiki.core.errors import CitewikiError
from citewiki.core.roles import Actor
from citewiki.pipeline.documents import UPLOADED
from citewiki.text.sentences import one_line


class UnknownEncodingError(CitewikiError):
    code = "bad-encoding"

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is no known text encoding. Give one such as windows-1252 or shift_jis.")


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
    encoding: str | None = None

    def __post_init__(self) -> None:
        try:
            b"a".decode(self.encoding or "utf-8", "ignore")
        except (LookupError, ValueError):
            raise UnknownEncodingError(self.encoding or "") from None

    @property
    def afresh(self) -> bool:
        return self.again or self.read_images

    @property
    def spares_unchanged(self) -> bool:
        given = (self.note, self.focus, self.access, self.mask, self.local_only, self.encoding)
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
