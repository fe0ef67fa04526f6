"""Taking credentials out of a vault that holds some already, such as one that an older release stored."""

import json
import posixpath
from dataclasses import replace

from citewiki.core.records.documents import Block
from citewiki.core.records.ids import derive_id, sha256
from citewiki.core.records.sources import Extraction, Source, SourceRecord
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.pages.assign import update_subject_pages
from citewiki.pipeline.pages.retract import update_citations
from citewiki.pipeline.pages.withdraw import retire_unfounded_pages
from citewiki.pipeline.transaction import Transaction, open_transaction
from citewiki.render.image_files import image_path
from citewiki.store import ledger, withheld
from citewiki.store.codec import encode
from citewiki.store.disk import write_atomically
from citewiki.store.git import pulls
from citewiki.store.history import log, undo
from citewiki.store.read_only import cache_folder
from citewiki.store.vault import Vault, belongs_to_wiki
from citewiki.text.secrets.credential_forms import find_credentials
from citewiki.text.secrets.file_scan import Credential, credentials_in_blocks, credentials_in_file
from citewiki.text.secrets.redaction import Redactor, without_images_of_credentials
from citewiki.text.sentences import join_sentences

_CHECKED = "credentials-checked"
_ADVICE = "Earlier git commits, exports and model calls may still hold what was withheld. Revoke it."


def is_checked(vault: Vault) -> bool:
    """Return whether this copy of the vault has been searched for credentials."""
    return (vault.root / ".citewiki" / _CHECKED).exists() or (cache_folder(vault) / _CHECKED).exists()


def withhold_stored_credentials(context: RunContext) -> list[str]:
    """Search all sources and copies, and commit them without what is found. Return notes for the owner."""
    vault = Vault(context.vault.root)
    if pulls.is_half_merged(vault):  # Nothing reads such a vault until `rebuild` has joined the clones.
        return []
    notes = _withhold(RunContext(vault, context.hooks)) if _Findings(vault).credentials else []
    write_atomically(cache_folder(vault) / _CHECKED, b"")
    return notes


class _Findings:
    """The credentials in a vault's copies, log and sources. Making one searches them all."""

    def __init__(self, vault: Vault) -> None:
        self.credentials: list[Credential] = []
        self.copies: set[str] = set()
        """The paths of the copies that hold a credential and are not withheld yet."""
        self.sources: set[str] = set()
        for file in withheld.copy_files(vault):
            path = file.relative_to(vault.root).as_posix()
            if withheld.is_withheld_copy(path) or file.is_symlink():
                continue
            if credentials := credentials_in_file(path, file.read_bytes()):
                self.credentials += credentials
                self.copies.add(path)
        self.credentials += credentials_in_file(vault.layout.log, vault.read(vault.layout.log) or b"")
        for source_record in ledger.source_records(vault):
            self._search_source(vault, source_record.source)

    def _search_source(self, vault: Vault, source: Source) -> None:
        # Nearly all sources are clean, and their files are searched far sooner than they are decoded.
        credentials = credentials_in_file(source.origin, vault.read(ledger.path("texts", source.id)) or b"")
        if credentials:
            credentials = credentials_in_blocks(source.origin, ledger.blocks(vault, source.id)) or credentials
            self.copies.add(source.versions[-1].path)
        record = encode(source).decode()
        for span in find_credentials(record):
            credentials.append(Credential(span.kind, record[span.start : span.end], source.origin))
        self.credentials += credentials
        if credentials or any(version.path in self.copies for version in source.versions):
            self.sources.add(source.id)


def _withhold(context: RunContext) -> list[str]:
    vault = context.vault
    with open_transaction(context) as transaction:
        findings = _Findings(vault)  # Another process may have done this work meanwhile.
        if not findings.credentials:
            return []
        redactor = Redactor(credential.value for credential in findings.credentials)
        moves = _move_copies(transaction, findings.copies)
        _withhold_inbox_files(transaction, moves)
        _redact_other_records(transaction, redactor)
        for source in transaction.view.sources():
            if source.id in findings.sources or any(version.path in moves for version in source.versions):
                _redact_source(transaction, transaction.source_record(source.id), redactor, moves)
        transaction.filer.finish()
        for source_id in list(transaction.changes.sources):
            update_citations(transaction, source_id)
        update_subject_pages(transaction)
        retire_unfounded_pages(transaction)
        undo.discard(vault, transaction.journal)
        notes = [f"{credential.place}: {credential.kind} is withheld." for credential in findings.credentials]
        notes = [*dict.fromkeys(map(redactor.text, notes)), _ADVICE]
        render_and_commit(
            transaction,
            "rebuild",
            "credentials withheld",
            log.entry("rebuild", "Credentials withheld", notes),
        )
    return notes


def _move_copies(transaction: Transaction, paths: set[str]) -> dict[str, str]:
    """Move these copies to the withheld folder, and return each one's new path by its old one."""
    withheld.prepare_folder(transaction.vault)
    moves = {}
    for path in sorted(paths):
        if not withheld.is_withheld_copy(path):
            moves[path] = withheld.withheld_path(path)
            if (data := transaction.vault.read(path)) is not None:
                transaction.journal.write(moves[path], data)
                transaction.journal.delete(path)
    return moves


def _withhold_inbox_files(transaction: Transaction, moves: dict[str, str]) -> None:
    """The file of a removed source is still in raw/ and in git, though no record names it."""
    vault = transaction.vault
    digests = {transaction.journal.digests.get(path) for path in moves.values()}
    paths = []
    for inbox in vault.inboxes:
        for file in (inbox, *inbox.rglob("*")):
            if file.is_file() and not belongs_to_wiki(file) and sha256(file.read_bytes()) in digests:
                paths.append(vault.origin(file))
    withheld.note_files(vault, dict.fromkeys(paths, True))


def _redact_source(
    transaction: Transaction, source_record: SourceRecord, redactor: Redactor, moves: dict[str, str]
) -> None:
    old = source_record.source
    old_blocks = ledger.blocks(transaction.vault, old.id)
    blocks = without_images_of_credentials(redactor.blocks(old_blocks))
    old_images = {block.image for block in old_blocks if block.image}
    for image in old_images - {block.image for block in blocks}:
        transaction.journal.delete(image_path(old, image))
    versions = tuple(replace(version, path=moves.get(version.path, version.path)) for version in old.versions)
    source = redactor.record(replace(old, origin=redactor.name(old.origin)))
    source = replace(source, versions=versions, slug=old.slug, page=old.page)
    if redactor.name(old.slug) != old.slug:  # An upload or a note is named by its title.
        folder = posixpath.dirname(old.page_path)
        slug = transaction.paths.free_name(redactor.name(old.slug), folder, "text")
        source = replace(source, slug=slug, page=old.page and posixpath.join(folder, f"{slug}.md"))
        transaction.journal.delete(old.text_path)
    if withheld.has_withheld_original(source):
        container_origin = old.origin.rpartition("#")[0]
        withheld.note_files(transaction.vault, {old.origin: True, container_origin: True})
    joins = tuple(join for join in source_record.joins if redactor.record(join) == join)
    extraction = _redacted_extraction(source_record.reading, blocks, redactor)
    transaction.put_searchable_source(SourceRecord(source, extraction, joins), blocks)
    if page := transaction.view.page(source.id):
        page = transaction.move_page(page, page.path if source.slug == old.slug else source.page_path)
        transaction.put_page(
            replace(page, title=source.metadata.title, aliases=redactor.record(page.aliases))
        )


def _redacted_extraction(extraction: Extraction, blocks: tuple[Block, ...], redactor: Redactor) -> Extraction:
    """A claim stays if its redacted quote stands in the redacted text. No credential names a subject."""
    texts = {block.id: join_sentences(block.sentences) for block in blocks}
    claims = []
    for claim in extraction.claims:
        quote = redactor.record(claim.quote)
        about = tuple(name for name in claim.about if redactor.text(name) == name)
        if about and quote.text in texts.get(quote.block, ""):
            claims.append(
                replace(claim, quote=replace(quote, id=derive_id(quote.source, quote.text)), about=about)
            )
    subjects = tuple(subject for subject in extraction.subjects if redactor.record(subject) == subject)
    return replace(extraction, subjects=subjects, claims=tuple(claims))


def _redact_other_records(transaction: Transaction, redactor: Redactor) -> None:
    """Stored replies, the history of changes and the log repeat the words of sources."""
    for file in (*ledger.files(transaction.vault, "replies"), *ledger.files(transaction.vault, "changes")):
        record = json.loads(file.read_bytes())
        if (redacted := redactor.record(record)) != record:
            text = json.dumps(redacted, ensure_ascii=False, indent=1) + "\n"
            transaction.journal.write(transaction.vault.origin(file), text.encode())
    log_path = transaction.vault.layout.log
    if (data := transaction.vault.read(log_path)) is not None:
        text = redactor.text(data.decode(errors="surrogateescape"))
        transaction.journal.update(log_path, text.encode(errors="surrogateescape"))
