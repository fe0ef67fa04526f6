"""`person`: all that the wiki holds about someone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from citewiki import convert
from citewiki.core.errors import CitewikiError
from citewiki.core.records.decisions import Decision, Removal
from citewiki.core.records.layout import lies_in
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
from citewiki.team.erasure.targets import files_of
from citewiki.text.phrase_matcher import as_read, readable, strings_in, words
from citewiki.text.secrets.redaction import Redactor
from citewiki.text.spellings import Spellings


class NoNameError(CitewikiError):
    code = "bad-name"

    def __init__(self, name: str) -> None:
        super().__init__(f"'{name}' has no letter or digit, so it names nobody.")


class Person:
    def __init__(self, names: Sequence[str]) -> None:
        for name in names:
            if not words(name):
                raise NoNameError(name)
        self._spellings = Spellings(names)

    def is_in(self, *texts: str) -> bool:
        return any(self._spellings.are_in(as_read(text)) for text in texts)


@dataclass(frozen=True)
class Passage:
    place: str
    text: str


@dataclass(frozen=True)
class Copy:
    """One document in a file of `raw/_versions/`."""

    path: str
    part: str

    def may_be(self, origin: str) -> bool:
        return not self.part or origin.endswith(f"#{self.part}")


@dataclass(frozen=True)
class Involvement:
    id: str
    origin: str
    title: str
    roles: list[str]
    """Of "author", "speaker", "named" and "earlier version"; or "removed"."""
    sentences: list[Passage]


@dataclass(frozen=True)
class Holdings:
    names: list[str]
    sources: list[Involvement]
    pages: list[str]
    statements: list[Passage]
    notes: list[Passage]
    conflicts: list[Passage]
    decisions: list[Passage]
    replies: list[Passage]
    versions: list[Passage]
    """From copies of earlier versions, and of sources that were removed."""
    records: list[Passage]
    """From the history of changes, the undo data and pending work."""
    log: list[Passage]
    audit: list[Entry]
    accounts: list[UserInfo]
    commands: list[str]
    warnings: list[str]


def report_on(vault: Vault, view: View, names: Sequence[str]) -> Holdings:
    names = [own.encode(errors="replace").decode() for own in names]
    person, pages, warnings = Person(names), list(ledger.pages(vault)), list[str]()
    versions = [(copy, text) for copy, text in _old_versions(vault, view, warnings) if person.is_in(text)]
    copies = {copy for copy, _ in versions}
    sources = [own for source in view.sources() if (own := _involvement(vault, source, person, copies)).roles]
    sources += _removed(vault, view, person, copies)
    generated = {page.path for page in pages}
    lines = list(_lines(vault, person))
    notes = [Passage(page.path, note.text) for page in pages for note in page.personal.notes]
    stated = []
    for page in pages:
        naming = (statement for statement in page.statements if person.is_in(*statement.wordings))
        stated += [Passage(page.path, statement.text) for statement in naming]
    return Holdings(
        names,
        sources,
        sorted({own.place for own in lines} & generated),
        stated,
        [own for own in notes if person.is_in(own.text)]
        + [own for own in lines if own.place not in generated and own.place != vault.layout.log],
        list(_conflicts(view, person)),
        list(_decisions(view, person)),
        list(_replies(vault, person)),
        [Passage(copy.path, text) for copy, text in versions],
        list(_records(vault, person)),
        [own for own in lines if own.place == vault.layout.log],
        [own for own in trail(vault, view, Selection()).entries if person.is_in(own.by, own.what)],
        [own for own in list_users(vault) if person.is_in(own.name)],
        [f"citewiki remove {own.id} --erase" for own in sources],
        warnings,
    )


def _involvement(vault: Vault, source: Source, person: Person, copies: set[Copy]) -> Involvement:
    about, blocks = source.metadata, ledger.blocks(vault, source.id)
    speakers = set(filter(person.is_in, {block.place.speaker for block in blocks}))
    sentences = [
        (block.place.speaker in speakers, Passage(str(block.place_of(number)), text))
        for block in blocks
        if block.place.speaker in speakers or person.is_in(*block.sentences, *block.links)
        for number, text in enumerate(block.sentences)
        if block.place.speaker in speakers or person.is_in(text, *block.links)
    ]
    paths = {own.path for own in source.versions}
    is_named = person.is_in(about.title, source.origin, source.note, source.focus)
    roles = {
        "author": person.is_in(*about.authors),
        "speaker": bool(speakers),
        "named": is_named or any(not is_theirs for is_theirs, _ in sentences),
        "earlier version": any(own.path in paths and own.may_be(source.origin) for own in copies),
    }
    held = [role for role, holds in roles.items() if holds]
    return Involvement(source.id, source.origin, about.title, held, [own for _, own in sentences])


def _removed(vault: Vault, view: View, person: Person, copies: set[Copy]) -> Iterator[Involvement]:
    for removal in view.decisions(Removal):
        origin = removal.origin
        holders = (copy.path for copy in copies if copy.may_be(origin))
        if person.is_in(origin) or any(copied_from(vault, path, files_of(origin)) for path in holders):
            yield Involvement(removal.source, origin, origin, ["removed"], [])


def _old_versions(vault: Vault, view: View, warnings: list[str]) -> Iterator[tuple[Copy, str]]:
    """All that the copies say, but for what the wiki's sources say today."""
    current: dict[str, list[str]] = {}
    for source in view.sources():
        current.setdefault(source.versions[-1].path, []).append(source.origin)
    for file in copy_files(vault):
        origins = current.get(path := vault.origin(file), [])
        if origins and "#" not in origins[0]:
            continue
        try:
            documents = convert.convert(file.name, file.read_bytes())
        except convert.UnreadableError as error:
            warnings.append(f"{path} was not searched. {error}")
            continue
        parts = {origin.removeprefix(file)[1:] for origin in origins for file in files_of(origin)}
        for document in (own for own in documents if own.part not in parts):
            about, blocks = Redactor().record(document.metadata), Redactor().blocks(document.blocks)
            said = (f"{b.place.speaker}: {s}".removeprefix(": ") for b in blocks for s in b.sentences)
            copy = Copy(path, document.part)
            yield from ((copy, text) for text in dict.fromkeys((about.title, *about.authors, *said)))


def _lines(vault: Vault, person: Person) -> Iterator[Passage]:
    """Of all Markdown but the sources, as it is on disk."""
    for path in visible_files(vault.root, ""):
        is_source = lies_in(path, "text", COPIES) or vault.layout.is_source(path)
        if path.endswith((".md", ".toml")) and not is_source and (vault.root / path).is_file():
            text = readable(path, (vault.root / path).read_bytes())
            rows = text.splitlines() if person.is_in(text) else ()
            yield from (Passage(path, row) for row in rows if person.is_in(row))


def _conflicts(view: View, person: Person) -> Iterator[Passage]:
    for own in conflicts.find_all(view):
        if person.is_in(own.question, own.note, *(f"{s.place.speaker} {s.text}" for s in own.sides)):
            yield Passage(own.id, " / ".join([own.question, *(side.text for side in own.sides)]))


def _decisions(view: View, person: Person) -> Iterator[Passage]:
    for decision in view.decisions(Decision):
        stored = decision.to_stored()
        if person.is_in(stored.by, stored.value, stored.note, stored.summary):
            parts = (stored.kind, stored.summary or stored.value, stored.note, stored.by)
            yield Passage(stored.id, " / ".join(filter(None, parts)))


def _replies(vault: Vault, person: Person) -> Iterator[Passage]:
    for reply in (
        *(load(Reply, file) for file in ledger.files(vault, "replies")),
        *ReplyCache(vault).uncommitted(),
    ):
        for text in dict.fromkeys(filter(person.is_in, strings_in(reply.content))):
            yield Passage(f"{reply.kind} {reply.task}", text)


def _records(vault: Vault, person: Person) -> Iterator[Passage]:
    pending = sorted(
        own for name in ("pending", "proposals") for own in (vault.scratch / name).rglob("*.json")
    )
    for file in (*ledger.files(vault, "changes"), *ledger.files(vault, "undo"), *pending):
        with suppress(FileNotFoundError):
            if person.is_in(text := readable(file.name, file.read_bytes())):
                rows = dict.fromkeys(filter(person.is_in, text.splitlines()))
                yield from (Passage(vault.origin(file), row) for row in rows)
