"""Reading the text in a picture, with RapidOCR and the models that it ships."""

import io
import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import Any

from citewiki.convert.files import File
from citewiki.convert.pdf.layout import page_blocks
from citewiki.convert.pdf.lines import Line, Page, PageItem, Segment, join_segments
from citewiki.core.errors import MissingExtraError
from citewiki.core.records.documents import Block

_PURPOSE = "Reading a scan or an image by OCR"


def read_image(file: File, data: bytes) -> list[Block]:
    require_ocr()
    from PIL import Image, ImageOps, ImageSequence

    picture = Image.open(io.BytesIO(data))
    has_pages = picture.format == "TIFF" and getattr(picture, "n_frames", 1) > 1
    blocks: list[Block] = []
    frames = enumerate(ImageSequence.Iterator(picture), 1) if has_pages else [(0, picture)]
    for page, frame in frames:
        upright = ImageOps.exif_transpose(frame).convert("RGBA")
        on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
        blocks += read_picture(file, on_white.convert("RGB"), page)
    return blocks


def read_picture(file: File, picture: Any, page: int) -> list[Block]:
    file.report_progress()
    result = require_ocr()(picture)
    if not getattr(result, "txts", None):
        return []
    boxes = result.boxes.tolist()
    pieces = [_as_line(text, corners) for text, corners in zip(result.txts, boxes, strict=True)]
    # A box's height varies with the letters in it, so only a large difference means another size.
    usual_size = median(piece.size for piece in pieces)
    sized_pieces = []
    for piece in pieces:
        if piece.segments[0].text:
            sized_pieces.append(piece if piece.size > usual_size * 1.5 else replace(piece, size=usual_size))
    lines: list[PageItem] = [*_join_pieces(_in_reading_order(sized_pieces))]
    return [replace(block, voice="ocr") for block in page_blocks([Page(page, picture.height, lines)])]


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


def _as_line(text: str, corners: list[list[float]]) -> Line:
    (left, top), (right, _), _, (_, bottom) = corners
    segment = Segment(text.strip(), left, right)
    return Line((segment,), baseline=-(top + bottom) / 2, size=max(bottom - top, 1) * 0.8)


def _join_pieces(pieces: list[Line]) -> list[Line]:
    """OCR gives each cell of a table, and sometimes each word, as a line of its own."""
    lines = pieces[:1]
    for piece in pieces[1:]:
        last = lines[-1]
        size = max(last.size, piece.size)
        gap = piece.left - last.right
        if abs(piece.baseline - last.baseline) > 0.6 * size or gap < -size:
            lines.append(piece)
        elif gap > size:
            lines[-1] = replace(last, segments=(*last.segments, *piece.segments))
        else:
            joined = join_segments([last.segments[-1], *piece.segments])
            lines[-1] = replace(last, segments=(*last.segments[:-1], joined))
    return lines


def _in_reading_order(lines: list[Line]) -> list[Line]:
    """Cut the page between columns of prose where possible, and else across at the widest gap."""
    if len(lines) < 2:
        return lines
    left, right, gap = _split_at_widest_gap(lines, _horizontal_extent)
    if gap > 0 and _is_prose(left) and _is_prose(right):
        return _in_reading_order(left) + _in_reading_order(right)
    above, below, gap = _split_at_widest_gap(lines, _vertical_extent)
    if gap > 0:
        return _in_reading_order(above) + _in_reading_order(below)
    return sorted(lines, key=lambda line: line.left)


def _is_prose(lines: list[Line]) -> bool:
    return len(lines) > 1 and median(len(line.text) for line in lines) > 20


def _horizontal_extent(line: Line) -> tuple[float, float]:
    return line.left + line.size / 2, line.right - line.size / 2


def _vertical_extent(line: Line) -> tuple[float, float]:
    return -line.baseline - line.size / 4, -line.baseline + line.size / 4


def _split_at_widest_gap(
    lines: list[Line], extent: Callable[[Line], tuple[float, float]]
) -> tuple[list[Line], list[Line], float]:
    """Give the lines before the gap, those after it, and its width."""
    ordered = sorted(lines, key=extent)
    reach = extent(ordered[0])[1]
    widest = 0.0
    cut = 0
    for position, (start, end) in enumerate(map(extent, ordered)):
        if position and start - reach > widest:
            widest = start - reach
            cut = position
        reach = max(reach, end)
    return ordered[:cut], ordered[cut:], widest
