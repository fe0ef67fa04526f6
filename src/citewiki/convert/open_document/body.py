"""Reads a run of OpenDocument text: paragraphs, headings, lists, tables, sections and indexes."""

from dataclasses import dataclass, replace

from citewiki.convert.blocks import text_of, with_code_joined
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.labelled_blocks import as_item, with_prefix
from citewiki.convert.office.package_parts import local_name
from citewiki.convert.open_document.context import Context
from citewiki.convert.open_document.drawings import DrawingReader
from citewiki.convert.open_document.names import DRAW, OFFICE, TABLE, TEXT, whole_number
from citewiki.convert.open_document.numbering import Counters, Numbering
from citewiki.convert.open_document.paragraphs import Paragraph
from citewiki.convert.open_document.styles import Properties, is_hidden_text
from citewiki.convert.open_document.tables import TableReader
from citewiki.core.records.documents import Block

_PARAGRAPH_TAGS = (f"{TEXT}p", f"{TEXT}h")
_DEEPEST_HEADING = 6


@dataclass(frozen=True, slots=True)
class _ListItem:
    """The item whose label the next paragraph shows."""

    element: Element
    counters: Counters
    style_name: str
    level: int


class BodyReader:
    def __init__(self, context: Context, *, is_slide: bool = False) -> None:
        self.drawings = DrawingReader(context, self.blocks)
        self.tables = TableReader(self._cell_blocks, context.conversion)
        self._context = context
        self._omissions = context.conversion.omissions
        self._numbering = Numbering(context.styles, is_slide=is_slide)
        self._is_slide = is_slide

    def blocks(self, parent: Element, inherited: Properties) -> list[Block]:
        """`inherited` holds the text properties of the shape that the text stands in."""
        blocks = []
        for child in parent:
            blocks += self._child(child, inherited)
        return with_code_joined(blocks)

    def _child(self, element: Element, inherited: Properties) -> list[Block]:
        tag = element.tag
        if tag in _PARAGRAPH_TAGS:
            return self._paragraph(element, inherited)
        if tag == f"{TEXT}list":
            return self._list(element, inherited)
        if tag == f"{TEXT}numbered-paragraph":
            counters = self._numbering.counters_by_id(element.get(f"{TEXT}list-id", ""))
            style_name = element.get(f"{TEXT}style-name") or self._list_style_name(element, inherited)
            return self._item(
                _ListItem(element, counters, style_name, whole_number(element, f"{TEXT}level")), inherited
            )
        if local_name(element) == "table":
            return self._table(element)
        if tag.startswith(DRAW):
            return self.drawings.blocks(element)
        if tag in (f"{TEXT}change-start", f"{TEXT}change-end"):
            self._context.pass_change_mark(element)
        elif tag == f"{OFFICE}annotation":
            self._omissions.add("comments")
        elif tag == f"{TEXT}section" and self._is_hidden_section(element):
            self._omissions.add("hidden sections")
        elif tag not in (f"{TEXT}tracked-changes", f"{OFFICE}forms") and not tag.endswith("-source"):
            # A section, an index or an unknown element. An index's source holds only its templates.
            return self.blocks(element, inherited)
        return []

    def _is_hidden_section(self, section: Element) -> bool:
        display = section.get(f"{TEXT}display")
        return bool(display == "none" or (display == "condition" and self._context.conditions.hides(section)))

    def _table(self, table: Element) -> list[Block]:
        properties = self._context.styles.properties("table", table.get(f"{TABLE}style-name"))
        if properties.get("table_display") == "false":
            self._omissions.add("hidden tables")
            return []
        return self.tables.blocks(table)

    def _cell_blocks(self, cell: Element) -> list[Block]:
        return self.blocks(
            cell, self._context.styles.properties("table-cell", cell.get(f"{TABLE}style-name"))
        )

    def _paragraph(
        self, element: Element, inherited: Properties, item: _ListItem | None = None
    ) -> list[Block]:
        fields = (
            *element.iterfind(f"{TEXT}hidden-paragraph"),
            *element.iterfind(f"*/{TEXT}hidden-paragraph"),
        )
        if any(map(self._context.conditions.hides, fields)):
            self._omissions.add("hidden paragraphs")
            return []
        declared = self._context.styles.of_text("paragraph", element)
        properties = inherited | declared
        paragraph = Paragraph(element, properties, self._context, self.blocks)
        draft = paragraph.builder.to_block()
        is_empty = not text_of(draft).strip()
        # An empty paragraph takes a number in a text, unless it is hidden. On a slide it takes none.
        if is_empty and (self._is_slide or is_hidden_text(properties) or self._context.is_in_deletion):
            return paragraph.anchored

        is_heading = element.tag == f"{TEXT}h"
        outline_level = max(whole_number(element, f"{TEXT}outline-level"), 1)
        label = None
        if item:
            label = self._numbering.next_label(item.counters, item.style_name, item.level, item.element)
            label = item.element.findtext(f"{TEXT}number", "").strip() or label
        elif is_heading and element.getparent().tag not in (f"{TEXT}list-item", f"{TEXT}list-header"):
            label = self._numbering.heading_label(element, outline_level, declared.get("list_style"))
        label = element.findtext(f"{TEXT}number", "").strip() or label

        role = properties.get("paragraph_role")
        if is_empty and not label and role != "code":
            return paragraph.anchored
        if is_heading or role == "title":
            level = min(outline_level, _DEEPEST_HEADING)
            draft = with_prefix(replace(draft, kind="heading", level=level), label or "")
        elif item and label is not None:
            draft = as_item(draft, label, item.level)
        elif role == "quote":
            draft = replace(draft, kind="quote")
        elif role == "code":
            draft = replace(draft, kind="code", runs=())
        return [draft, *paragraph.anchored]

    def _list(self, element: Element, inherited: Properties, outer: _ListItem | None = None) -> list[Block]:
        style_name = element.get(f"{TEXT}style-name") or (outer.style_name if outer else "")
        style_name = style_name or self._list_style_name(element, inherited)
        level = outer.level + 1 if outer else 1
        if outer is None:
            counters = self._numbering.counters_of_list(element, style_name)
        else:
            counters = outer.counters
            is_second_list = next(element.itersiblings(f"{TEXT}list", preceding=True), None) is not None
            if is_second_list and element.get(f"{TEXT}continue-numbering") != "true":
                counters.restart(level)
        blocks = []
        for child in element.iterchildren(f"{TEXT}list-item", f"{TEXT}list-header"):
            item = _ListItem(child, counters, child.get(f"{TEXT}style-override") or style_name, level)
            blocks += self._item(item, inherited)
        return blocks

    def _item(self, item: _ListItem, inherited: Properties) -> list[Block]:
        """Only a paragraph that opens the item shows the label. An item can be just a deeper list."""
        awaits_label = item.element.tag != f"{TEXT}list-header"
        blocks = []
        for child in item.element:
            if child.tag in _PARAGRAPH_TAGS:
                blocks += self._paragraph(child, inherited, item if awaits_label else None)
                awaits_label = False
            elif child.tag == f"{TEXT}list":
                blocks += self._list(child, inherited, item)
                awaits_label = False
            else:
                blocks += self._child(child, inherited)
        return blocks

    def _list_style_name(self, element: Element, inherited: Properties) -> str:
        """A list that names no style takes that of its first paragraph, or of the shape that it stands in."""
        paragraph = next(element.iter(*_PARAGRAPH_TAGS), None)
        declared = {} if paragraph is None else self._context.styles.of_text("paragraph", paragraph)
        return declared.get("list_style") or inherited.get("list_style", "")
