"""Reads the text in a picture, with RapidOCR and the models that it ships."""

import io
import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import Any

from citewiki.convert.files import File
from citewiki.convert.layout import page_blocks
from citewiki.convert.lines import Line, joined_fragments
from citewiki.core.errors import MissingExtraError
from citewiki.core.records.documents import Block

_PURPOSE = "Reading a scan or an image by OCR"


def read_image(file: File, data: bytes) -> list[Block]:
    require_ocr()
    from PIL import Image, ImageOps, ImageSequence

    picture = Image.open(io.BytesIO(data))
    has_pages = picture.format == "TIFF" and getattr(picture, "n_frames", 1) > 1
    blocks: list[Block] = []
    for page, frame in enumerate(ImageSequence.Iterator(picture) if has_pages else [picture], has_pages):
        upright = ImageOps.exif_transpose(frame).convert("RGBA")
        on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
        blocks += read_picture(file, on_white.convert("RGB"), int(page))
    return blocks


def read_picture(file: File, picture: Any, page: int) -> list[Block]:
    file.report_progress()
    found = require_ocr()(picture)
    if not getattr(found, "txts", None):
        return []
    lines = [_line(text, box, page) for text, box in zip(found.txts, found.boxes.tolist(), strict=True)]
    # A box's height varies with the letters in it, so only a large difference means another size.
    usual = median(line.size for line in lines)
    lines = [line if line.size > usual * 1.5 else line._replace(size=usual) for line in lines]
    ordered = joined_fragments(_in_reading_order([line for line in lines if line.text]))
    return [replace(block, voice="ocr") for block in page_blocks([ordered])]


def check_ocr() -> None:
    if not (find_spec("onnxruntime") and find_spec("rapidocr")):
        raise MissingExtraError(_PURPOSE, "ocr")


@cache
def require_ocr() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime  # noqa: F401
        from rapidocr import RapidOCR
    except ImportError as error:
        raise MissingExtraError(_PURPOSE, "ocr") from error
    # The classifier that turns lines over also turns upright ones.
    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False})


def _line(text: str, corners: list[list[float]], page: int) -> Line:
    (left, top), (right, _), _, (_, bottom) = corners
    return Line(text.strip(), page, left, right, -(top + bottom) / 2, max(bottom - top, 1) * 0.8)


def _in_reading_order(lines: list[Line]) -> list[Line]:
    """Cuts the page between columns of prose where it can, else across at the widest gap."""
    if len(lines) < 2:
        return lines
    left, right, gap = _widest_gap(
        lines, lambda line: (line.left + line.size / 2, line.right - line.size / 2)
    )
    if gap > 0 and all(
        len(side) > 1 and median(len(line.text) for line in side) > 20 for side in (left, right)
    ):
        return _in_reading_order(left) + _in_reading_order(right)
    above, below, gap = _widest_gap(lines, lambda line: (-line.y - line.size / 4, -line.y + line.size / 4))
    if gap > 0:
        return _in_reading_order(above) + _in_reading_order(below)
    return sorted(lines, key=lambda line: line.left)


def _widest_gap(
    lines: list[Line], extent: Callable[[Line], tuple[float, float]]
) -> tuple[list[Line], list[Line], float]:
    ordered = sorted(lines, key=extent)
    reach, widest, cut = extent(ordered[0])[1], 0.0, 0
    for position, (start, end) in enumerate(map(extent, ordered)):
        if position and start - reach > widest:
            widest, cut = start - reach, position
        reach = max(reach, end)
    return ordered[:cut], ordered[cut:], widest
