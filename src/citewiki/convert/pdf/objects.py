"""The text objects, shapes and images of a page, placed as if most of its text stood upright."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Literal, NamedTuple

from pypdfium2 import PdfMatrix, PdfPage, raw

from citewiki.convert.pdf.fonts import Font, read_font
from citewiki.convert.pdf.geometry import Box, BoxIndex

_THICKEST_RULE = 3
_LARGEST_MARK = 24
"""Points, of a tick box or a bullet."""
_MOST_SEGMENTS = 2000
"""A path with more segments is a drawing, and not the grid of a table."""
_WATERMARK = " watermark"
"""Ends the name of a layer that the file marks as one."""
_LARGEST_SKEW = 5
"""Degrees. The text layer of a scan is a little askew."""


ShapeKind = Literal["rectangle", "round", "image", "other"]
_Outline = list[tuple[float, float]]


class Colour(NamedTuple):
    red: int = 0
    green: int = 0
    blue: int = 0
    alpha: int = 255

    @property
    def lightness(self) -> float:
        """How light the colour looks on white paper, from 0 to 255."""
        grey = 0.3 * self.red + 0.59 * self.green + 0.11 * self.blue
        return 255 - (255 - grey) * self.alpha / 255


@dataclass(slots=True, eq=False)
class TextObject:
    """A string that is painted in one font and one colour."""

    handle: Any
    order: int
    """What has a higher order is painted later."""
    box: Box
    font: Font
    size: float
    turn: int
    """Quarter turns against the clock, from the page's main direction."""
    is_slanted: bool
    colour: Colour
    is_painted: bool
    is_clipped: bool
    layer: str
    """Names the optional content and the embedded forms that hold the object. A viewer may hide these."""
    is_watermark: bool
    actual_text: str
    """What the file says that the glyphs stand for."""


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    order: int
    box: Box
    kind: ShapeKind
    fill: Colour | None


class _Placed(NamedTuple):
    handle: Any
    kind: int
    matrix: PdfMatrix
    """From the space of the form that holds the object to that of the page."""
    layer: str


class PageObjects:
    def __init__(self, page: PdfPage) -> None:
        """Read the page, and set its rotation so that pictures of it are upright too."""
        self.texts: dict[bytes, TextObject] = {}
        """The keys are the addresses that PDFium gives the objects."""
        self.shapes: list[Shape] = []
        self._painted_rules: list[tuple[Box, int]] = []
        """Each line with its place in the order of painting."""
        self._fonts: dict[bytes, Font] = {}
        self._numbers = [ctypes.c_float() for _ in range(4)]
        self._channels = [ctypes.c_uint() for _ in range(4)]
        self._matrix = raw.FS_MATRIX()

        handles = [raw.FPDFPage_GetObject(page, index) for index in range(raw.FPDFPage_CountObjects(page))]
        placed = list(self._walk(handles, PdfMatrix(), ""))
        turn = self._main_turn(placed)
        page.set_rotation(90 * turn)
        visible_area = Box(*page.get_bbox()).turned(turn)
        self.box = Box(0, 0, visible_area.width, visible_area.height)
        self.upright = PdfMatrix().rotate(90 * turn).translate(-visible_area.left, -visible_area.bottom)
        """From the page's own space to the upright one, whose origin is the corner of the crop box."""
        for order, page_object in enumerate(placed):
            self._add(page_object, order)
        self.rules = _uncovered_rules(self._painted_rules, self.shapes)
        """The horizontal and vertical lines."""

    def _walk(self, handles: list[Any], matrix: PdfMatrix, layer: str) -> Iterator[_Placed]:
        for index, handle in enumerate(handles):
            kind = raw.FPDFPageObj_GetType(handle)
            if kind != raw.FPDF_PAGEOBJ_FORM:
                yield _Placed(handle, kind, matrix, layer)
                continue
            count = raw.FPDFFormObj_CountObjects(handle)
            children = [raw.FPDFFormObj_GetObject(handle, child) for child in range(count)]
            form_layer = f"{layer}/{index}{_read_marks(handle).layer}"
            yield from self._walk(children, self._matrix_of(handle).multiply(matrix), form_layer)

    def _main_turn(self, placed: list[_Placed]) -> int:
        lengths: Counter[int] = Counter()
        for page_object in placed:
            if page_object.kind != raw.FPDF_PAGEOBJ_TEXT:
                continue
            _size, turn, is_slanted = self._size_and_direction(page_object.handle, page_object.matrix)
            box = self._box_of(page_object.handle, page_object.matrix)
            if not is_slanted:
                lengths[turn] += round(box.height if turn % 2 else box.width)
        return max(lengths, key=lengths.__getitem__, default=0)

    def _add(self, page_object: _Placed, order: int) -> None:
        handle = page_object.handle
        matrix = page_object.matrix.multiply(self.upright)
        box = self._box_of(handle, matrix)
        if not math.isfinite(box.area):
            return
        if page_object.kind == raw.FPDF_PAGEOBJ_TEXT:
            self.texts[bytes(handle)] = self._read_text(page_object, order, box, matrix)
        elif page_object.kind == raw.FPDF_PAGEOBJ_PATH:
            self._add_path(handle, order, box, matrix)
        else:
            kind: ShapeKind = "image" if page_object.kind == raw.FPDF_PAGEOBJ_IMAGE else "other"
            self.shapes.append(Shape(order, box, kind, fill=Colour()))

    def _read_text(self, page_object: _Placed, order: int, box: Box, matrix: PdfMatrix) -> TextObject:
        handle = page_object.handle
        font_handle = raw.FPDFTextObj_GetFont(handle)
        if bytes(font_handle) not in self._fonts:
            self._fonts[bytes(font_handle)] = read_font(font_handle)
        mode = raw.FPDFTextObj_GetTextRenderMode(handle)
        is_outline = mode in (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)
        size, turn, is_slanted = self._size_and_direction(handle, matrix)
        marks = _read_marks(handle)
        layer = page_object.layer + marks.layer
        return TextObject(
            handle=handle,
            order=order,
            box=box,
            font=self._fonts[bytes(font_handle)],
            size=size,
            turn=turn,
            is_slanted=is_slanted,
            colour=self._colour_of(handle, is_stroke=is_outline),
            is_painted=mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE,
            is_clipped=self._is_clipped(handle, box, matrix),
            layer=layer,
            is_watermark=_WATERMARK in layer,
            actual_text=marks.actual_text,
        )

    def _add_path(self, handle: Any, order: int, box: Box, matrix: PdfMatrix) -> None:
        fill_mode = ctypes.c_int()
        is_stroked = ctypes.c_int()
        raw.FPDFPath_GetDrawMode(handle, fill_mode, is_stroked)
        if min(box.width, box.height) <= _THICKEST_RULE:
            if max(box.width, box.height) > _THICKEST_RULE:
                self._painted_rules.append((box, order))
            return
        is_small_square = box.width < _LARGEST_MARK and abs(box.width - box.height) < box.width / 8
        path_matrix = self._matrix_of(handle).multiply(matrix)
        # Browsers draw one small circle with dozens of curves.
        outlines, has_curves = self._outlines(handle, path_matrix, most_curves=200 if is_small_square else 16)
        rules, is_boxy = _straight_lines(outlines, is_stroked=bool(is_stroked.value))
        if rules and len(outlines) == 1 and len(outlines[0]) == 2:
            # A thick line keeps its thickness, since it may be the background of a caption.
            edge = rules[0]
            is_horizontal = edge.width > edge.height
            rules = [box._replace(left=edge.left, right=edge.right) if is_horizontal else edge]
        self._painted_rules += [(rule, order) for rule in rules]
        kind: ShapeKind = "other"
        if has_curves and is_small_square and outlines:
            kind = _kind_of_rounded(outlines)
        elif is_boxy and not has_curves and len(outlines) == 1 and len(outlines[0]) <= 6:
            kind = "rectangle"
        fill = self._colour_of(handle, is_stroke=False) if fill_mode.value else None
        self.shapes.append(Shape(order, box, kind, fill))

    def _outlines(self, handle: Any, matrix: PdfMatrix, most_curves: int) -> tuple[list[_Outline], bool]:
        """Give the points of each part of a path, or none for a drawing, and whether the path has curves."""
        count = raw.FPDFPath_CountSegments(handle)
        outlines: list[_Outline] = []
        curve_points = 0
        x, y = self._numbers[:2]
        for index in range(count if count <= _MOST_SEGMENTS else 0):
            segment = raw.FPDFPath_GetPathSegment(handle, index)
            kind = raw.FPDFPathSegment_GetType(segment)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
                outlines.append([])
            outlines[-1].append(matrix.on_point(x.value, y.value))
            curve_points += kind == raw.FPDF_SEGMENT_BEZIERTO
            if curve_points > 3 * most_curves:
                return [], True
        return outlines, curve_points > 0

    def _is_clipped(self, handle: Any, box: Box, matrix: PdfMatrix) -> bool:
        clip = raw.FPDFPageObj_GetClipPath(handle)
        x, y = self._numbers[:2]
        for path in range(raw.FPDFClipPath_CountPaths(clip) if clip else 0):
            points = []
            for index in range(min(raw.FPDFClipPath_CountPathSegments(clip, path), 5)):
                raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
                points.append(matrix.on_point(x.value, y.value))
            # Programs that print in bands repeat a line in each band that it reaches, so its top may be cut.
            area = _box_around(points).grown(2) if points else box
            if area.shared_width(box) < box.width or area.shared_height(box) < 0:
                return True
        return False

    def _size_and_direction(self, handle: Any, outer_matrix: PdfMatrix) -> tuple[float, int, bool]:
        """Give the size of a text object's type, its nearest quarter turn, and whether it is slanted."""
        matrix = self._matrix_of(handle).multiply(outer_matrix)
        raw.FPDFTextObj_GetFontSize(handle, self._numbers[0])
        font_size = self._numbers[0].value
        degrees = math.degrees(math.atan2(matrix.b * font_size, matrix.a * font_size))
        if not math.isfinite(degrees):
            return 0, 0, False
        turn = round(degrees / 90)
        # The height is measured across the baseline, so that sheared italics keep their size.
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
        return abs(font_size) * scale, turn % 4, abs(degrees - 90 * turn) > _LARGEST_SKEW

    def _matrix_of(self, handle: Any) -> PdfMatrix:
        raw.FPDFPageObj_GetMatrix(handle, self._matrix)
        return PdfMatrix.from_raw(self._matrix)

    def _box_of(self, handle: Any, matrix: PdfMatrix) -> Box:
        left, bottom, right, top = self._numbers
        raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
        return Box(*matrix.on_rect(left.value, bottom.value, right.value, top.value))

    def _colour_of(self, handle: Any, *, is_stroke: bool) -> Colour:
        read = raw.FPDFPageObj_GetStrokeColor if is_stroke else raw.FPDFPageObj_GetFillColor
        if not read(handle, *self._channels):
            return Colour()
        return Colour(*(channel.value for channel in self._channels))


def _box_around(points: _Outline) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _kind_of_rounded(outlines: list[_Outline]) -> ShapeKind:
    """Tell a circle and a square with round corners from other shapes, by how far out their points lie."""
    points = list(chain.from_iterable(outlines))
    box = _box_around(points)
    distances = [math.dist(point, box.centre) / (box.width or 1) for point in points]
    if min(distances) < 0.35:
        return "other"
    return "round" if max(distances) < 0.59 else "rectangle"


def _straight_lines(outlines: list[_Outline], *, is_stroked: bool) -> tuple[list[Box], bool]:
    """Give the horizontal and vertical lines that a path shows, and whether it has no other edges."""
    rules = []
    is_boxy = bool(outlines)
    for points in outlines:
        edges = [_box_around(list(ends)) for ends in pairwise(points)]
        straight_edges = [edge for edge in edges if min(edge.width, edge.height) < 0.7]
        is_boxy = is_boxy and len(straight_edges) == len(edges)
        for box in straight_edges if is_stroked else [_box_around(points)]:
            if min(box.width, box.height) <= _THICKEST_RULE < max(box.width, box.height):
                rules.append(box)
    return rules, is_boxy


def _uncovered_rules(rules: list[tuple[Box, int]], shapes: list[Shape]) -> list[Box]:
    """Spreadsheets draw a whole grid, and then paint over its lines within the merged cells."""
    covers: BoxIndex[Shape] = BoxIndex()
    for shape in shapes:
        if shape.kind == "rectangle" and shape.fill and shape.fill.alpha == 255:
            covers.add(shape.box.grown(-1.5), shape)
    uncovered = []
    for rule, order in rules:
        turn = 0 if rule.width > rule.height else 1
        rest = rule.turned(turn)
        for cover in sorted(
            shape.box.turned(turn) for shape in covers.overlapping(rule) if shape.order > order
        ):
            if cover.left - rest.left > _THICKEST_RULE:
                uncovered.append(rest._replace(right=cover.left).turned(-turn))
            rest = rest._replace(left=max(rest.left, cover.right))
        if rest.width > _THICKEST_RULE:
            uncovered.append(rest.turned(-turn))
    return uncovered


class _Marks(NamedTuple):
    layer: str
    actual_text: str


def _read_marks(handle: Any) -> _Marks:
    """Read the marked content that an object lies in."""
    layer = ""
    actual_text = ""
    for index in range(raw.FPDFPageObj_CountMarks(handle)):
        mark = raw.FPDFPageObj_GetMark(handle, index)
        name = _mark_string(raw.FPDFPageObjMark_GetName, mark)
        if name == "OC":
            layer += f":{_mark_string(raw.FPDFPageObjMark_GetParamStringValue, mark, b'Name')}"
        elif name == "Artifact":
            if _mark_string(raw.FPDFPageObjMark_GetParamStringValue, mark, b"Subtype") == "Watermark":
                layer += _WATERMARK
        elif name == "Span":
            actual_text = _actual_text(mark) or actual_text
    return _Marks(layer, actual_text)


def _mark_string(read: Any, *arguments: Any) -> str:
    buffer = (raw.FPDF_WCHAR * 64)()
    length = ctypes.c_ulong()
    read(*arguments, buffer, ctypes.sizeof(buffer), length)
    return bytes(buffer).decode("utf-16-le", errors="replace").rstrip("\0")


def _actual_text(mark: Any) -> str:
    """Read a short replacement text in UTF-16, such as that of a ligature."""
    buffer = (ctypes.c_ubyte * 64)()
    length = ctypes.c_ulong()
    raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", buffer, len(buffer), length)
    data = bytes(buffer)[: length.value]
    return data.decode("utf-16", errors="replace") if data.startswith(b"\xfe\xff") else ""
