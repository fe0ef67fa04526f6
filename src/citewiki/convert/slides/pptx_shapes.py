"""Reads the shapes of one PowerPoint slide, layout or notes page."""

from collections.abc import Iterable
from itertools import accumulate

from citewiki.convert.blocks import block, text_of
from citewiki.convert.inline.styled_text import gap_mark
from citewiki.convert.office.charts import chart_blocks
from citewiki.convert.office.conversion import Conversion
from citewiki.convert.office.drawing_text import Element, is_true, plain_text
from citewiki.convert.office.package_parts import PackageParts, Part, local_name
from citewiki.convert.office.page_numbers import PAGE_NUMBER
from citewiki.convert.office.smart_art import smart_art_blocks
from citewiki.convert.slides.pptx_templates import Inheritance, Template, placeholder_type
from citewiki.convert.slides.pptx_text import TextReader, chosen_children
from citewiki.convert.slides.shapes import Box, Role, Shape, SlideTable, Transform, group_of
from citewiki.convert.tables.block_tables import BlockCell
from citewiki.core.records.documents import Block

EMU_TO_POINTS = Transform(1 / 12700, 1 / 12700)

_ROLES: dict[str, Role] = {
    "title": "title",
    "dt": "footer",
    "ftr": "footer",
    "hdr": "footer",
    "sldNum": "footer",
}
_SHAPE_NAMES = ("sp", "cxnSp", "pic", "graphicFrame", "grpSp", "contentPart")
_DEGREE = 60_000


class ShapeReader:
    def __init__(
        self,
        package: PackageParts,
        part: Part,
        conversion: Conversion,
        *,
        slide_number: str,
        layout: Template | None = None,
    ) -> None:
        self._package = package
        self._part = part
        self._conversion = conversion
        self._layout = layout
        self._text = TextReader(part, slide_number, conversion.omissions)
        self._footer_text = TextReader(part, PAGE_NUMBER, conversion.omissions)

    def shapes(self, elements: Iterable[Element], transform: Transform = EMU_TO_POINTS) -> list[Shape]:
        return [
            self._shape(element, transform) for element in elements if local_name(element) in _SHAPE_NAMES
        ]

    def _shape(self, element: Element, transform: Transform) -> Shape:
        name = local_name(element)
        identity = element.find("*/{*}cNvPr")
        is_hidden = identity is not None and is_true(identity.get("hidden"))
        if name == "grpSp":
            children = self.shapes(chosen_children(element), _inside_group(element, transform))
            return group_of(children, is_hidden=is_hidden)

        inheritance = self._layout.inheritance(element) if self._layout else Inheritance()
        box = _box([element, *inheritance.shapes], transform)
        shape = Shape(box, role=_ROLES.get(placeholder_type(element), "body"), is_hidden=is_hidden)
        table = element.find("{*}graphic/{*}graphicData/{*}tbl")
        if table is not None:
            shape.table = self._table(table, box)
        elif name == "graphicFrame":
            shape.blocks = self._graphic(element)
        elif name == "contentPart":
            shape.blocks = [self._conversion.gap("ink drawing")]
        else:
            text_reader = self._footer_text if shape.role == "footer" else self._text
            shape.blocks = text_reader.blocks(element.find("{*}txBody"), inheritance.list_styles)
            shape.blocks += self._pictures(element)
        return shape

    def _pictures(self, shape: Element) -> list[Block]:
        blocks = []
        if any(local_name(child).endswith("File") for child in shape.iterfind("*/{*}nvPr/*")):
            blocks.append(self._conversion.gap("media clip"))
        identity = shape.find("*/{*}cNvPr")
        alternative = "" if identity is None else identity.get("descr") or identity.get("title", "")
        # A picture is a shape of its own, or the fill of another shape.
        fills = [*chosen_children(shape), *shape.iterfind("{*}spPr/{*}blipFill")]
        for fill in fills:
            if local_name(fill) == "blipFill":
                blocks.append(self._picture(fill, alternative))
        return blocks

    def _picture(self, fill: Element, alternative: str = "") -> Block:
        target = self._part.related(fill.find("{*}blip"), "embed").target
        return self._conversion.picture(self._package.image(target), alternative)

    def _graphic(self, frame: Element) -> list[Block]:
        chart = frame.find("{*}graphic/{*}graphicData/{*}chart")
        if chart is not None:
            return self._chart(Part(self._package, self._part.related(chart).target))
        diagram = frame.find("{*}graphic/{*}graphicData/{*}relIds")
        if diagram is not None:
            data_model = self._package.xml(self._part.related(diagram, "dm").target)
            return [self._conversion.gap("diagram")] if data_model is None else smart_art_blocks(data_model)
        blocks = [self._conversion.gap("embedded object")]
        preview = self._package.image(self._part.related(frame.find(".//{*}blip"), "embed").target)
        if preview:
            blocks.append(self._conversion.picture(preview, ""))
        return blocks

    def _chart(self, chart: Part) -> list[Block]:
        if chart.root is None:
            return [self._conversion.gap("chart")]
        blocks = chart_blocks(chart.root)
        self._conversion.omissions.add("charts", text_of(blocks[-1]) == gap_mark("chart"))
        text_boxes = self._package.xml(chart.target_of_kind("chartUserShapes"))
        if text_boxes is not None:
            blocks += [block("paragraph", plain_text(body)) for body in text_boxes.iter("{*}txBody")]
        return blocks

    def _table(self, element: Element, box: Box | None) -> SlideTable:
        table = SlideTable(rows=[])
        for row_index, row in enumerate(element.iterfind("{*}tr")):
            cells = []
            for column, cell_element in enumerate(row.iterfind("{*}tc")):
                if not (is_true(cell_element.get("hMerge")) or is_true(cell_element.get("vMerge"))):
                    cells.append(self._cell(cell_element))
                    table.cells_by_position[row_index, column] = cells[-1]
            table.rows.append(cells)
        if box:
            widths = [float(column.get("w", 0)) for column in element.iterfind("{*}tblGrid/{*}gridCol")]
            heights = [float(row.get("h", 0)) for row in element.iterfind("{*}tr")]
            table.column_edges = _edges(box.left, widths)
            row_edges = _edges(box.top, heights)
            # A stored height is a minimum. If the rows have grown with their text, their edges are unknown.
            if box.bottom - row_edges[-1] < box.height / (2 * len(row_edges)):
                table.row_edges = row_edges
        return table

    def _cell(self, element: Element) -> BlockCell:
        blocks = self._text.blocks(element.find("{*}txBody"))
        blocks += [self._picture(fill) for fill in element.iterfind("{*}tcPr/{*}blipFill")]
        return BlockCell(blocks, int(element.get("rowSpan", 1)), int(element.get("gridSpan", 1)))


def _edges(start: float, sizes: Iterable[float]) -> list[float]:
    return list(accumulate((size * EMU_TO_POINTS.x_scale for size in sizes), initial=start))


def _box(shapes: Iterable[Element], transform: Transform) -> Box | None:
    """The box of the first shape that has one."""
    for shape in shapes:
        for geometry in (*shape.iterfind("{*}spPr/{*}xfrm"), *shape.iterfind("{*}xfrm")):
            if box := _rectangle(geometry, "off", "ext"):
                is_on_its_side = 45 <= int(geometry.get("rot", 0)) / _DEGREE % 180 < 135
                return transform.apply(box).turned() if is_on_its_side else transform.apply(box)
    return None


def _inside_group(group: Element, transform: Transform) -> Transform:
    geometry = group.find("{*}grpSpPr/{*}xfrm")
    if geometry is None:
        return transform
    outer = _rectangle(geometry, "off", "ext")
    inner = _rectangle(geometry, "chOff", "chExt")
    if not (outer and inner and inner.width and inner.height):
        return transform
    return Transform.between(inner, transform.apply(outer))


def _rectangle(geometry: Element, offset_name: str, extent_name: str) -> Box | None:
    offset = geometry.find(f"{{*}}{offset_name}")
    extent = geometry.find(f"{{*}}{extent_name}")
    if offset is None or extent is None:
        return None
    left = float(offset.get("x", 0))
    top = float(offset.get("y", 0))
    return Box(left, top, left + float(extent.get("cx", 0)), top + float(extent.get("cy", 0)))
