"""The things that can be loaded: a file, an address, a repository's history, and a kept original."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import regex

from citewiki import convert
from citewiki.core.records.documents import Document
from citewiki.core.records.sources import Source
from citewiki.store.vault import belongs_to_wiki
from citewiki.text.sentences import visible

_DEEPEST_BESIDE = 3


@dataclass(frozen=True, eq=False)
class Bounds:
    """The folder that was named, or that of a named file. No link or attachment leads out of it."""

    folder: Path
    walked: list[Path] | None = None

    def follow(self, target: str, start: Path) -> Path | None:
        """The file that a path means when seen from the folder `start`, if that is within bounds."""
        if regex.search(r"^[/\\]{2}|\0", target):  # Even to look at a network share is to contact it.
            return None
        path = Path(os.path.realpath(start / target.replace("\\", "/")))
        if not path.is_relative_to(self.folder) or not os.path.isfile(path):  # noqa: PTH113 - never raises
            return None
        is_hidden = any(part.startswith(".") for part in path.relative_to(self.folder).parts)
        return None if is_hidden or belongs_to_wiki(path) else path

    def called(self, name: str) -> list[Path]:
        """The files of this name, the least deep first."""
        return self._by_name.get(visible(name).casefold(), [])

    @cached_property
    def files(self) -> list[Path]:
        if self.walked is not None:
            return self.walked
        patterns = ("*/" * depth + "*.*" for depth in range(_DEEPEST_BESIDE))
        beside = (path for pattern in patterns for path in self.folder.glob(pattern))
        return [path for path in beside if convert.is_known(path.name)]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in sorted(self.files, key=lambda path: (len(path.parts), path)):
            found.setdefault(visible(path.name).casefold(), []).append(path)
        return found


@dataclass(frozen=True)
class LocalFile:
    path: Path
    bounds: Bounds
    named: bool = False
    project: Path | None = None
    """The root of the code repository that it lies in."""
    reference: Document | None = None
    """The bibliography's entry for it."""
    attached: frozenset[str] = field(default_factory=frozenset)
    """Of a bibliography: the entries that go with a file, and so are no sources of their own."""


@dataclass(frozen=True)
class Address:
    url: str


@dataclass(frozen=True)
class History:
    repository: Path


@dataclass(frozen=True)
class SlackFolder:
    """An unpacked export, with its lists of names and its files of messages."""

    folder: Path
    files: tuple[Path, ...]


@dataclass(frozen=True)
class KeptOriginal:
    """The copy in the vault of the file that these sources came from."""

    sources: tuple[Source, ...]


Input = LocalFile | Address | History | SlackFolder | KeptOriginal


def read_bytes(file: Path) -> bytes:
    if not file.is_file():
        raise convert.UnreadableError(file.name, "it is no regular file", "Save its content to a file.")
    convert.check_size(file.name, file.stat().st_size)
    if regex.search(r"\p{Cs}", str(file)):
        raise convert.UnreadableError(file.name, "its path is not valid Unicode", "Rename it.")
    return file.read_bytes()
