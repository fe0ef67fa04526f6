"""Attaches images to a document, and adds the text that OCR finds in them."""

import base64
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import regex

from citewiki.convert.blocks import block, finished, text_of
from citewiki.convert.files import Options, UnreadableError
from citewiki.core.errors import MissingExtraError
from citewiki.core.records.documents import UNNAMED_IMAGE, Block, Document, Image
from citewiki.core.records.ids import sha256
from citewiki.text.language import detect_language
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import shorten

_FILE_PATH = lazy_compile(r"(?:[A-Za-z]:\\|\\\\|/|~/|file:|Macintosh HD:).*\.\w{3,4}")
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
    """Return the image, or None if the bytes are no picture that can be shown."""
    for extension, signature in _SIGNATURES.items():
        if regex.match(signature, data[:16]):
            return Image(f"{sha256(data)[:16]}.{extension}", data)
    return None


def without_file_path(alternative: str) -> str:
    """Office stores the path of an inserted picture as its alternative text. No reader sees that path."""
    return "" if _FILE_PATH.fullmatch(alternative.strip()) else alternative.strip()


def image_block(alternative: str, image: Image | None = None, target: str = "") -> Block:
    draft = block("image", shorten(without_file_path(alternative), 1000) or UNNAMED_IMAGE, links=[target])
    return replace(draft, image=image.name if image else "")


def with_inline_images(drafts: Iterable[Block], images: list[Image]) -> Iterator[Block]:
    """The bytes of an image whose address is `data:` are added to `images`."""
    for draft in drafts:
        if draft.kind == "image" and draft.links and draft.links[0].startswith("data:"):
            image = None
            with suppress(ValueError):
                image = kept_image(base64.b64decode(draft.links[0].partition(";base64,")[2]))
            if image:
                images.append(image)
            draft = replace(draft, links=(), image=image.name if image else "")
        yield draft


def with_linked_images(document: Document, find: Callable[[str], Image | None]) -> Document:
    """Attach the images that the document links to.

    `find` is asked once for each path or address that the document shows an image from.
    """
    linked_images: dict[str, Image | None] = {}
    images = {image.name: image for image in document.images}
    blocks = []
    for original in document.blocks:
        link = original.links[0] if original.kind == "image" and original.links and not original.image else ""
        if link and link not in linked_images:
            linked_images[link] = find(link)
        if image := linked_images.get(link):
            images[image.name] = image
            original = replace(original, image=image.name)
        blocks.append(original)
    return replace(document, blocks=tuple(blocks), images=tuple(images.values()))


def with_images_read(document: Document, options: Options, ocr: Callable[[Image], list[Block]]) -> Document:
    """OCR takes seconds an image, so unless asked it runs only where the images are all there is."""
    has_text = any(block.kind != "image" for block in document.blocks)
    if not document.images or (has_text and not options.ocr_images):
        return document
    unread_images = {image.name: image for image in document.images}
    blocks: list[Block] = []
    warnings = list(document.warnings)
    for original in document.blocks:
        blocks.append(original)
        try:
            drafts = ocr(unread_images.pop(original.image)) if original.image in unread_images else []
        except MissingExtraError as missing:
            return replace(document, warnings=(*warnings, f"Text in images was not read. {missing}"))
        except UnreadableError as error:
            drafts = []
            warnings.append(f"The image '{text_of(original)}' could not be read ({error.cause}).")
        language = detect_language(" ".join(map(text_of, drafts)))
        for draft in drafts:
            place = replace(original.place, page=draft.place.page or original.place.page)
            blocks += finished(replace(draft, place=place), language)
    return replace(document, blocks=tuple(blocks), warnings=tuple(warnings))
