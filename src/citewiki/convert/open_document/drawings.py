"""Reads what an OpenDocument frame or shape holds: text, a picture, a formula, a chart or a control."""

from collections.abc import Callable

from citewiki.convert.blocks import block, text_of
from citewiki.convert.formulas.mathml import mathml_to_latex
from citewiki.convert.inline.styled_text import ParagraphBuilder, gap_mark
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.open_document.charts import open_document_chart_blocks
from citewiki.convert.open_document.context import Context
from citewiki.convert.open_document.names import CHART, DRAW, SVG, TABLE
from citewiki.convert.open_document.styles import Properties
from citewiki.core.records.documents import Block

ReadBlocks = Callable[[Element, Properties], list[Block]]
"""Reads the text inside an element, with the properties that it inherits."""

GROUP_TAGS = (f"{DRAW}g", f"{DRAW}a")

_UNREADABLE = {
    f"{DRAW}object-ole": "embedded object",
    f"{DRAW}applet": "embedded object",
    f"{DRAW}floating-frame": "embedded object",
    f"{DRAW}plugin": "media clip",
}


class DrawingReader:
    def __init__(self, context: Context, read_blocks: ReadBlocks) -> None:
        self._context = context
        self._conversion = context.conversion
        self._read_blocks = read_blocks

    def blocks(self, shape: Element) -> list[Block]:
        if self._context.is_hidden_shape(shape):
            self._conversion.omissions.add("hidden shapes")
            return []
        if shape.tag in GROUP_TAGS:
            blocks = []
            for member in shape.iterchildren(f"{DRAW}*"):
                blocks += self.blocks(member)
            return blocks
        if shape.tag == f"{DRAW}control":
            text = self._context.controls.text(shape.get(f"{DRAW}control"))
            return [block("paragraph", text)] if text.strip() else []
        properties = self._context.styles.of_shape(shape)
        if shape.tag == f"{DRAW}frame":
            return self._frame(shape, properties)
        return self._read_blocks(shape, properties)

    def _frame(self, frame: Element, properties: Properties) -> list[Block]:
        """A frame's children are versions of one thing, the best first. The last is often a picture of it."""
        for child in frame:
            if child.tag == f"{DRAW}text-box":
                return self._read_blocks(child, properties)
            if child.tag == f"{TABLE}table":
                return self._read_blocks(frame, properties)
            if child.tag == f"{DRAW}object":
                return self._object(child)
            if child.tag in _UNREADABLE:
                return [self._conversion.gap(_UNREADABLE[child.tag])]
            if child.tag == f"{DRAW}image":
                return [self._picture(frame), *self._read_blocks(child, properties)]
        return []

    def _picture(self, frame: Element) -> Block:
        alternative = frame.findtext(f"{SVG}title") or frame.findtext(f"{SVG}desc") or ""
        images = map(self._context.package.image, frame.iterfind(f"{DRAW}image"))
        return self._conversion.picture(next(filter(None, images), None), alternative)

    def _object(self, element: Element) -> list[Block]:
        root = self._context.package.object_content(element)
        if root is not None and root.find(f".//{CHART}chart") is not None:
            blocks = open_document_chart_blocks(root)
            self._conversion.omissions.add("charts", text_of(blocks[-1]) == gap_mark("chart"))
            return blocks
        if root is not None and root.tag.endswith("math"):
            builder = ParagraphBuilder()
            builder.add_formula(mathml_to_latex(root))
            return [builder.to_block()] if builder.text() else []
        return [self._conversion.gap("embedded object")]
