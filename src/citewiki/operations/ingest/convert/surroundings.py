"""The images that a note or a saved page shows from files beside it. A remote one is never fetched."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

import regex

from citewiki import convert
from citewiki.core.records.documents import Document, Image
from citewiki.operations.ingest.find.inputs import LocalFile, read_bytes

_REMOTE = regex.compile(r"(?i)//|[a-z][a-z+.-]+:")
_MOST_NAMED = 10


def with_attachments(document: Document, file: LocalFile, options: convert.Options) -> Document:
    kept = convert.with_linked_images(
        document, lambda link: None if _REMOTE.match(link) else _image(file, link)
    )
    unkept = (link for own in kept.blocks if own.kind == "image" and not own.image for link in own.links)
    if missing := sorted({link for link in unkept if convert.is_picture(link) and not _REMOTE.match(link)}):
        kept = replace(kept, warnings=(*kept.warnings, _not_kept(missing)))
    return convert.read_images(kept, options) if len(kept.images) > len(document.images) else kept


def _image(file: LocalFile, target: str) -> Image | None:
    path = _find(file, target.partition("?")[0])
    try:
        return convert.kept_image(read_bytes(path)) if path else None
    except (OSError, convert.UnreadableError):
        return None


def _find(file: LocalFile, target: str) -> Path | None:
    """As Obsidian looks: from the note, from the top of the folder, and then by the name alone."""
    bounds = file.bounds
    if path := bounds.follow(target, file.path.parent) or bounds.follow(target.lstrip("/"), bounds.folder):
        return path
    alike = bounds.called(target) if PurePosixPath(target).name == target else []
    return next(filter(None, (bounds.follow(str(own), bounds.folder) for own in alike)), None)


def _not_kept(targets: list[str]) -> str:
    more = f" and {len(targets) - _MOST_NAMED} more" if len(targets) > _MOST_NAMED else ""
    return f"Images that are missing or outside what was named: {', '.join(targets[:_MOST_NAMED])}{more}."
