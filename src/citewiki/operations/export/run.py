"""Which files each format has, and writing them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import regex

from citewiki.core.errors import CitewikiError
from citewiki.core.records.progress import Progress, Report
from citewiki.operations.export.bibtex import HEADER, bibtex_lines
from citewiki.operations.export.claims import claim_lines
from citewiki.operations.export.edition import Edition
from citewiki.operations.export.llms import llms_files
from citewiki.operations.export.markdown import markdown_files
from citewiki.operations.export.okf import okf_files
from citewiki.operations.export.site import site_files
from citewiki.store.export_manifest import MANIFEST, exported_files, manifest
from citewiki.store.index import fold_path
from citewiki.store.vault import Vault, belongs_to_wiki
from citewiki.store.view import View

ExportFormat = Literal["site", "markdown", "okf", "llms", "claims", "bibtex"]

_FOLDERS: dict[str, Callable[[Edition], Iterable[tuple[str, bytes]]]] = {
    "site": site_files,
    "markdown": markdown_files,
    "okf": okf_files,
    "llms": llms_files,
}
_FILES: dict[str, tuple[str, Callable[[Vault, View], Iterable[str]]]] = {
    "claims": ("claims.jsonl", claim_lines),
    "bibtex": ("sources.bib", bibtex_lines),
}
_OPENS_AN_EXPORT = regex.compile(
    rf'\s*$|{regex.escape(HEADER)}|\{{"id": "\w+", "source": "\w+", "origin"'.encode()
)


class BadTargetError(CitewikiError):
    code = "bad-target"

    def __init__(self, target: Path, cause: str) -> None:
        super().__init__(f"Nothing was written to {target}, because {cause}. Name another place.")


@dataclass(frozen=True)
class Exported:
    format: str
    path: str
    files: int


def export(vault: Vault, view: View, form: ExportFormat, target: Path, report: Report) -> Exported:
    target = target.expanduser().resolve()
    if form in _FILES and target.is_dir():
        target /= _FILES[form][0]
    guard_vault(vault.root, target)
    if form in _FILES:
        if target.is_file() and not _OPENS_AN_EXPORT.match(target.read_bytes()):
            raise BadTargetError(target, "it is a file that no earlier export wrote")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes("".join(_FILES[form][1](vault, view)).encode())
        return Exported(form, str(target), 1)
    return Exported(form, str(target), _fill(target, _FOLDERS[form](Edition(vault, view)), report))


def guard_vault(root: Path, target: Path) -> None:
    if belongs_to_wiki(target) or target == root or target.is_relative_to(root / "raw"):
        raise BadTargetError(target, "the vault keeps its own files and its sources there")


def _fill(folder: Path, files: Iterable[tuple[str, bytes]], report: Report) -> int:
    earlier = _earlier_export(folder)
    contents: dict[str, bytes] = {}
    known = set(map(fold_path, earlier))
    for path, data in files:
        report(Progress("Exporting", len(contents)))
        if fold_path(path) not in known and (folder / path).exists():
            raise BadTargetError(folder, f"its {path} is not from an earlier export")
        contents[path] = data
    folder.mkdir(parents=True, exist_ok=True)
    for path in earlier - contents.keys():
        (folder / path).unlink(missing_ok=True)
    (folder / MANIFEST).write_bytes(manifest(contents))
    for path, data in contents.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return len(contents)


def _earlier_export(folder: Path) -> set[str]:
    if folder.is_file():
        raise BadTargetError(folder, "it is a file, and this format needs a folder")
    if not (folder / MANIFEST).is_file():
        if any(not own.name.startswith(".") for own in folder.glob("*")):
            raise BadTargetError(folder, "it holds files that are not an earlier export")
        return set()
    try:
        return exported_files(folder)
    except (ValueError, TypeError) as error:
        raise BadTargetError(folder, f"its {MANIFEST} is damaged") from error
