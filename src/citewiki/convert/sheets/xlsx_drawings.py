"""Text boxes, pictures, charts and SmartArt on a sheet. xlsx and xlsb store them alike."""

from collections.abc import Iterator

from citewiki.convert.blocks import block
from citewiki.convert.formulas.omml import omml_to_latex
from citewiki.convert.images import image_block
from citewiki.convert.inline.styled_text import ParagraphBuilder, gap_mark
from citewiki.convert.office.charts import chart_blocks
from citewiki.convert.office.drawing_text import Element, add_run, is_true
from citewiki.convert.office.package_parts import NO_RELATIONSHIP, PackageParts, Relationship, relationship_id
from citewiki.convert.office.smart_art import smart_art_blocks
from citewiki.convert.sheets.model import LAST_INDEX, Area, Drawing, Workbook
from citewiki.convert.slides.auto_numbers import AutoNumber, ListCounter, Marker
from citewiki.core.records.documents import Block, Image

_SHAPES = ("{*}sp", "{*}pic", "{*}graphicFrame", "{*}grpSp", "{*}AlternateContent")


class DrawingReader:
    def __init__(self, parts: PackageParts, workbook: Workbook) -> None:
        self._parts = parts
        self._workbook = workbook
        self._relationships: dict[str, Relationship] = {}

    def read(self, sheet_part: str) -> Iterator[Drawing]:
        for name in self._parts.related(sheet_part, "drawing"):
            self._relationships = self._parts.relationships(name)
            for anchor in _anchors(self._parts.parse(name)):
                if _has_no_size(anchor):
                    continue
                drawing = Drawing(_area_of(anchor), [])
                self._read_shapes(anchor, drawing)
                if drawing.blocks:
                    yield drawing

    def picture(self, part: str, alternative_text: str) -> tuple[list[Block], list[Image]]:
        image = self._parts.image(part)
        if image is not None:
            return [image_block(alternative_text, image)], [image]
        mark = block("paragraph", self._workbook.mark_gap("picture"))
        return [image_block(alternative_text) if alternative_text else mark], []

    def _read_shapes(self, parent: Element, drawing: Drawing) -> None:
        for shape in parent.iterchildren(*_SHAPES):
            properties = shape.find("*/{*}cNvPr")
            if shape.tag.endswith("AlternateContent"):
                for choice in shape[:1]:
                    self._read_shapes(choice, drawing)
            elif properties is None or properties.find(".//{*}compatExt") is not None:
                # This is the twin of a form control, which the legacy drawing holds with its state.
                continue
            elif is_true(properties.get("hidden")):
                self._workbook.omissions.add("hidden shapes")
            elif shape.tag.endswith("grpSp"):
                self._read_shapes(shape, drawing)
            elif shape.tag.endswith("pic"):
                self._read_picture(shape, properties.get("descr", ""), drawing)
            elif shape.tag.endswith("graphicFrame"):
                drawing.blocks.extend(self._frame_blocks(shape))
            else:
                drawing.blocks.extend(_text_blocks(shape))

    def _read_picture(self, shape: Element, alternative_text: str, drawing: Drawing) -> None:
        for blip in shape.iterfind(".//{*}blip"):
            blocks, images = self.picture(self._target(blip, "embed"), alternative_text)
            drawing.blocks.extend(blocks)
            drawing.images.extend(images)

    def _target(self, element: Element, attribute: str) -> str:
        return self._relationships.get(relationship_id(element, attribute), NO_RELATIONSHIP).target

    def _frame_blocks(self, frame: Element) -> list[Block]:
        diagram = frame.find(".//{*}relIds")
        if diagram is not None:
            return smart_art_blocks(self._parts.parse(self._target(diagram, "dm")))
        chart = frame.find(".//{*}chart")
        if chart is None:
            return [block("paragraph", self._workbook.mark_gap("object"))]
        blocks = chart_blocks(self._parts.parse(self._target(chart, "id")))
        if blocks[-1].sentences == (gap_mark("chart"),):
            self._workbook.mark_gap("chart")
        return blocks


def _anchors(root: Element) -> list[Element]:
    """Of an anchor that comes in alternative forms, the first is the one that Excel shows."""
    anchors = []
    for child in root:
        if not child.tag.endswith("AlternateContent"):
            anchors.append(child)
        elif len(child):
            anchors.extend(child[0])
    return anchors


def _has_no_size(anchor: Element) -> bool:
    """LibreOffice writes the twin of a form control so, and Excel a shape whose rows were deleted."""
    start = [child.text for child in anchor.iterfind("{*}from/*")]
    return bool(start) and start == [child.text for child in anchor.iterfind("{*}to/*")]


def _area_of(anchor: Element) -> Area:
    top = int(anchor.findtext("{*}from/{*}row", "0"))
    left = int(anchor.findtext("{*}from/{*}col", "0"))
    if anchor.find("{*}to") is None or anchor.get("editAs", "twoCell") != "twoCell":
        # This drawing keeps its size when the cells below it are hidden.
        return Area(top, left, LAST_INDEX, LAST_INDEX)
    bottom = int(anchor.findtext("{*}to/{*}row", "0"))
    right = int(anchor.findtext("{*}to/{*}col", "0"))
    return Area(top, left, max(top, bottom), max(left, right))


def _text_blocks(shape: Element) -> Iterator[Block]:
    counter = ListCounter()
    for paragraph in shape.iterfind("{*}txBody/{*}p"):
        builder = ParagraphBuilder()
        for child in paragraph.iterchildren("{*}r", "{*}fld", "{*}br", "{*}m"):
            if child.tag.endswith("}m"):
                for formula in child.iter("{*}oMath"):
                    builder.add_formula(omml_to_latex(formula))
            else:
                add_run(builder, child.findtext("{*}t", "\n"), child.findall("{*}rPr"))
        if builder.text().strip():
            settings = paragraph.find("{*}pPr")
            level = 1 if settings is None else min(int(settings.get("lvl", 0)), 8) + 1
            yield counter.marked(builder.to_block(), _list_marker(paragraph), level)


def _list_marker(paragraph: Element) -> Marker:
    numbering = paragraph.find("{*}pPr/{*}buAutoNum")
    if numbering is not None:
        return AutoNumber(numbering.get("type", ""), int(numbering.get("startAt", 1)))
    return None if paragraph.find("{*}pPr/{*}buChar") is None else ""
