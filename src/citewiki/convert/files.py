"""What a format is given, what it must offer, and how it refuses."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from citewiki.errors import CitewikiError
from citewiki.records.documents import Document

LARGEST_FILE = 500 * 2**20
"""Bytes."""


class UnreadableError(CitewikiError):
    code = "unreadable"

    def __init__(self, name: str, cause: str, way_out: str) -> None:
        super().__init__(f"Cannot read {name}: {cause}. {way_out}")
        self.name, self.cause, self.way_out = name, cause, way_out


@dataclass(frozen=True, slots=True)
class Options:
    password: str = field(default="", repr=False)


DEFAULT_OPTIONS = Options()


@dataclass(frozen=True)
class File:
    name: str
    data: bytes
    options: Options = DEFAULT_OPTIONS

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def extension(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def text(self) -> str:
        from bs4 import UnicodeDammit

        text = UnicodeDammit(self.data, user_encodings=["utf-8"]).unicode_markup or ""
        if "\0" in text:
            raise self.unreadable("it holds binary data, not text", "Check that its extension is right.")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def unreadable(self, cause: str, way_out: str) -> UnreadableError:
        return UnreadableError(self.name, cause, way_out)


@dataclass(frozen=True, slots=True)
class Format:
    """Each module in `formats` has one, named FORMAT, and imports its library only when it reads."""

    extensions: tuple[str, ...]
    read: Callable[[File], list[Document]]
