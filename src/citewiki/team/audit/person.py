"""`citewiki person`: all that the wiki holds about someone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from citewiki import convert
from citewiki.core.errors import CitewikiError
from citewiki.core.records.decisions import Decision, Removal
from citewiki.core.records.documents import Document
from citewiki.core.records.layout import lies_in
from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Source
from citewiki.core.records.tasks import Reply
from citewiki.llm.cache import ReplyCache
from citewiki.store import ledger
from citewiki.store.codec import load
from citewiki.store.free_pages import visible_files
from citewiki.store.queries import conflicts
from citewiki.store.removals import copied_from
from citewiki.store.vault import COPIES, Vault
from citewiki.store.view import View
from citewiki.store.withheld import copy_files
from citewiki.team.access.users import UserInfo, list_users
from citewiki.team.audit.trail import Entry, Selection, trail
from citewiki.team.erasure.find.targets import containing_files
from citewiki.text.phrase_matcher import as_read, readable, strings_in, words
from citewiki.text.secrets.redaction import Redactor
from citewiki.text.spellings import Spellings


class EmptyNameError(CitewikiError):
    code = "bad-name"

    def __init__(self, name: str) -> None:
        super().__init__(f"'{name}' has no letter or digit, so it names nobody.")


@dataclass(frozen=True)
class Passage:
    """A text that concerns the person."""

    place: str
    """A path, the id of a record, or a place in a source."""
    text: str


@dataclass(frozen=True)
class Involvement:
    """The person's part in one source."""

    id: str
    origin: str
    title: str
    roles: list[str]
    """Any of "author", "speaker", "named" and "earlier version", or else "removed"."""
    sentences: list[Passage]
    """The sentences that they speak, or that name them."""


@dataclass(frozen=True)
class Holdings:
    """All that the vault holds about a person."""

    names: list[str]
    """The names that were searched for."""
    sources: list[Involvement]
    pages: list[str]
    """The paths of the generated pages that name the person."""
    statements: list[Passage]
    notes: list[Passage]
    """People's own text, in generated pages and in other files."""
    conflicts: list[Passage]
    decisions: list[Passage]
    replies: list[Passage]
    versions: list[Passage]
    """Passages from the copies of earlier versions, and of sources that were removed."""
    records: list[Passage]
    """Passages from the history of changes, the undo data and pending work."""
    log: list[Passage]
    audit: list[Entry]
    accounts: list[UserInfo]
    commands: list[str]
    """The command that erases each of the sources."""
    warnings: list[str]


class _Person:
    """Finds a person's names in text, in any spelling."""

    def __init__(self, names: Sequence[str]) -> None:
        for name in names:
            if not words(name):
                raise EmptyNameError(name)
        self._spellings = Spellings(names)

    def is_named_in(self, *texts: str) -> bool:
        return any(self._spellings.are_in(as_read(text)) for text in texts)


@dataclass(frozen=True)
class _OldDocument:
    """A document in a file of `raw/_versions/` that names the person, and is no source's current text."""

    path: str
    part: str
    passages: list[Passage]

    def may_belong_to(self, origin: str) -> bool:
        return not self.part or origin.endswith(f"#{self.part}")


def report_on_person(vault: Vault, view: View, names: Sequence[str]) -> Holdings:
    """Search the whole vault for these names of one person. Nothing is changed."""
    names = [name.encode(errors="replace").decode() for name in names]
    person = _Person(names)
    warnings: list[str] = []

    old_documents = _search_old_versions(vault, view, person, warnings)
    version_passages: list[Passage] = []
    for document in old_documents:
        version_passages += document.passages
    involvements = [_involvement(vault, source, person, old_documents) for source in view.sources()]
    sources = [involvement for involvement in involvements if involvement.roles]
    sources += _search_removed_sources(vault, view, person, old_documents)

    pages = list(ledger.pages(vault))
    generated_paths = {page.path for page in pages}
    page_paths = set()
    log_lines = []
    notes = list(_search_notes(pages, person))
    for line in _search_files(vault, person):
        if line.place == vault.layout.log:
            log_lines.append(line)
        elif line.place in generated_paths:
            page_paths.add(line.place)
        else:
            notes.append(line)

    audit_entries = trail(vault, view, Selection()).entries
    return Holdings(
        names=names,
        sources=sources,
        pages=sorted(page_paths),
        statements=list(_search_statements(pages, person)),
        notes=notes,
        conflicts=list(_search_conflicts(view, person)),
        decisions=list(_search_decisions(view, person)),
        replies=list(_search_replies(vault, person)),
        versions=version_passages,
        records=list(_search_records(vault, person)),
        log=log_lines,
        audit=[entry for entry in audit_entries if person.is_named_in(entry.by, entry.what)],
        accounts=[user for user in list_users(vault) if person.is_named_in(user.name)],
        commands=[f"citewiki remove {source.id} --erase" for source in sources],
        warnings=warnings,
    )


def _involvement(
    vault: Vault, source: Source, person: _Person, old_documents: list[_OldDocument]
) -> Involvement:
    """Return the person's part in a source. It has no roles if they have none."""
    metadata = source.metadata
    blocks = ledger.blocks(vault, source.id)
    speakers = {block.place.speaker for block in blocks}
    names_as_speaker = set(filter(person.is_named_in, speakers))
    is_named = person.is_named_in(metadata.title, source.origin, source.note, source.focus)

    sentences = []
    for block in blocks:
        is_speaking = block.place.speaker in names_as_speaker
        if not is_speaking and not person.is_named_in(*block.sentences, *block.links):
            continue
        for number, sentence in enumerate(block.sentences):
            if is_speaking or person.is_named_in(sentence, *block.links):
                sentences.append(Passage(str(block.place_of(number)), sentence))
                is_named = is_named or not is_speaking

    roles = []
    if person.is_named_in(*metadata.authors):
        roles.append("author")
    if names_as_speaker:
        roles.append("speaker")
    if is_named:
        roles.append("named")
    copy_paths = {version.path for version in source.versions}
    if any(
        document.path in copy_paths and document.may_belong_to(source.origin) for document in old_documents
    ):
        roles.append("earlier version")
    return Involvement(
        id=source.id, origin=source.origin, title=metadata.title, roles=roles, sentences=sentences
    )


def _search_removed_sources(
    vault: Vault, view: View, person: _Person, old_documents: list[_OldDocument]
) -> Iterator[Involvement]:
    for removal in view.decisions(Removal):
        origin = removal.origin
        copy_paths = [document.path for document in old_documents if document.may_belong_to(origin)]
        is_named_in_copy = any(copied_from(vault, path, containing_files(origin)) for path in copy_paths)
        if is_named_in_copy or person.is_named_in(origin):
            yield Involvement(id=removal.source, origin=origin, title=origin, roles=["removed"], sentences=[])


def _search_old_versions(
    vault: Vault, view: View, person: _Person, warnings: list[str]
) -> list[_OldDocument]:
    """Convert and search the stored copies, except for the documents that are a source's current text."""
    origins_by_copy: dict[str, list[str]] = {}
    for source in view.sources():
        origins_by_copy.setdefault(source.versions[-1].path, []).append(source.origin)

    old_documents = []
    for file in copy_files(vault):
        path = vault.origin(file)
        current_origins = origins_by_copy.get(path, [])
        if current_origins and "#" not in current_origins[0]:
            continue  # The whole file is a source's current version.
        try:
            documents = convert.convert(file.name, file.read_bytes())
        except convert.UnreadableError as error:
            warnings.append(f"{path} was not searched. {error}")
            continue
        current_parts = _possible_parts(current_origins)
        for document in documents:
            if document.part in current_parts:
                continue
            passages = [Passage(path, text) for text in _texts_of(document) if person.is_named_in(text)]
            if passages:
                old_documents.append(_OldDocument(path=path, part=document.part, passages=passages))
    return old_documents


def _possible_parts(origins: list[str]) -> set[str]:
    """Return the name that each origin may have as a part of a file."""
    parts = set()
    for origin in origins:
        for file in containing_files(origin):
            parts.add(origin.removeprefix(file).removeprefix("#"))
    return parts


def _texts_of(document: Document) -> list[str]:
    """Return a document's title, authors and sentences, each once and without credentials."""
    metadata = Redactor().record(document.metadata)
    texts = [metadata.title, *metadata.authors]
    for block in Redactor().blocks(document.blocks):
        speaker = block.place.speaker
        for sentence in block.sentences:
            texts.append(f"{speaker}: {sentence}" if speaker else sentence)
    return list(dict.fromkeys(texts))


def _search_statements(pages: list[Page], person: _Person) -> Iterator[Passage]:
    for page in pages:
        for statement in page.statements:
            if person.is_named_in(*statement.wordings):
                yield Passage(page.path, statement.text)


def _search_notes(pages: list[Page], person: _Person) -> Iterator[Passage]:
    for page in pages:
        for note in page.personal.notes:
            if person.is_named_in(note.text):
                yield Passage(page.path, note.text)


def _search_files(vault: Vault, person: _Person) -> Iterator[Passage]:
    """Search the lines of all Markdown and TOML files but the sources, as they are on disk."""
    for path in visible_files(vault.root, ""):
        file = vault.root / path
        is_source = lies_in(path, "text", COPIES) or vault.layout.is_source(path)
        if is_source or not path.endswith((".md", ".toml")) or not file.is_file():
            continue
        for line in _matching_lines(readable(path, file.read_bytes()), person):
            yield Passage(path, line)


def _search_conflicts(view: View, person: _Person) -> Iterator[Passage]:
    for conflict in conflicts.find_all(view):
        spoken_quotes = [f"{quote.place.speaker} {quote.text}" for quote in conflict.sides]
        if person.is_named_in(conflict.question, conflict.note, *spoken_quotes):
            quote_texts = [quote.text for quote in conflict.sides]
            yield Passage(conflict.id, " / ".join([conflict.question, *quote_texts]))


def _search_decisions(view: View, person: _Person) -> Iterator[Passage]:
    for decision in view.decisions(Decision):
        stored = decision.to_stored()
        if person.is_named_in(stored.by, stored.value, stored.note, stored.summary):
            parts = (stored.kind, stored.summary or stored.value, stored.note, stored.by)
            yield Passage(stored.id, " / ".join(filter(None, parts)))


def _search_replies(vault: Vault, person: _Person) -> Iterator[Passage]:
    replies = [load(Reply, file) for file in ledger.files(vault, "replies")]
    replies += ReplyCache(vault).uncommitted()
    for reply in replies:
        for text in dict.fromkeys(strings_in(reply.content)):
            if person.is_named_in(text):
                yield Passage(f"{reply.kind} {reply.task}", text)


def _search_records(vault: Vault, person: _Person) -> Iterator[Passage]:
    """Search the history of changes, the undo data, pending work and proposals."""
    files = [*ledger.files(vault, "changes"), *ledger.files(vault, "undo")]
    for folder in ("pending", "proposals"):
        files += sorted((vault.scratch / folder).rglob("*.json"))
    for file in files:
        with suppress(FileNotFoundError):  # Another process may finish pending work at any moment.
            lines = _matching_lines(readable(file.name, file.read_bytes()), person)
            for line in dict.fromkeys(lines):
                yield Passage(vault.origin(file), line)


def _matching_lines(text: str, person: _Person) -> list[str]:
    if not person.is_named_in(text):  # One search rules out most files.
        return []
    return [line for line in text.splitlines() if person.is_named_in(line)]
