"""`init`: a new vault. Files that the folder already holds are left as they are."""

import json
from dataclasses import dataclass
from pathlib import Path

from citewiki.compile.change import changing
from citewiki.compile.desk import Desk
from citewiki.compile.opening import locked
from citewiki.compile.publish import publish
from citewiki.schema.starters import preset_text
from citewiki.store import audit, git, journal, log
from citewiki.store.config import Choice
from citewiki.store.vault import (
    FORMAT,
    FORMAT_FILE,
    LOG,
    SCHEMA_FILE,
    SETTINGS_FILE,
    Vault,
    is_vault,
    write_durably,
)

_SETTINGS = """\
# The model is chosen in your own config (`citewiki config`), never here: a vault is only data.

# Make a git commit for each operation that changes the wiki.
git = {git}
"""

_ATTRIBUTES = """\
# Hashes and fingerprints need the same bytes on every system.
raw/** -text
ledger/** -text
text/** -text
wiki/** -text
wiki/log.md merge=union
"""


@dataclass(frozen=True)
class Created:
    vault: Vault
    is_new: bool
    warnings: list[str]


def create(folder: Path, *, preset: str, use_git: bool) -> Created:
    vault = Vault(folder.expanduser().resolve())
    if is_vault(vault.root):
        vault.check_format()
        if audit.heads(vault) or journal.is_sealed(vault):
            with locked(vault, index="ignore") as warnings:
                return Created(vault, False, warnings)
    files = {
        SCHEMA_FILE: preset_text(preset),
        "CLAUDE.md": "The schema and the workflows of this wiki are in @AGENTS.md\n",
        SETTINGS_FILE: _SETTINGS.format(git=str(use_git).lower()),
        ".gitignore": ".citewiki/\n.obsidian/workspace*.json\n.DS_Store\n",
        ".gitattributes": _ATTRIBUTES,
        ".obsidian/app.json": json.dumps({"attachmentFolderPath": "raw"}, indent=2),
        ".obsidian/graph.json": json.dumps(
            {"search": "path:wiki/ -path:wiki/more/ -path:wiki/index.md -path:wiki/log.md"}, indent=2
        ),
        "raw/.gitkeep": "",
        LOG: log.HEADING,
        FORMAT_FILE: json.dumps({"format": FORMAT}) + "\n",
    }
    (vault.root / "text").mkdir(parents=True, exist_ok=True)
    own = [path for path, text in files.items() if _provide(vault, path, text.encode())]
    warnings = git.start(vault) if use_git else []
    with changing(Desk(vault, Choice())) as change:
        change.journal.originals += own
        publish(change, "init", "a new wiki")
    return Created(vault, True, warnings + change.warnings)


def _provide(vault: Vault, path: str, data: bytes) -> bool:
    """Write a file that is not there. Returns whether it is ours, perhaps from an interrupted `init`."""
    file, staged = vault.root / path, vault.scratch / "new"
    if not file.exists():
        write_durably(staged, data)
        file.parent.mkdir(exist_ok=True)
        staged.replace(file)
    return file.read_bytes() == data
