"""The list of files by which an export's folder is known."""

import json
from collections.abc import Iterable
from pathlib import Path

MANIFEST = ".citewiki-export.json"


def manifest(paths: Iterable[str]) -> bytes:
    return json.dumps(sorted(paths), indent=0).encode()


def exported_files(folder: Path) -> set[str]:
    """Raises ValueError or TypeError if the list is damaged."""
    listed = json.loads((folder / MANIFEST).read_bytes())
    return {path for path in listed if (folder / path).resolve().is_relative_to(folder)}
