"""From a file, an address or a history to converted documents. What is unchanged is not converted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import urljoin

from citewiki import convert
from citewiki.core.errors import CitewikiError
from citewiki.core.records.documents import UNNAMED_IMAGE, Document, Metadata
from citewiki.core.records.ids import sha256
from citewiki.core.records.sources import Source
from citewiki.operations.ingest.arguments import IngestOptions, Upload
from citewiki.operations.ingest.convert.cache import unchanged_sources
from citewiki.operations.ingest.convert.surroundings import with_attachments
from citewiki.operations.ingest.fetch.git_log import MOST_COMMITS, commit_logs
from citewiki.operations.ingest.find.addresses import arxiv_addresses, as_address, without_login
from citewiki.operations.ingest.find.bibliography import as_stated
from citewiki.operations.ingest.find.exclusions import (
    SECRET,
    holds_private_key,
    is_copy_of_own,
    readable_name,
)
from citewiki.operations.ingest.find.inputs import (
    Address,
    History,
    Input,
    KeptOriginal,
    LocalFile,
    SlackFolder,
    read_bytes,
)
from citewiki.operations.ingest.find.run import OWN, failure
from citewiki.operations.ingest.find.slack_folders import packed_export
from citewiki.operations.ingest.results import Notice, Report, Skipped
from citewiki.pipeline.documents import IncomingDocument, SourceOutcome
from citewiki.render.image_files import image_folder
from citewiki.store.erasures import was_erased
from citewiki.store.queries.sources import part_origins
from citewiki.store.removals import removed_from
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.decoding import is_plainly_unicode
from citewiki.text.secrets.redaction import WITHHELD_IN_NAME

REMOVED = "it was removed. Name it to bring it back"


@dataclass
class Conversion:
    """Loading stops at one of these, and goes on once its caller has set `documents`."""

    origin: str
    name: str
    data: bytes
    digest: str
    charset: str | None
    encoding: str
    documents: Callable[[], list[Document]] = list


Loaded = Iterator[IncomingDocument | Report | Conversion]


@dataclass(frozen=True)
class _Original:
    origin: str
    name: str
    data: bytes
    finish: Callable[[Document], Document | None] = lambda document: document
    """Adds what is known from around the bytes. None leaves the document out."""
    stated: Metadata | None = None
    charset: str | None = None
    named: bool = True
    """Only then does a removed source come back."""


class Loader:
    def __init__(self, vault: Vault, view: View, steering: IngestOptions, *, takes_back: bool) -> None:
        """`takes_back` is whether a removed source that is named comes back."""
        self._takes_back = takes_back
        self._vault, self._view, self._steering = vault, view, steering
        self._options = convert.Options(steering.password, steering.read_images)
        self._shown: set[str] = set()
        self.digests: dict[str, str] = {}
        """Of all that was read, by origin."""

    def load(self, item: Input | Upload) -> Loaded:
        match item:
            case LocalFile():
                return self._file(item)
            case Address(url):
                return self._address(url)
            case History(repository):
                return self._history(repository)
            case SlackFolder():
                return self._slack_folder(item)
            case KeptOriginal(sources):
                return self._kept_original(sources)
            case Upload():
                return self._upload(item)

    def _upload(self, upload: Upload) -> Loaded:
        origin, name = upload.origin(self._vault.actor), Path(upload.file_name)
        try:
            convert.check_size(name.name, len(upload.data))
            if is_copy_of_own(name, upload.data):
                yield Skipped(origin, OWN)
            else:
                yield from self._convert(_Original(origin, readable_name(name), upload.data))
        except convert.UnreadableError as error:
            yield SourceOutcome(origin, "failed", error=str(error))

    def _file(self, file: LocalFile) -> Loaded:
        origin = self._vault.origin(file.path)
        try:
            data = read_bytes(file.path)
            if reason := self._reason_against(file, origin, data):
                yield Skipped(origin, reason)
                return
            stated = file.reference.metadata if file.reference else None
            finish = partial(self._with_surroundings, file)
            named = file.named and self._takes_back
            yield from self._convert(
                _Original(origin, readable_name(file.path), data, finish, stated, named=named)
            )
        except convert.UnreadableError as error:
            is_skip = isinstance(error, convert.NothingToReadError) and not file.named
            yield (
                Skipped(origin, error.cause) if is_skip else SourceOutcome(origin, "failed", error=str(error))
            )
        except OSError as error:
            yield failure(self._vault, file.path, f"{error.strerror}. Check the file and its permissions")

    def _reason_against(self, file: LocalFile, origin: str, data: bytes) -> str:
        if is_copy_of_own(file.path, data):
            return OWN
        if file.named or self._view.source_at(origin):
            return ""
        image = convert.kept_image(data)
        if image and (image.name in self._shown or self._vault.file(image_folder(image.name)).exists()):
            return "another source shows this image. Name it to make it a source of its own"
        return SECRET if holds_private_key(data) and not convert.is_known(readable_name(file.path)) else ""

    def _with_surroundings(self, file: LocalFile, document: Document) -> Document | None:
        if document.part in file.attached:
            return None
        if not document.part:
            document = with_attachments(document, file, self._options)
        if document.metadata.kind != "image":
            self._shown.update(image.name for image in document.images)
        if file.project or document.metadata.kind == "code":
            return _in_file(document, file.path.relative_to(file.project or file.path.parent).as_posix())
        return document

    def _address(self, url: str) -> Loaded:
        from citewiki.operations.ingest.fetch.download import fetch

        if WITHHELD_IN_NAME in url:
            yield Notice(f"{url} held a credential, so it is fetched again only if you give all of it.")
            return
        origin, seconds = without_login(url), self._steering.fetch_timeout
        paper, about = arxiv_addresses(url) or (url, None)
        try:
            fetched = fetch(paper, seconds, self._vault)
            original = _Original(
                origin, fetched.name, fetched.data, charset=fetched.charset, named=self._takes_back
            )
            stated = None
            if about and not self._unchanged(original, sha256(fetched.data)):
                try:
                    page = fetch(about, seconds, self._vault)
                    stated = convert.convert(page.name, page.data, charset=page.charset)[0].metadata
                    stated = replace(stated, kind="paper", url=origin)
                except CitewikiError as error:
                    yield Notice(f"The title, authors and date of {origin} are the PDF's own. {error}")
            finish = partial(_at_address, fetched.address)
            yield from self._convert(replace(original, finish=finish, stated=stated))
        except CitewikiError as error:
            yield SourceOutcome(origin, "failed", error=str(error))

    def _history(self, repository: Path) -> Loaded:
        origin = self._vault.origin(repository)
        try:
            logs, has_more = commit_logs(repository)
            for year, log in logs.items():
                name = f"Commits of {repository.name}, {year}.gitlog"
                yield from self._convert(_Original(f"{origin}#commits-{year}", name, log, named=False))
        except convert.UnreadableError as error:
            yield Skipped(f"{origin}/.git", error.cause)
            return
        if has_more:
            yield Notice(f"Of {origin}, only the newest {MOST_COMMITS:,} commit messages were read.")

    def _slack_folder(self, export: SlackFolder) -> Loaded:
        origin = self._vault.origin(export.folder)
        try:
            data = packed_export(export)
            yield from self._convert(_Original(origin, f"{export.folder.name}.zip", data, named=False))
        except convert.UnreadableError as error:
            yield SourceOutcome(origin, "failed", error=str(error))
        except OSError as error:
            yield failure(self._vault, export.folder, f"{error.strerror}. Check its files' permissions")

    def _kept_original(self, sources: tuple[Source, ...]) -> Loaded:
        """Convert a kept original again for these sources. Its other parts are left as they are."""
        first = sources[0]
        version = first.versions[-1]
        name = _original_name(first)
        try:
            data = self._vault.read(version.path)
            if data is None or sha256(data) != version.sha256:
                cause = f"its copy {version.path} is missing or changed"
                raise convert.UnreadableError(name, cause, "Put it back, or ingest the file.")
            conversion = Conversion(first.origin, name, data, version.sha256, None, first.encoding)
            yield conversion
            documents = {document.part: document for document in conversion.documents()}
        except CitewikiError as error:
            yield from (
                SourceOutcome(source.origin, "failed", source.id, error=str(error)) for source in sources
            )
            return
        for source in sources:
            document = _document_of(source, documents)
            if document is None:
                error_text = f"The converter finds no such part in {name}. Remove the source if it is wrong."
                yield SourceOutcome(source.origin, "failed", source.id, error=error_text)
                continue
            if as_address(source.origin):
                document = _at_address(source.metadata.url or source.origin, document)
            yield IncomingDocument(
                source.origin,
                name,
                data,
                version.sha256,
                _without_blanks(document),
                actor=self._vault.actor,
                encoding=first.encoding,
                source_id=source.id,
            )

    def _encoding(self, original: _Original, digest: str) -> str:
        """Return the encoding that the user has chosen for this file, in this run or an earlier one."""
        if is_plainly_unicode(original.data):
            return ""
        if self._steering.encoding:
            return self._steering.encoding
        origins = (original.origin, *part_origins(self._view, original.origin)[:1])
        earlier = [*filter(None, map(self._view.source_at, origins)), *self._view.sources_with_hash(digest)]
        return earlier[0].encoding if earlier else ""

    def _unchanged(self, original: _Original, digest: str) -> list[SourceOutcome]:
        if not self._steering.spares_unchanged:
            return []
        sources = unchanged_sources(self._vault, self._view, original.origin, digest)
        if any(map(convert.is_outdated, sources)):
            return []
        if original.stated and any(
            as_stated(own.metadata, original.stated) != own.metadata for own in sources
        ):
            return []
        return [
            SourceOutcome(own.origin, "unchanged", own.id, own.metadata.title, own.text_path)
            for own in sources
        ]

    def _convert(self, original: _Original) -> Loaded:
        digest, steering = sha256(original.data), self._steering
        self.digests[original.origin] = digest
        removed = removed_from(self._vault, self._view, original.origin, digest)
        out = set() if original.named else {own for own in removed if not self._view.source_at(own)}
        if not original.named and was_erased(self._view, original.origin, digest):
            out.add(original.origin)
        yield from (Skipped(own, REMOVED) for own in sorted(out))
        if original.origin in out:
            return
        if not (removed and original.named) and (unchanged := self._unchanged(original, digest)):
            yield from unchanged
            return
        encoding = self._encoding(original, digest)
        conversion = Conversion(
            original.origin, original.name, original.data, digest, original.charset, encoding
        )
        yield conversion
        documents = conversion.documents()
        origins = [original.origin + (own.part and f"#{own.part}") for own in documents]
        afresh = steering.afresh or original.stated is not None
        for origin, document in zip(origins, map(original.finish, documents), strict=True):
            if document and original.stated:
                document = replace(document, metadata=as_stated(document.metadata, original.stated))
            if not original.named and was_erased(self._view, origin):
                yield Skipped(origin, REMOVED)
            elif document and origin not in out:
                document = _without_blanks(document)
                yield IncomingDocument(
                    origin,
                    original.name,
                    original.data,
                    digest,
                    document,
                    note=steering.note,
                    focus=steering.focus,
                    afresh=afresh,
                    access=steering.access,
                    actor=self._vault.actor,
                    mask=steering.mask,
                    local_only=steering.local_only,
                    encoding=encoding,
                )
        for gone in sorted(set(part_origins(self._view, original.origin)) - set(origins)):
            yield Notice(f"{gone} is no longer in its file. The source stays until you remove it.")


def _original_name(source: Source) -> str:
    """Return the name under which a source's file was converted, which may give its title and its date."""
    copy = PurePosixPath(source.versions[-1].path)
    name = readable_name(Path(source.origin))
    if "#" not in name and not as_address(source.origin) and name.lower().endswith(copy.suffix):
        return name
    return copy.stem.rpartition("-")[0] + copy.suffix


def _document_of(source: Source, documents: dict[str, Document]) -> Document | None:
    """Return the document whose part ends the source's origin. A path or a part may itself hold a #."""
    ending = source.origin
    while "#" in ending:
        ending = ending.partition("#")[2]
        if ending in documents:
            return documents[ending]
    return documents.get("")


def _without_blanks(document: Document) -> Document:
    """An image that has neither words nor bytes shows nothing."""
    blank = ("image", (UNNAMED_IMAGE,), "")
    blocks = tuple(own for own in document.blocks if (own.kind, own.sentences, own.image) != blank)
    return replace(document, blocks=blocks or document.blocks)


def _in_file(document: Document, path: str) -> Document:
    """A repository's text is cited by file and line. Many of its files share a name, so code goes by path."""
    blocks = tuple(
        replace(own, place=replace(own.place, file=path)) if own.place.line and not own.place.file else own
        for own in document.blocks
    )
    title = path if document.metadata.kind == "code" else document.metadata.title
    return replace(document, blocks=blocks, metadata=replace(document.metadata, title=title))


def _at_address(address: str, document: Document) -> Document:
    def absolute(link: str) -> str:
        try:
            return urljoin(address, link)
        except ValueError:
            return link

    if document.part:
        return document
    blocks = tuple(replace(own, links=tuple(map(absolute, own.links))) for own in document.blocks)
    return replace(document, blocks=blocks, metadata=replace(document.metadata, url=address))
