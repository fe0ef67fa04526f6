"""Converting the vault's copy of a file again, after its converter has changed."""

from pathlib import Path, PurePosixPath

from citewiki import convert
from citewiki.core.errors import CitewikiError
from citewiki.core.records.documents import Document
from citewiki.core.records.ids import sha256
from citewiki.core.records.sources import Source
from citewiki.operations.ingest.convert.steps import Conversion, LoadSteps
from citewiki.operations.ingest.convert.surroundings import with_address, without_blank_images
from citewiki.operations.ingest.find.addresses import as_address
from citewiki.operations.ingest.find.exclusions import name_for_converter
from citewiki.operations.ingest.find.inputs import KeptOriginal
from citewiki.pipeline.documents import IncomingDocument, SourceOutcome
from citewiki.store.vault import Vault


def load_kept_original(vault: Vault, original: KeptOriginal) -> LoadSteps:
    """Yield a document for each of the original's listed sources. Its other parts are left as they are."""
    try:
        conversion = _conversion_of(vault, original.sources[0])
        yield conversion
        documents_by_part = {document.part: document for document in conversion.result()}
    except CitewikiError as error:
        for source in original.sources:
            yield SourceOutcome(source.origin, "failed", id=source.id, error=str(error))
        return

    for source in original.sources:
        document = _document_of(source, documents_by_part)
        if document is None:
            message = (
                f"The converter finds no such part in {conversion.name}. Remove the source if it is wrong."
            )
            yield SourceOutcome(source.origin, "failed", id=source.id, error=message)
            continue
        if as_address(source.origin):
            document = with_address(document, source.metadata.url or source.origin)
        yield IncomingDocument(
            origin=source.origin,
            name=conversion.name,
            data=conversion.data,
            sha256=conversion.digest,
            document=without_blank_images(document),
            actor=vault.actor,
            encoding=conversion.encoding,
            source_id=source.id,
        )


def _conversion_of(vault: Vault, source: Source) -> Conversion:
    version = source.versions[-1]
    name = _original_name(source)
    data = vault.read(version.path)
    if data is None or sha256(data) != version.sha256:
        cause = f"its copy {version.path} is missing or changed"
        raise convert.UnreadableError(name, cause, "Put it back, or ingest the file.")
    return Conversion(
        origin=source.origin, name=name, data=data, digest=version.sha256, encoding=source.encoding
    )


def _original_name(source: Source) -> str:
    """Return the name under which a source's file was converted, which may give its title and its date."""
    copy = PurePosixPath(source.versions[-1].path)
    name = name_for_converter(Path(source.origin))
    if "#" not in name and not as_address(source.origin) and name.lower().endswith(copy.suffix):
        return name
    return copy.stem.rpartition("-")[0] + copy.suffix


def _document_of(source: Source, documents_by_part: dict[str, Document]) -> Document | None:
    """Return the document whose part ends the source's origin. A path or a part may itself hold a #."""
    ending = source.origin
    while "#" in ending:
        ending = ending.partition("#")[2]
        if ending in documents_by_part:
            return documents_by_part[ending]
    return documents_by_part.get("")
