"""Putting the workflows into a vault's skills and its `AGENTS.md`, and keeping them up to date."""

from dataclasses import dataclass, field

from citewiki.core.records.ids import sha256
from citewiki.store.journal import Journal
from citewiki.store.schema.workflows import combined_text, workflows
from citewiki.store.schema.workflows.blocks import EMPTY_BLOCK, update_block
from citewiki.store.vault import DamagedFileError, Vault
from citewiki.text.decoding import decode_text


@dataclass
class Taught:
    paths: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def teach(vault: Vault, journal: Journal) -> Taught:
    """A file with no marked block is wholly the user's, and so is an adopted wiki's `AGENTS.md`."""
    taught = Taught()
    lessons = [(f".claude/skills/{own.name}/SKILL.md", own.text, own.frontmatter) for own in workflows()]
    if not vault.layout.adopted:
        lessons.append((vault.layout.schema, combined_text(), ""))
    for path, text, frontmatter in lessons:
        try:
            data = vault.read(path)
        except DamagedFileError:
            taught.warnings.append(f"{path} leads out of the vault, so no workflow was written there.")
            continue
        if data is None and not frontmatter:
            continue
        old = f"{frontmatter}\n\n{EMPTY_BLOCK}\n" if data is None else decode_text(data).replace("\r\n", "\n")
        new = update_block(old, text, frontmatter)
        if new is None:
            markers = " and ".join(EMPTY_BLOCK.splitlines())
            taught.warnings.append(
                f"{path} is your own, and stays as it is. For citewiki's workflows in it, "
                f"add the lines {markers}, and run `citewiki init` again."
            )
        elif new != old:
            journal.write(path, new.encode(), expected="" if data is None else sha256(data))
            taught.paths.append(path)
    return taught
