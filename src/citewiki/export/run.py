"""Which files each format has, and writing them."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from citewiki.errors import CitewikiError
from citewiki.export.bibtex import bibtex_lines
from citewiki.export.claims import claim_lines
from citewiki.export.edition import Edition
from citewiki.export.llms import llms_files
from citewiki.export.markdown import markdown_files
from citewiki.export.okf import okf_files
from citewiki.records.progress import Progress, Report
from citewiki.store.vault import Vault, is_own
from citewiki.store.view import View

ExportFormat = Literal["markdown", "okf", "llms", "claims", "bibtex"]

MANIFEST = ".citewiki-export.json"
"""Lists the files of an export, so that the next one can replace it."""
_FOLDERS: dict[str, Callable[[Edition], Iterable[tuple[str, bytes]]]] = {
    "markdown": markdown_files,
    "okf": okf_files,
    "llms": llms_files,
}
_FILES: dict[str, tuple[str, Callable[[Vault, View], Iterable[str]]]] = {
    "claims": ("claims.jsonl", claim_lines),
    "bibtex": ("sources.bib", bibtex_lines),
}


class BadTargetError(CitewikiError):
    code = "bad-target"

    def __init__(self, target: Path, cause: str) -> None:
        super().__init__(f"Nothing was exported to {target}, because {cause}. Name another place.")


@dataclass(frozen=True)
class Exported:
    format: str
    path: str
    files: int


def export(vault: Vault, view: View, form: ExportFormat, target: Path, report: Report) -> Exported:
    target = target.expanduser().resolve()
    if form in _FILES and target.is_dir():
        target /= _FILES[form][0]
    if is_own(target) or target == vault.root or target.is_relative_to(vault.root / "raw"):
        raise BadTargetError(target, "the vault keeps its own files and its sources there")
    if form in _FILES:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes("".join(_FILES[form][1](vault, view)).encode())
        return Exported(form, str(target), 1)
    return Exported(form, str(target), _fill(target, _FOLDERS[form](Edition(vault, view)), report))


def _fill(folder: Path, files: Iterable[tuple[str, bytes]], report: Report) -> int:
    earlier = _earlier_export(folder)
    written: set[str] = set()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for path, data in files:
            report(Progress("Exporting", len(written)))
            written.add(path)
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
        for path in earlier - written:
            (folder / path).unlink(missing_ok=True)
        earlier.clear()
    finally:
        (folder / MANIFEST).write_text(json.dumps(sorted(earlier | written), indent=0), encoding="utf-8")
    return len(written)


def _earlier_export(folder: Path) -> set[str]:
    if folder.is_file():
        raise BadTargetError(folder, "it is a file, and this format needs a folder")
    if not (folder / MANIFEST).is_file():
        if any(not own.name.startswith(".") for own in folder.glob("*")):
            raise BadTargetError(folder, "it holds files that are not an earlier export")
        return set()
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())
        return {path for path in listed if (folder / path).resolve().is_relative_to(folder)}
    except (ValueError, TypeError) as error:
        raise BadTargetError(folder, f"its {MANIFEST} is damaged") from error
