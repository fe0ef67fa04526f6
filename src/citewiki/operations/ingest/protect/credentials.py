"""Taking credentials out of arrivals, before anything stores them or sends them to a model."""

from collections import defaultdict
from dataclasses import replace

from citewiki.core.records.documents import Document
from citewiki.pipeline.documents import IncomingDocument
from citewiki.pipeline.pending_documents import original_bytes
from citewiki.store.vault import Vault
from citewiki.text.secrets.credential_forms import find_credentials
from citewiki.text.secrets.file_scan import Credential, credentials_in_blocks, credentials_in_file
from citewiki.text.secrets.redaction import Redactor, without_images_of_credentials

_MOST_NAMED = 20


def without_credentials(vault: Vault, arrivals: list[IncomingDocument]) -> list[IncomingDocument]:
    """The parts of a file share its original, so one credential withholds that for all of them."""
    checked = list(arrivals)
    files: dict[tuple[str, str], list[int]] = defaultdict(list)
    for position, arrival in enumerate(arrivals):
        if arrival.withheld is None:
            files[arrival.file, arrival.sha256].append(position)
    for positions in files.values():
        parts = _check_file(vault, [arrivals[position] for position in positions])
        for position, part in zip(positions, parts, strict=True):
            checked[position] = part
    return checked


def _check_file(vault: Vault, parts: list[IncomingDocument]) -> list[IncomingDocument]:
    name = parts[0].name
    data = original_bytes(vault, parts[0])
    in_bytes = credentials_in_file(name, data)
    in_text = []
    for part in parts:
        place = f"{part.document.part} in {name}" if part.document.part else name
        in_text += credentials_in_blocks(place, part.document.blocks)
        in_text += _in_properties(place, part.document)
    # In an office file, a page or a row says more than a line of its XML.
    is_office = data.startswith(b"PK") and not name.lower().endswith(".zip")
    found = in_text + in_bytes if is_office or data.startswith(b"%PDF") else in_bytes + in_text
    redactor = Redactor(credential.value for credential in found)
    redacted = [_redacted(part, redactor, withheld=bool(found)) for part in parts]
    if found:
        notes = map(redactor.text, _notes(found))
        redacted[0] = replace(redacted[0], notes=(*redacted[0].notes, *notes))
    return redacted


def _in_properties(place: str, document: Document) -> list[Credential]:
    links = [link for block in document.blocks for link in block.links]
    text = "\n".join([repr(document.metadata), *links])
    return [Credential(span.kind, text[span.start : span.end], place) for span in find_credentials(text)]


def _redacted(arrival: IncomingDocument, redactor: Redactor, *, withheld: bool) -> IncomingDocument:
    document = arrival.document
    if withheld:
        blocks = without_images_of_credentials(redactor.blocks(document.blocks))
        shown = {block.image for block in blocks}
        images = tuple(image for image in document.images if image.name in shown)
        metadata = replace(document.metadata, url=redactor.name(document.metadata.url))
        document = replace(document, metadata=redactor.record(metadata), blocks=blocks, images=images)
    document = replace(
        document, part=redactor.name(document.part), warnings=redactor.record(document.warnings)
    )
    redacted = replace(
        arrival,
        origin=redactor.name(arrival.origin),
        name=redactor.name(arrival.name),
        note=redactor.record(arrival.note),
        focus=redactor.record(arrival.focus),
        document=document,
        withheld=withheld,
    )
    if (redacted.origin, redacted.note, redacted.focus) != (arrival.origin, arrival.note, arrival.focus):
        note = "A credential in its address, name, note or focus is withheld."
        redacted = replace(redacted, notes=(*redacted.notes, note))
    return redacted


def _notes(found: list[Credential]) -> list[str]:
    """A credential is named where it was first found. A converter may have changed its white space."""
    distinct: dict[str, Credential] = {}
    for credential in found:
        distinct.setdefault(credential.value[:64], credential)
    notes = [f"{credential.place}: {credential.kind} is withheld." for credential in distinct.values()]
    notes = list(dict.fromkeys(notes))
    if len(notes) > _MOST_NAMED:
        notes[_MOST_NAMED:] = [f"{len(notes) - _MOST_NAMED} more credentials are withheld."]
    notes[-1] += " The original stays on this machine, out of git and exports."
    return notes
