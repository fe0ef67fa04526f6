"""Makes a surveyed wiki a vault. Only new files are written, and no git commit is made."""

import json
from pathlib import Path

from citewiki.core.records.layout import LAYOUT_FILE, Layout
from citewiki.core.records.pages import COMPARISON, INDEX, OVERVIEW, PART, QUERY, REDIRECT, SOURCE, THEME
from citewiki.operations.adopt.conventions import read_conventions
from citewiki.operations.adopt.survey import Survey
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.hooks import Hooks
from citewiki.pipeline.transaction import open_transaction
from citewiki.store.codec import encode_file
from citewiki.store.disk import write_atomically
from citewiki.store.history import audit, log
from citewiki.store.schema.starters import preset_text
from citewiki.store.vault import FORMAT, FORMAT_FILE, SETTINGS_FILE, Vault
from citewiki.text.escaping import escape

_SETTINGS = """\
# This wiki's git history is its owner's. With true, each operation commits the files that citewiki wrote.
git = false
"""
_GIT_ATTRIBUTES = "# Hashes need the same bytes on every system.\n* -text\n"
_BUILT_IN_TYPES = {"concept", "entity", COMPARISON, INDEX, OVERVIEW, PART, QUERY, REDIRECT, SOURCE, THEME}


def create_vault(survey: Survey, hooks: Hooks) -> None:
    """Write the layout, and on a first adoption the vault's other files."""
    vault = Vault(Path(survey.vault))
    layout_data = encode_file(survey.layout)
    has_new_layout = vault.read(LAYOUT_FILE) != layout_data
    if has_new_layout:
        write_atomically(vault.file(LAYOUT_FILE), layout_data)
    if survey.is_new:
        for path, text in _initial_files(survey).items():
            if not vault.file(path).exists():
                write_atomically(vault.file(path), text.encode())
    with open_transaction(RunContext(vault, hooks)) as transaction:
        if has_new_layout or survey.is_new:
            # It goes through the journal too, so that the audit chain holds its hash.
            transaction.journal.write(LAYOUT_FILE, layout_data)
        render_and_commit(transaction, "adopt" if audit.heads(vault) else "init", "an adopted wiki")


def _initial_files(survey: Survey) -> dict[str, str]:
    """Return each file's text by path. The format file comes last, since it makes the folder a vault."""
    layout = survey.layout
    return {
        layout.schema: _schema_text(layout) + _conventions_section(survey),
        layout.log: log.HEADING,
        SETTINGS_FILE: _SETTINGS,
        "ledger/.gitattributes": _GIT_ATTRIBUTES,
        "text/.gitattributes": _GIT_ATTRIBUTES,
        "raw/_versions/.gitattributes": _GIT_ATTRIBUTES,
        FORMAT_FILE: json.dumps({"format": FORMAT}) + "\n",
    }


def _schema_text(layout: Layout) -> str:
    """Return the general schema, with a type for each further kind of page that the wiki has."""
    extra_types = ""
    for page_type, folder in layout.folders.items():
        if page_type not in _BUILT_IN_TYPES and page_type.isalpha():
            extra_types += f"### {page_type}\n\nAs the pages in {escape(folder)}/.\n\n"
    return preset_text("general").replace("### entity\n", f"{extra_types}### entity\n", 1)


def _conventions_section(survey: Survey) -> str:
    conventions = read_conventions(Path(survey.vault, path) for path in survey.schemas)
    if not conventions.lines:
        return ""
    return "\n## From your schema\n\n" + "".join(f"- {line}\n" for line in conventions.lines)
