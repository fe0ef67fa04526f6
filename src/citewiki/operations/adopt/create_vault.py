"""Making a surveyed wiki a vault. Only new files are written, and no git commit is made."""

import json
from pathlib import Path

from citewiki.core.records.layout import LAYOUT_FILE, Layout
from citewiki.core.records.pages import COMPARISON, INDEX, OVERVIEW, PART, QUERY, REDIRECT, SOURCE, THEME
from citewiki.operations.adopt.conventions import conventions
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
_SAME_BYTES = "# Hashes need the same bytes on every system.\n* -text\n"
_GIVEN_TYPES = {"concept", "entity", COMPARISON, INDEX, OVERVIEW, PART, QUERY, REDIRECT, SOURCE, THEME}


def settle_in(survey: Survey, hooks: Hooks) -> None:
    """The format file comes last, since it makes the folder a vault."""
    vault, layout = Vault(Path(survey.vault)), survey.layout
    data = encode_file(layout)
    if is_laid_out_anew := vault.read(LAYOUT_FILE) != data:
        write_atomically(vault.file(LAYOUT_FILE), data)
    files = {
        layout.schema: _schema(layout) + _owners_words(survey),
        layout.log: log.HEADING,
        SETTINGS_FILE: _SETTINGS,
        "ledger/.gitattributes": _SAME_BYTES,
        "text/.gitattributes": _SAME_BYTES,
        "raw/_versions/.gitattributes": _SAME_BYTES,
        FORMAT_FILE: json.dumps({"format": FORMAT}) + "\n",
    }
    for path, text in files.items():
        if survey.is_new and not vault.file(path).exists():
            write_atomically(vault.file(path), text.encode())
    with open_transaction(RunContext(vault, hooks)) as transaction:
        if is_laid_out_anew or survey.is_new:
            transaction.journal.write(LAYOUT_FILE, data)  # So that the audit chain holds its hash.
        render_and_commit(transaction, "adopt" if audit.heads(vault) else "init", "an adopted wiki")


def _owners_words(survey: Survey) -> str:
    lines, _ = conventions(Path(survey.vault, own) for own in survey.schemas)
    return "\n## From your schema\n\n" + "".join(f"- {line}\n" for line in lines) if lines else ""


def _schema(layout: Layout) -> str:
    """The general one, with a type for each further kind of page that the wiki has."""
    kinds = [kind for kind in layout.folders if kind not in _GIVEN_TYPES and kind.isalpha()]
    types = "".join(f"### {kind}\n\nAs the pages in {escape(layout.folders[kind])}/.\n\n" for kind in kinds)
    return preset_text("general").replace("### entity\n", f"{types}### entity\n", 1)
