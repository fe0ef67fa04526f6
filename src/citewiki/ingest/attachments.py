"""The images that a note or a saved page shows from files beside it. A remote one is never fetched."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

import regex

from citewiki import convert
from citewiki.ingest.inputs import LocalFile, read_bytes
from citewiki.records.documents import Block, Document, Image

_REMOTE = regex.compile(r"(?i)//|[a-z][a-z+.-]+:")
_MOST_NAMED = 10


def with_attachments(document: Document, file: LocalFile, options: convert.Options) -> Document:
    targets = {block.links[0] for block in document.blocks if _is_unkept(block)}
    if not targets:
        return document
    found = {target: _image(file, target) for target in sorted(targets)}
    blocks = tuple(
        replace(block, image=image.name) if _is_unkept(block) and (image := found[block.links[0]]) else block
        for block in document.blocks
    )
    images = {image.name: image for image in (*document.images, *found.values()) if image}
    missing = [target for target, image in found.items() if not image and convert.is_picture(target)]
    warnings = (*document.warnings, *([_not_kept(missing)] if missing else []))
    kept = replace(document, blocks=blocks, images=tuple(images.values()), warnings=warnings)
    return convert.read_images(kept, options) if len(images) > len(document.images) else kept


def _is_unkept(block: Block) -> bool:
    return (
        block.kind == "image" and not block.image and bool(block.links) and not _REMOTE.match(block.links[0])
    )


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
