"""`verify`: hashes, quotes, the ledger and the audit chain. It trusts no cache."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from citewiki.core.records.ids import sha256
from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote, SourceRecord
from citewiki.operations.lint.chain import Problem, chain_problems
from citewiki.pipeline.locking import read_undisturbed
from citewiki.render.image_files import image_path
from citewiki.render.layouts.text_file import render_text
from citewiki.store import erasures, ledger
from citewiki.store.codec import load
from citewiki.store.vault import DamagedFileError, Vault
from citewiki.store.withheld import is_withheld_copy
from citewiki.text.sentences import join_sentences

Record = TypeVar("Record")
Texts = dict[tuple[str, str], str]
"""The words of each block, by source and block."""
_FILE_MANAGER_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")
"""These come back by themselves and hold nobody's work, unlike a conflict copy, so they fail no check."""


@dataclass(frozen=True)
class Verified:
    ok: bool
    problems: list[Problem]
    warnings: list[str] = field(default_factory=list)
    """What is worth knowing and does no harm, such as a file manager's file in ledger/."""


def verify(vault: Vault, head: str | None = None, since: str = "") -> Verified:
    return read_undisturbed(vault, lambda: _verify(vault, head, since))


def _verify(vault: Vault, head: str | None, since: str) -> Verified:
    texts: Texts = {}
    warnings: list[str] = []
    problems = [
        *_each(
            vault, "sources", SourceRecord, lambda dossier: _source_problems(vault, dossier, texts, warnings)
        ),
        *_each(vault, "pages", Page, lambda page: _page_problems(page, texts)),
        *chain_problems(vault, head, since),
    ]
    if erasures.is_unfinished(vault):
        problems.append(Problem(erasures.UNFINISHED, "An erasure is not finished, so traces may be left."))
    for path in ledger.stray_paths(vault):
        if path.endswith(_FILE_MANAGER_FILES):
            warnings.append(f"{path}: {ledger.STRAY_MESSAGE}")
        else:
            problems.append(Problem(path, ledger.STRAY_MESSAGE))
    return Verified(not problems, problems, warnings)


def _each(
    vault: Vault, shelf: ledger.Collection, kind: type[Record], examine: Callable[[Record], Iterator[Problem]]
) -> Iterator[Problem]:
    for file in ledger.files(vault, shelf):
        try:
            yield from examine(load(kind, file))
        except DamagedFileError as error:
            yield Problem(vault.origin(file), str(error))


def _source_problems(
    vault: Vault, dossier: SourceRecord, texts: Texts, warnings: list[str]
) -> Iterator[Problem]:
    source = dossier.source
    for version in source.versions:
        data = vault.read(version.path)
        if data is None and is_withheld_copy(version.path):
            warnings.append(
                f"{version.path}: This copy of {source.origin} is withheld, since it holds a credential. "
                "It is only on the machine that ingested it."
            )
        elif data is None or sha256(data) != version.sha256:
            yield Problem(
                version.path, f"This copy of {source.origin} is {'changed' if data else 'missing'}."
            )
    blocks = ledger.blocks(vault, source.id)
    for name in sorted({block.image for block in blocks if block.image}):
        data = vault.read(path := image_path(source, name))
        if data is None and is_withheld_copy(path):
            continue
        if data is None or not sha256(data).startswith(name.partition(".")[0]):
            yield Problem(path, f"This image of {source.origin} is {'changed' if data else 'missing'}.")
    texts |= {(source.id, block.id): join_sentences(block.sentences) for block in blocks}
    if vault.read(source.text_path) != render_text(source, blocks).encode():
        yield Problem(
            source.text_path, "It is not the text that was ingested. `citewiki rebuild` restores it."
        )
    yield from _quote_problems(
        ledger.path("sources", source.id), [c.quote for c in dossier.reading.claims], texts
    )


def _page_problems(page: Page, texts: Texts) -> Iterator[Problem]:
    yield from _quote_problems(page.path, list(page.quotes), texts)
    held = {quote.id for quote in page.quotes}
    for statement in page.statements:
        if (statement.kind != "background" and not statement.cites) or not held.issuperset(statement.cites):
            yield Problem(page.path, f"A statement has no quote behind it: {statement.text}")


def _quote_problems(path: str, quotes: list[Quote], texts: Texts) -> Iterator[Problem]:
    for quote in quotes:
        if quote.text not in texts.get((quote.source, quote.block), ""):
            yield Problem(path, f"A quote is not in its source: {quote.text}")
