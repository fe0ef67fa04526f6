"""From what the user named to the files, addresses and histories that are to be loaded."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from citewiki import convert
from citewiki.operations.ingest.arguments import Upload
from citewiki.operations.ingest.find.addresses import as_address, listed_addresses
from citewiki.operations.ingest.find.bibliography import with_references
from citewiki.operations.ingest.find.exclusions import Rules
from citewiki.operations.ingest.find.inputs import Address, Bounds, History, Input, LocalFile
from citewiki.operations.ingest.results import Report, Skipped
from citewiki.pipeline.documents import SourceOutcome
from citewiki.store.vault import Vault, belongs_to_wiki

OWN = "it is part of a wiki, and a wiki is never its own source"


def list_inputs(
    vault: Vault, targets: Iterable[str | os.PathLike[str] | Upload]
) -> list[Input | Upload | Report]:
    """Pictures come last, when it is known which of them a page shows."""
    files: dict[Path, LocalFile] = {}
    others: dict[Input | Upload | Report, None] = {}
    beside: dict[Path, Bounds] = {}
    uploads: dict[str, Upload] = {}
    for target in targets:
        if isinstance(target, Upload):
            others[_under_own_name(target, uploads)] = None
            continue
        for found in _expand(vault, os.fspath(target), beside):
            if not isinstance(found, LocalFile):
                others[found] = None
            elif found.named or found.path not in files:
                files[found.path] = found
    found_files, reports = with_references(vault, files)
    return [*others, *reports, *sorted(found_files, key=lambda file: convert.is_picture(file.path.name))]


def failure(vault: Vault, path: Path, cause: str) -> SourceOutcome:
    return SourceOutcome(vault.origin(path), "failed", error=f"{path.name}: {cause}.")


def _under_own_name(upload: Upload, taken: dict[str, Upload]) -> Upload:
    """Files from two folders may share a name, and the second must not pass for a new version."""
    name, number = Path(upload.file_name), 1
    while taken.setdefault(upload.file_name, upload).data != upload.data:
        number += 1
        upload = Upload(f"{name.stem} ({number}){name.suffix}", upload.data)
    return taken[upload.file_name]


def _expand(vault: Vault, target: str, beside: dict[Path, Bounds]) -> Iterator[Input | Report]:
    if address := as_address(target):
        yield Address(address)
        return
    path = Path(target).expanduser().resolve()
    if not path.exists():
        way_out = "An address must start with http:// or https://" if "://" in target else "Check the path"
        yield failure(vault, path, f"there is no such file or folder. {way_out}")
    elif belongs_to_wiki(path):
        yield failure(vault, path, f"{OWN}. Ingest the original instead")
    elif path.is_dir():
        bounds = Bounds(path, [])
        for found in _walk(vault, path, bounds, Rules.above(path)):
            if isinstance(found, LocalFile):
                bounds.files.append(found.path)
            yield found
    elif addresses := listed_addresses(path):
        yield from map(Address, addresses)
    else:
        yield LocalFile(path, beside.setdefault(path.parent, Bounds(path.parent)), named=True)


def _walk(vault: Vault, folder: Path, bounds: Bounds, outer: Rules) -> Iterator[Input | Report]:
    try:
        entries = sorted(map(Path, os.scandir(folder)))
        # raw/ holds what the user put there to be read, whatever git is to make of it.
        rules = Rules() if vault.origin(folder) in vault.layout.sources else outer.within(folder)
    except OSError as error:
        yield failure(vault, folder, f"{error.strerror}. Check the folder's permissions")
        return
    for entry in entries:
        if belongs_to_wiki(entry) or entry.name == ".gitkeep":
            continue
        try:
            reason = _reason_against(entry, bounds, rules)
        except FileNotFoundError:  # Some program's scratch file, which must not cost the folder its others.
            continue
        except OSError as error:
            yield failure(vault, entry, f"{error.strerror}. Check the permissions of it and its folder")
            continue
        if entry.name == ".git" and rules.project and not entry.is_symlink():
            yield History(folder)
        elif reason:
            yield Skipped(f"{vault.origin(folder)}/{entry.name}".removeprefix("./"), reason)
        elif entry.is_dir():
            yield from _walk(vault, entry, bounds, rules)
        else:
            yield LocalFile(entry, bounds, project=rules.project)


def _reason_against(entry: Path, bounds: Bounds, rules: Rules) -> str:
    if entry.is_symlink():
        inside = Path(os.path.realpath(entry)).is_relative_to(bounds.folder)
        return f"it is a link to a place {'inside' if inside else 'outside'} the folder"
    if reason := rules.reason_against(entry):
        return reason
    is_list = entry.suffix.lower() != ".md" and listed_addresses(entry)
    return "it lists addresses, which are fetched only when the file is named" if is_list else ""
