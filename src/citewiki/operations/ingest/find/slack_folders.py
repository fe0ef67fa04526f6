"""Reading an unpacked Slack export as one input, since names and threads run across its files."""

import io
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar
from zipfile import ZipFile, ZipInfo

from citewiki import convert
from citewiki.operations.ingest.find.inputs import LocalFile, SlackFolder, read_bytes
from citewiki.text.patterns import lazy_compile

_NAME_LISTS = ("users.json", "org_users.json", "channels.json", "groups.json")
_DAY_FILE = lazy_compile(r"\d{4}-\d\d-\d\d\.json")
_UNIX = 3
"""The ZIP format's code for the system that made an entry."""
_SNIFFED_FILES = 3

Item = TypeVar("Item")


def is_slack_folder(folder: Path) -> bool:
    """Tell whether a folder that sources came from is an export, and not a repository."""
    if os.path.exists(folder / ".git"):  # noqa: PTH110 - never raises
        return False
    return any(os.path.isfile(folder / name) for name in _NAME_LISTS)  # noqa: PTH113


def _export_folder(file: Path) -> Path | None:
    """Return the folder of the export that a file with this name would belong to."""
    if file.name in _NAME_LISTS:
        return file.parent
    return file.parent.parent if _DAY_FILE.fullmatch(file.name) else None


def with_slack_folders(items: Sequence[Item]) -> list[Item | SlackFolder]:
    """Replace the files of each export by one input. Only files that are among the items are read."""
    paths_by_folder: dict[Path, list[Path]] = defaultdict(list)
    for item in items:
        if isinstance(item, LocalFile):
            folder = _export_folder(item.path)
            if folder:
                paths_by_folder[folder].append(item.path)
    exports = []
    exported_paths = set()
    for folder, paths in paths_by_folder.items():
        if _is_export(paths):
            exports.append(SlackFolder(folder, tuple(paths)))
            exported_paths.update(paths)
    others = [item for item in items if not (isinstance(item, LocalFile) and item.path in exported_paths)]
    return [*exports, *others]


def zip_export(export: SlackFolder) -> bytes:
    """Return a ZIP that has the same bytes for as long as the files do."""
    convert.check_size(export.folder.name, sum(file.stat().st_size for file in export.files))
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for file in sorted(export.files, key=Path.as_posix):
            entry = ZipInfo(file.relative_to(export.folder).as_posix())
            entry.create_system = _UNIX
            archive.writestr(entry, read_bytes(file))
    return buffer.getvalue()


def _is_export(files: Sequence[Path]) -> bool:
    """An export has a list of names, and messages in a file for each day."""
    day_files = [file for file in files if file.name not in _NAME_LISTS]
    has_name_list = len(day_files) < len(files)
    return has_name_list and any(map(_has_messages, day_files[:_SNIFFED_FILES]))


def _has_messages(file: Path) -> bool:
    try:
        return b'"ts"' in read_bytes(file)
    except (OSError, convert.UnreadableError):
        return False
