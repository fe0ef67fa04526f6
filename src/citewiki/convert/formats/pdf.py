"""PDF. A page without usable text is read by OCR."""

from __future__ import annotations

import re
from itertools import groupby
from typing import TYPE_CHECKING, Any

from citewiki.convert.blocks import text_of
from citewiki.convert.compose import compose
from citewiki.convert.files import GIVE_PASSWORD, SAVE_AGAIN, File, Format
from citewiki.convert.layout import page_blocks
from citewiki.convert.lines import Line, without_running_heads
from citewiki.convert.ocr import read_picture, require_ocr
from citewiki.convert.packages import meant
from citewiki.core.errors import MissingExtraError
from citewiki.core.records.documents import Block, Document

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument, PdfPage

    from citewiki.convert.pdf_figures import Figures

_GARBLED = re.compile(r"[\0-\x08\x0e-\x1f\ufffd\ue000-\uf8ff]")
_IMAGE = re.compile(rb"/Subtype\s*/Image")
"""An image's dictionary is never compressed, so a file without these bytes need not be searched."""
_FEWEST_LETTERS = 100
"""On a page that one picture fills. Fewer are a stamp on a scan."""
_OCR_PIXELS = 2000


def read(file: File) -> list[Document]:
    from citewiki.convert.pdf_figures import MOST_FIGURES, Figures

    figures = Figures()
    with _open(file) as pdf:
        pages, heights, scans, broken = _read_pages(pdf, figures if _IMAGE.search(file.data) else None)
        recognised, warnings = _read_scans(file, pdf, scans)
        properties = _properties(pdf)
    seen = {block.place.page for block in recognised}
    typeset = page_blocks(
        without_running_heads([[] if p and p[0].page in seen else p for p in pages], heights)
    )
    blocks = sorted([*typeset, *recognised, *figures.blocks], key=lambda block: block.place.page)
    if broken:
        warnings.append(f"Blank or damaged: {_pages(broken)}.")
    if figures.left_out:
        warnings.append(
            f"Images not kept, being damaged, huge or after the first {MOST_FIGURES}: {figures.left_out}."
        )
    if not blocks and warnings:
        raise file.unreadable("no page has text that can be read", " ".join(warnings))
    properties["title"] = properties["title"] or _largest_heading(blocks)
    return [compose(file.stem, blocks, warnings=warnings, images=figures.images, **properties)]


def _open(file: File) -> PdfDocument:
    from pypdfium2 import PdfDocument, PdfiumError, raw

    try:
        return PdfDocument(file.data)
    except PdfiumError as error:
        if error.err_code != raw.FPDF_ERR_PASSWORD:
            raise file.unreadable("it is damaged, cut off or no PDF", SAVE_AGAIN) from error
    try:
        return PdfDocument(file.data, file.options.password)
    except PdfiumError as error:
        cause = "the password is wrong" if file.options.password else "it is locked with a password"
        raise file.unreadable(cause, GIVE_PASSWORD) from error


def _read_pages(
    pdf: PdfDocument, figures: Figures | None
) -> tuple[list[list[Line]], list[float], list[int], list[int]]:
    """Each page's lines and height, then the numbers of the scanned pages and of the empty ones."""
    from pypdfium2 import PdfiumError

    from citewiki.convert.pdf_lines import PageText

    pages, heights, scans, broken = [], [], [], []
    for number in range(1, len(pdf) + 1):
        try:
            page = pdf[number - 1]
            lines = PageText(page, number).lines()
        except PdfiumError:
            broken.append(number)
            continue
        text = "".join(line.text for line in lines)
        is_garbled = len(_GARBLED.findall(text)) > len(text) / 3
        if is_garbled or (len(text) < _FEWEST_LETTERS and _is_picture(page, has_text=bool(text))):
            scans.append(number)
        elif not text:
            broken.append(number)
        elif figures:
            figures.take_from(page, number)
        pages.append([] if is_garbled else lines)
        heights.append(page.get_height() or 1)
        page.close()
    return pages, heights, scans, broken


def _is_picture(page: PdfPage, has_text: bool) -> bool:
    from pypdfium2 import raw

    if not has_text:
        return bool(raw.FPDFPage_CountObjects(page))
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > page.get_width() * page.get_height() / 2)


def _read_scans(file: File, pdf: PdfDocument, scans: list[int]) -> tuple[list[Block], list[str]]:
    if not scans:
        return [], []
    try:
        require_ocr()
    except MissingExtraError as missing:
        return [], [f"Scanned, and not read: {_pages(scans)}. {missing}"]
    blocks = []
    for number in scans:
        page = pdf[number - 1]
        blocks += read_picture(file, page.render(_OCR_PIXELS / max(page.get_size())).to_pil(), number)
    silent = sorted(set(scans) - {block.place.page for block in blocks})
    return blocks, [f"OCR found no text on {_pages(silent)}."] if silent else []


def _pages(numbers: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    spans = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page{'s' * (len(numbers) > 1)} {spans}"


def _properties(pdf: PdfDocument) -> dict[str, Any]:
    title, author, created = map(pdf.get_metadata_value, ("Title", "Author", "CreationDate"))
    return {"title": meant(title), "authors": meant(author), "date": created.removeprefix("D:")[:8]}


def _largest_heading(blocks: list[Block]) -> str:
    headings = [block for block in blocks[:6] if block.kind == "heading" and block.place.page == 1]
    return text_of(min(headings, key=lambda heading: heading.level)) if headings else ""


FORMAT = Format((".pdf",), read, isolated=True)
