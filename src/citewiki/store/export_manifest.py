"""The list of files by which an export's folder is known."""

import json
from collections.abc import Iterable
from pathlib import Path

MANIFEST = ".citewiki-export.json"


def manifest(paths: Iterable[str]) -> bytes:
    return json.dumps(sorted(paths), indent=0).encode()


def exported_files(folder: Path) -> set[str]:
    """Return the listed files that lie in the folder. A damaged list raises ValueError or TypeError."""
    paths = json.loads((folder / MANIFEST).read_bytes())
    return {path for path in paths if (folder / path).resolve().is_relative_to(folder)}
