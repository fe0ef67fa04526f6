"""The bitmaps on a PDF's pages. Of a figure that is drawn with lines, only the words are read."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat

import pypdfium2
from pypdfium2 import raw

from citewiki.convert.images import image_block, kept_image
from citewiki.core.records.documents import Block, Image, Place

MOST_FIGURES = 50
_SMALLEST = 72
"""Pixels, and points on the page. A smaller image is an icon, a rule or a formula."""
_MOST_PIXELS = 25_000_000
_BACKDROP = 0.8
"""An image that covers this much of its page is a scan or a background."""


class Figures:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.images: list[Image] = []
        self.left_out = 0
        self._seen: set[int] = set()

    def take_from(self, page: pypdfium2.PdfPage, number: int) -> None:
        """A logo that is on every page is taken once."""
        for picture in _pictures(page):
            mark = hash(bytes(picture.get_data()))
            if mark in self._seen:
                continue
            self._seen.add(mark)
            if len(self.images) < MOST_FIGURES and (image := _extracted(picture)):
                self.images.append(image)
                self.blocks.append(replace(image_block("", image), place=Place(page=number)))
            else:
                self.left_out += 1


def _pictures(page: pypdfium2.PdfPage) -> Iterator[pypdfium2.PdfImage]:
    for picture in _images(page):
        left, bottom, right, top = picture.get_bounds()
        share = (right - left) * (top - bottom) / (page.get_width() * page.get_height() or 1)
        # Within a form, the bounds are in the form's own units.
        is_figure = picture.level or (max(right - left, top - bottom) >= _SMALLEST and share < _BACKDROP)
        if is_figure and min(picture.get_px_size()) >= _SMALLEST:
            yield picture


def _images(page: pypdfium2.PdfPage) -> Iterator[pypdfium2.PdfImage]:
    """`get_objects` wraps each of a page's thousands of objects, so it is called only for forms."""
    handles = list(map(raw.FPDFPage_GetObject, repeat(page.raw), range(raw.FPDFPage_CountObjects(page))))
    for handle, kind in zip(handles, map(raw.FPDFPageObj_GetType, handles), strict=True):
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            yield pypdfium2.PdfObject(handle, page=page, pdf=page.pdf)
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            form = pypdfium2.PdfObject(handle, page=page, pdf=page.pdf)
            yield from page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], form=form, level=1)


def _extracted(picture: pypdfium2.PdfImage) -> Image | None:
    width, height = picture.get_px_size()
    try:
        if picture.get_filters(skip_simple=True) == ["DCTDecode"]:
            return kept_image(bytes(picture.get_data(decode_simple=True)))
        return kept_image(_png(picture.get_bitmap(render=True))) if width * height <= _MOST_PIXELS else None
    except pypdfium2.PdfiumError:
        return None


def _png(bitmap: pypdfium2.PdfBitmap) -> bytes:
    """A rendered bitmap is BGRA. Pillow would add 20 MB to the base install for these few lines."""
    pixels = bytearray(bitmap.buffer)
    pixels[0::4], pixels[2::4] = pixels[2::4], pixels[0::4]
    rows = b"".join(
        b"\0" + pixels[start : start + 4 * bitmap.width] for start in range(0, len(pixels), bitmap.stride)
    )
    header = struct.pack(">2I5B", bitmap.width, bitmap.height, 8, 6, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows, 3), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
