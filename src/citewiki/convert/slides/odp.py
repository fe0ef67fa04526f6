"""Reads an OpenDocument presentation, slide by slide."""

import math
from collections.abc import Iterable
from itertools import accumulate, product

import regex

from citewiki.convert.blocks import block, text_of
from citewiki.convert.office.conversion import Conversion
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.page_numbers import PAGE_NUMBER
from citewiki.convert.open_document.body import BodyReader
from citewiki.convert.open_document.context import Context
from citewiki.convert.open_document.drawings import GROUP_TAGS
from citewiki.convert.open_document.lengths import to_points
from citewiki.convert.open_document.names import (
    DRAW,
    FO,
    OFFICE,
    PRESENTATION,
    STYLE,
    SVG,
    TABLE,
    TEXT,
    whole_number,
)
from citewiki.convert.open_document.package import OpenDocumentPackage
from citewiki.convert.open_document.styles import Properties
from citewiki.convert.open_document.tables import lines_of
from citewiki.convert.slides.deck import Deck
from citewiki.convert.slides.shapes import Box, Role, Shape, Slide, SlideTable, as_template_text, group_of
from citewiki.core.records.documents import Block

_RUNNING_TEXTS = ("header", "footer", "date-time")
_LONGEST_RUNNING_TEXT = 1000
_PAGE_FIELDS = {f"{TEXT}page-number": PAGE_NUMBER, f"{TEXT}page-count": PAGE_NUMBER}
_ROLES: dict[str, Role] = {
    "title": "title",
    "page-number": "footer",
    **dict.fromkeys(_RUNNING_TEXTS, "footer"),
}
_MOVE = regex.compile(r"(rotate|translate)\s*\(([^()]*)\)")


def read_odp(package: OpenDocumentPackage, conversion: Conversion) -> list[Block]:
    presentation = package.content.find(f"{OFFICE}body/*")
    if presentation is None or presentation.find(f"{DRAW}page") is None:
        raise ValueError("it holds no slides")
    reader = _SlideReader(package, presentation, conversion)
    pages = presentation.findall(f"{DRAW}page")
    deck = Deck(reader.slide_box(pages[0]), conversion)
    for number, page in enumerate(pages, 1):
        if reader.page_properties(page).get("visibility") == "hidden":
            conversion.omissions.add("hidden slides")
        else:
            deck.add(reader.slide(page, number, len(pages)))
    return deck.blocks


class _SlideReader:
    def __init__(self, package: OpenDocumentPackage, presentation: Element, conversion: Conversion) -> None:
        self._package = package
        self._context = Context(package, package.content, conversion)
        self._shapes = _ShapeReader(self._context)
        self._declarations = {}
        for declaration in presentation.iterchildren(f"{PRESENTATION}*"):
            key = (declaration.tag, declaration.get(f"{PRESENTATION}name"))
            self._declarations[key] = (declaration.text or "")[:_LONGEST_RUNNING_TEXT]
        self._masters: dict[str, Element] = {}
        self._master_texts: dict[tuple[str, str], str] = {}
        styles_root = package.content if package.styles is None else package.styles
        # The pictures of masters are neither kept nor reported.
        self._master_context = Context(package, styles_root, Conversion())
        self._master_context.field_values = _PAGE_FIELDS
        for master in styles_root.iterfind(f"{OFFICE}master-styles/{STYLE}master-page"):
            name = master.get(f"{STYLE}name")
            self._masters[name] = master
            for frame in master.iterfind(f"{DRAW}frame"):
                kind = frame.get(f"{PRESENTATION}class")
                if kind in _RUNNING_TEXTS and frame.find(f".//{PRESENTATION}{kind}") is None:
                    drafts = BodyReader(self._master_context, is_slide=True).drawings.blocks(frame)
                    self._master_texts[name, kind] = " ".join(map(text_of, drafts))

    def page_properties(self, page: Element) -> Properties:
        return self._context.styles.properties("drawing-page", page.get(f"{DRAW}style-name"))

    def slide_box(self, page: Element) -> Box | None:
        master = self._masters.get(page.get(f"{DRAW}master-page-name"))
        if master is None:
            return None
        for layout in master.getroottree().iter(f"{STYLE}page-layout"):
            size = layout.find(f"{STYLE}page-layout-properties")
            if layout.get(f"{STYLE}name") == master.get(f"{STYLE}page-layout-name") and size is not None:
                box = Box(
                    0, 0, to_points(size.get(f"{FO}page-width")), to_points(size.get(f"{FO}page-height"))
                )
                return box if box.width and box.height else None
        return None

    def slide(self, page: Element, number: int, slide_count: int) -> Slide:
        properties = self.page_properties(page)
        master_name = page.get(f"{DRAW}master-page-name")
        field_values = {f"{TEXT}page-number": str(number), f"{TEXT}page-count": str(slide_count)}
        running_texts = []
        for kind in _RUNNING_TEXTS:
            key = (f"{PRESENTATION}{kind}-decl", page.get(f"{PRESENTATION}use-{kind}-name"))
            field_values[f"{PRESENTATION}{kind}"] = self._declarations.get(key, "")
            text = self._master_texts.get((master_name, kind), self._declarations.get(key, ""))
            # Slides have a place for a footer and a date. The header is for handouts.
            if kind != "header" and properties.get(f"shows_{kind}") != "false" and text.strip():
                running_texts.append(Shape(None, [block("paragraph", text)], role="footer"))
        self._context.field_values = field_values

        shapes = self._shapes.shapes(page) + running_texts
        if properties.get("shows_master") != "false" and master_name in self._masters:
            master = self._masters.pop(master_name)
            static_shapes = [shape for shape in master if shape.get(f"{PRESENTATION}class") is None]
            shapes += as_template_text(_ShapeReader(self._master_context).shapes(static_shapes))
        self._context.conversion.omissions.add("comments", len(page.findall("{*}annotation")))
        notes = self._shapes.shapes(page.iterfind(f"{PRESENTATION}notes/*"))
        return Slide(number, shapes, [shape for shape in notes if shape.role == "body"])


class _ShapeReader:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._body = BodyReader(context, is_slide=True)

    def shapes(self, elements: Iterable[Element]) -> list[Shape]:
        return [self._shape(element) for element in elements if element.tag.startswith(DRAW)]

    def _shape(self, element: Element) -> Shape:
        if element.tag in GROUP_TAGS:
            return group_of(self.shapes(element), is_hidden=self._context.is_hidden_shape(element))
        if element.get(f"{PRESENTATION}placeholder") == "true" or _holds_only_slide_number(element):
            return Shape(None)
        shape = Shape(_box(element), role=_ROLES.get(element.get(f"{PRESENTATION}class"), "body"))
        table = element.find(f"{TABLE}table")
        field_values = self._context.field_values
        if shape.role == "footer":
            self._context.field_values = {**field_values, **_PAGE_FIELDS}
        if table is None or self._context.is_hidden_shape(element):
            shape.blocks = self._body.drawings.blocks(element)
        else:
            shape.table = self._table(table, shape.box)
        self._context.field_values = field_values
        return shape

    def _table(self, element: Element, box: Box | None) -> SlideTable:
        content = self._body.tables.content(element)
        table = SlideTable(
            content.rows, cells_by_position=content.cells_by_position, header_rows=content.header_rows
        )
        if box:
            table.column_edges = self._edges(element, "column", box.left, box.width)
            table.row_edges = self._edges(element, "row", box.top, box.height)
        return table

    def _edges(self, table: Element, line: str, start: float, length: float) -> list[float]:
        """The edges of the rows or the columns, unless their stored sizes fall short of the whole table."""
        sizes = []
        for element, _ in lines_of(table, line):
            properties = self._context.styles.properties(f"table-{line}", element.get(f"{TABLE}style-name"))
            repeats = min(whole_number(element, f"{TABLE}number-{line}s-repeated"), 100)
            sizes += [to_points(properties.get("size"))] * repeats
        if length - sum(sizes) > length / (2 * len(sizes) + 2):
            return []
        return list(accumulate(sizes, initial=start))


def _holds_only_slide_number(shape: Element) -> bool:
    field = shape.find(f".//{TEXT}page-number")
    return field is not None and "".join(shape.itertext()).strip() == (field.text or "").strip()


def _box(shape: Element) -> Box | None:
    """The box around a shape. A turned shape has its position in its transformation."""
    if shape.get(f"{SVG}x1") is not None:
        corners = [
            complex(to_points(shape.get(f"{SVG}x{end}")), to_points(shape.get(f"{SVG}y{end}")))
            for end in "12"
        ]
    elif shape.get(f"{SVG}width") is not None:
        origin = complex(to_points(shape.get(f"{SVG}x")), to_points(shape.get(f"{SVG}y")))
        width = to_points(shape.get(f"{SVG}width"))
        height = to_points(shape.get(f"{SVG}height"))
        corners = [origin + complex(x, y) for x, y in product((0, width), (0, height))]
    else:
        return None
    for move, arguments in _MOVE.findall(shape.get(f"{DRAW}transform", "")):
        first, second = [*arguments.replace(",", " ").split(), "0", "0"][:2]
        if move == "translate":
            corners = [corner + complex(to_points(first), to_points(second)) for corner in corners]
        else:
            angle = to_points(first)
            corners = [corner * complex(math.cos(angle), -math.sin(angle)) for corner in corners]
    across = [corner.real for corner in corners]
    down = [corner.imag for corner in corners]
    return Box(min(across), min(down), max(across), max(down))
