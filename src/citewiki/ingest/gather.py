"""From what the user named to converted documents."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import regex
from pydantic import ConfigDict

from citewiki import convert
from citewiki.ingest.results import Skipped, SourceOutcome
from citewiki.records.documents import Document
from citewiki.records.ids import sha256
from citewiki.store.vault import Vault, is_own
from citewiki.store.view import View

_OWN = "citewiki wrote it, and the wiki is never its own source"
_OWN_MARK = regex.compile(rb"\A(?:\xef\xbb\xbf)?---\r?\n(?:(?!---).*\n)*?citewiki: '?\w+'?\r?\n")


@dataclass(frozen=True)
class Arrival:
    """A document on its way in, with the bytes that it came from."""

    __pydantic_config__ = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    origin: str
    name: str
    data: bytes
    sha256: str
    document: Document
    note: str | None = None
    focus: str | None = None
    """None keeps what an earlier ingest of this source was given."""


@dataclass(frozen=True)
class Steering:
    note: str | None = None
    focus: str | None = None


def list_files(vault: Vault, paths: Iterable[Path]) -> Iterator[Path | Skipped | SourceOutcome]:
    for path in (path.expanduser().resolve() for path in paths):
        if not path.exists():
            yield _failed(vault, path, "there is no such file or folder. Check the path")
        elif is_own(path):
            yield _failed(vault, path, f"{_OWN}. Ingest the original instead")
        elif path.is_dir():
            yield from _walk(vault, path, path)
        else:
            yield path


def load(
    view: View, vault: Vault, file: Path, steering: Steering
) -> Iterator[Arrival | SourceOutcome | Skipped]:
    origin = vault.origin(file)
    try:
        data = _read(file)
        digest, known = sha256(data), view.source_at(origin)
        if known and known.versions[-1].sha256 == digest and steering == Steering():
            yield SourceOutcome(origin, "unchanged", known.id, known.metadata.title, known.text_path)
        elif _OWN_MARK.match(data[:20_000]):
            yield Skipped(origin, _OWN)
        else:
            for document in convert.convert(file.name, data):
                part = document.part and f"#{document.part}"
                yield Arrival(origin + part, file.name, data, digest, document, steering.note, steering.focus)
    except convert.UnreadableError as error:
        yield SourceOutcome(origin, "failed", error=str(error))
    except OSError as error:
        yield _failed(vault, file, f"{error.strerror}. Check the file and its permissions")


def _read(file: Path) -> bytes:
    if not file.is_file():
        raise convert.UnreadableError(file.name, "it is no regular file", "Save its content to a file")
    if file.stat().st_size > convert.LARGEST_FILE:
        cause = f"it is larger than the limit of {convert.LARGEST_FILE >> 20} MB"
        raise convert.UnreadableError(file.name, cause, "Split it into smaller files")
    if regex.search(r"\p{Cs}", str(file)):
        raise convert.UnreadableError(file.name, "its path is not valid Unicode", "Rename it")
    return file.read_bytes()


def _walk(vault: Vault, folder: Path, named: Path) -> Iterator[Path | Skipped | SourceOutcome]:
    try:
        entries = sorted(map(Path, os.scandir(folder)))
    except OSError as error:
        yield _failed(vault, folder, f"{error.strerror}. Check the folder's permissions")
        return
    for entry in entries:
        origin = f"{vault.origin(folder)}/{entry.name}".removeprefix("./")
        if is_own(entry) or entry.name == ".gitkeep":
            continue
        if entry.name.startswith((".", "~$")) or entry.name.lower() in ("thumbs.db", "desktop.ini"):
            yield Skipped(origin, "it is hidden or temporary")
        elif entry.is_symlink():
            inside = Path(os.path.realpath(entry)).is_relative_to(named)
            yield Skipped(origin, f"it is a link to a place {'inside' if inside else 'outside'} the folder")
        elif entry.is_dir():
            yield from _walk(vault, entry, named)
        else:
            yield entry


def _failed(vault: Vault, path: Path, cause: str) -> SourceOutcome:
    return SourceOutcome(vault.origin(path), "failed", error=f"{path.name}: {cause}.")
