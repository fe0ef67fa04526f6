"""`init`: a new vault, or fresh workflows in an old one. The folder's other files stay as they are."""

import json
from dataclasses import dataclass
from pathlib import Path

from citewiki.operations.install_workflows import install_workflows
from citewiki.pipeline.commit.git_commit import write_files_and_commit_to_git
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.hooks import Hooks
from citewiki.pipeline.locking import locked
from citewiki.pipeline.transaction import open_transaction
from citewiki.store import git, journal
from citewiki.store.disk import flush_parents, make_folder, write_durably
from citewiki.store.git import line_ends
from citewiki.store.history import audit, log
from citewiki.store.schema.starters import preset_text
from citewiki.store.schema.workflows import combined_text
from citewiki.store.schema.workflows.blocks import EMPTY_BLOCK, update_block
from citewiki.store.vault import FORMAT, FORMAT_FILE, LOG, SCHEMA_FILE, SETTINGS_FILE, Vault, is_vault

_SETTINGS = """\
# The model is chosen in your own config (`citewiki config`), never here: a vault is only data.

# Make a git commit for each operation that changes the wiki.
git = {git}
"""


@dataclass(frozen=True)
class Created:
    vault: Vault
    is_new: bool
    warnings: list[str]
    taught: list[str]
    """The files whose workflows were written or refreshed."""


def create(folder: Path, *, preset: str, use_git: bool, hooks: Hooks) -> Created:
    vault = Vault(folder.expanduser().resolve())
    if is_vault(vault.root):
        vault.check_format()
        if audit.heads(vault) or journal.is_sealed(vault):
            return _upgrade(vault)
    schema = f"{preset_text(preset)}\n## Workflows\n\n{EMPTY_BLOCK}\n"
    files = {
        SCHEMA_FILE: update_block(schema, combined_text()) or schema,
        "CLAUDE.md": "The schema and the workflows of this wiki are in @AGENTS.md\n",
        SETTINGS_FILE: _SETTINGS.format(git=str(use_git).lower()),
        ".gitignore": ".citewiki/\n.obsidian/workspace*.json\n.DS_Store\n",
        line_ends.ATTRIBUTES_FILE: line_ends.ROOT_RULES,
        ".obsidian/app.json": json.dumps({"attachmentFolderPath": "raw"}, indent=2),
        ".obsidian/graph.json": json.dumps(
            {"search": "path:wiki/ -path:wiki/more/ -path:wiki/index.md -path:wiki/log.md"}, indent=2
        ),
        "raw/.gitkeep": "",
        LOG: log.HEADING,
        FORMAT_FILE: json.dumps({"format": FORMAT}) + "\n",
    }
    make_folder(vault.root / "text")
    own = [path for path, text in files.items() if _provide(vault, path, text.encode())]
    flush_parents(vault.root, files)
    warnings = git.init_repository(vault) if use_git else []
    with open_transaction(RunContext(vault, hooks)) as transaction:
        transaction.journal.originals.extend(own)
        installed = install_workflows(vault, transaction.journal)
        render_and_commit(transaction, "init", "a new wiki")
    return Created(vault, True, warnings + installed.warnings + transaction.report.warnings, installed.paths)


def _upgrade(vault: Vault) -> Created:
    with locked(vault, index="ignore") as warnings:
        installed = install_workflows(vault, staged := journal.Journal(vault))
        if installed.paths or line_ends.missing_rules(vault):
            audit.record(vault, staged, "init", what="workflows refreshed")
            staged.seal("init: refresh the workflows", "")
            warnings += write_files_and_commit_to_git(vault)
    return Created(vault, False, installed.warnings + warnings, installed.paths)


def _provide(vault: Vault, path: str, data: bytes) -> bool:
    """Write a file that is not there. Returns whether it is ours, perhaps from an interrupted `init`."""
    file, staged = vault.root / path, vault.scratch / "new"
    if not file.exists():
        write_durably(staged, data)
        file.parent.mkdir(exist_ok=True)
        staged.replace(file)
    return file.read_bytes() == data
