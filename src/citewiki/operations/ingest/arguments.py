"""The arguments of an ingest: what to read, and with which options."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import PureWindowsPath

from citewiki.core.errors import CitewikiError
from citewiki.core.roles import Actor
from citewiki.pipeline.documents import UPLOADED
from citewiki.text.sentences import one_line


class UnknownEncodingError(CitewikiError):
    code = "bad-encoding"

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is not a known text encoding. Give one such as windows-1252 or shift_jis.")


@dataclass(frozen=True)
class IngestOptions:
    """An option that is None keeps the value that an earlier ingest gave to the source."""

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
    def forces_conversion(self) -> bool:
        """Whether a new conversion replaces the stored one even if the bytes are the same."""
        return self.again or self.read_images

    @property
    def can_skip_unchanged(self) -> bool:
        """Whether these options leave an unchanged file's sources as they are."""
        source_options = (self.note, self.focus, self.access, self.mask, self.local_only, self.encoding)
        return all(option is None for option in source_options) and not self.forces_conversion


@dataclass(frozen=True)
class Upload:
    """A file that is given as bytes, since a user may not name a path on the server."""

    name: str
    data: bytes = field(repr=False)

    @property
    def file_name(self) -> str:
        """The name without the folders that a browser or a program may send with it."""
        name = PureWindowsPath(one_line(self.name.encode(errors="replace").decode())).name
        return name.replace("#", " ").strip(". ") or "upload"

    def origin(self, actor: Actor | None) -> str:
        """Return an origin with the user's name in it, so that no upload replaces another person's."""
        return f"{UPLOADED}{actor.name if actor else ''}/{self.file_name}"


Target = str | PathLike[str] | Upload
"""What a user names: a file, a folder, a web address or an upload."""
