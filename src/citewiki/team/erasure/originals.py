"""The files that hold an erased source's bytes: originals, copies and images."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from citewiki import convert
from citewiki.core.records.ids import derive_id, sha256
from citewiki.core.records.layout import lies_in
from citewiki.core.records.sources import Source, Version
from citewiki.pipeline.transaction import Transaction
from citewiki.store import ledger
from citewiki.store.history import log
from citewiki.store.removals import copied_from
from citewiki.store.vault import COPIES, Vault, belongs_to_wiki
from citewiki.store.view import View
from citewiki.store.withheld import copy_files
from citewiki.team.erasure.targets import Target, files_of
from citewiki.text.sentences import join_sentences


@dataclass
class Originals:
    paths: set[str] = field(default_factory=set)
    digests: set[str] = field(default_factory=set)
    neighbours: list[Source] = field(default_factory=list)
    """The sources that stay, though a file that held them goes."""


def find_originals(vault: Vault, view: View, targets: list[Target]) -> Originals:
    """The targets also get the text and the names of each version that a copy holds."""
    ids = {own.id for own in targets}
    files = {file for own in targets for origin in own.origins for file in files_of(origin)}
    others = [own for own in view.sources() if own.id not in ids]
    strangers = [own for own in others if files.isdisjoint(files_of(own.origin)[1:])]
    theirs = {path for own in strangers for path in (own.origin, *(v.path for v in own.versions))}
    versions = {v for own in targets for dossier in own.dossiers for v in dossier.source.versions}
    copies = ({own.path for own in versions} | set(_copies_of(vault, files))) - theirs
    images = [file for file in (vault.root / COPIES).glob("images/*/*") if file.stem in ids]
    found = Originals(copies | set(map(vault.origin, images)), {own.sha256 for own in versions})
    holders = {origin for own in targets for origin in own.origins}
    holders |= {file for file in files if any(copied_from(vault, copy, [file]) for copy in copies)}
    found.paths |= {file for file in holders - theirs if _may_delete(vault, file)}
    found.digests.update(*(own.pending for own in targets))
    _read_versions(vault, view, targets, copies)
    shared = {vault.origin(own) for own in images if any(f.stem not in ids for f in own.parent.iterdir())}
    found.digests |= {sha256(data) for path in found.paths - shared if (data := vault.read(path))}
    found.digests -= {version.sha256 for own in strangers for version in own.versions}
    found.paths |= {path for path in _inbox(vault) if sha256(vault.read(path) or b"") in found.digests}
    found.paths -= theirs
    found.neighbours = [own for own in others if any(v.path in found.paths for v in own.versions)]
    return found


def give_own_copies(transaction: Transaction, originals: Originals) -> None:
    """A neighbour's text stands in for the shared file."""
    for source in originals.neighbours:
        versions = [own for own in source.versions if own.path not in originals.paths]
        if source.versions[-1] not in versions:
            blocks = ledger.blocks(transaction.vault, source.id)
            data = "\n".join(f"{join_sentences(own.sentences)}\n" for own in blocks).encode()
            path = f"{COPIES}/{source.slug}-{derive_id(source.id, sha256(data), length=8)}.txt"
            transaction.journal.write(path, data)
            versions.append(Version(sha256(data), path, log.today()))
        dossier = transaction.source_record(source.id)
        transaction.put_searchable_source(
            replace(dossier, source=replace(dossier.source, versions=tuple(versions)))
        )


def _copies_of(vault: Vault, files: set[str]) -> Iterator[str]:
    copies = map(vault.origin, copy_files(vault))
    return (copy for copy in copies if copied_from(vault, copy, files))


def _may_delete(vault: Vault, origin: str) -> bool:
    """An origin is data from the ledger, and may name anything."""
    root = vault.root
    file = root / origin
    is_inside = "://" not in origin and not Path(origin).is_absolute() and file.resolve().is_relative_to(root)
    return is_inside and not file.is_dir() and not belongs_to_wiki(file) and not lies_in(origin, ".git")


def _inbox(vault: Vault) -> Iterator[str]:
    """An original may have been moved or copied there, and a note's images lie there."""
    for file in (file for place in vault.inboxes for file in place.rglob("*") if file.is_file()):
        if _may_delete(vault, path := vault.origin(file)):
            yield path


def _read_versions(vault: Vault, view: View, targets: list[Target], copies: set[str]) -> None:
    present = (view.find_source(own.id) for own in targets)
    for path in sorted(copies - {own.versions[-1].path for own in present if own}):
        data, documents = vault.read(path), []
        with suppress(convert.UnreadableError):  # The copy goes all the same.
            documents = convert.convert(PurePosixPath(path).name, data) if data else []
        for document in documents:
            if target := next((own for own in targets if _may_be(own, document.part)), None):
                target.blocks += document.blocks
                target.titles.add(document.metadata.title)


def _may_be(target: Target, part: str) -> bool:
    return not part or any(origin.endswith(f"#{part}") for origin in target.origins)
