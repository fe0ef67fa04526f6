"""Images that a document carries, and the text that OCR finds in them."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

import regex

from citewiki.convert.blocks import block, finished, text_of
from citewiki.convert.files import Options, UnreadableError
from citewiki.convert.language import guess_language
from citewiki.errors import MissingExtraError
from citewiki.records.documents import UNNAMED_IMAGE, Block, Document, Image
from citewiki.text.sentences import shorten

# SVG is left out on purpose: it can hold scripts.
_SIGNATURES = {
    "png": rb"\x89PNG",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"(?s)RIFF....WEBP",
    "bmp": rb"(?s)BM....\0\0\0\0",
    "tiff": rb"II\*\0|MM\0\*",
}


def kept_image(data: bytes) -> Image | None:
    """None unless the bytes are a picture that can be shown."""
    extension = next((name for name, start in _SIGNATURES.items() if regex.match(start, data[:16])), None)
    return Image(f"{hashlib.sha256(data).hexdigest()[:16]}.{extension}", data) if extension else None


def image_block(alternative: str, image: Image | None = None, target: str = "") -> Block:
    links = [] if target.startswith("data:") else [target]
    draft = block("image", shorten(alternative.strip(), 1000) or UNNAMED_IMAGE, links=links)
    return replace(draft, image=image.name if image else "")


def with_images_read(document: Document, options: Options, ocr: Callable[[Image], list[Block]]) -> Document:
    """OCR takes seconds an image, so unless asked it runs only where the images are all there is."""
    has_text = any(block.kind != "image" for block in document.blocks)
    if not document.images or (has_text and not options.ocr_images):
        return document
    unread = {image.name: image for image in document.images}
    blocks: list[Block] = []
    warnings = list(document.warnings)
    for shown in document.blocks:
        blocks.append(shown)
        try:
            drafts = ocr(unread.pop(shown.image)) if shown.image in unread else []
        except MissingExtraError as missing:
            return replace(document, warnings=(*warnings, f"Text in images was not read. {missing}"))
        except UnreadableError as error:
            drafts = []
            warnings.append(f"The image '{text_of(shown)}' could not be read ({error.cause}).")
        language = guess_language(" ".join(map(text_of, drafts)))
        for draft in drafts:
            place = replace(shown.place, page=draft.place.page or shown.place.page)
            blocks += finished(replace(draft, place=place), language)
    return replace(document, blocks=tuple(blocks), warnings=tuple(warnings))
