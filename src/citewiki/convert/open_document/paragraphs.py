"""Reads one OpenDocument paragraph: its styled text, its fields and notes, and what is anchored in it."""

from collections.abc import Callable

import regex

from citewiki.convert.blocks import block, text_of
from citewiki.convert.inline.styled_text import ParagraphBuilder, gap_mark, in_capitals, note_mark
from citewiki.convert.inline.symbol_fonts import decode_symbols
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.labelled_blocks import with_prefix
from citewiki.convert.office.package_parts import local_name
from citewiki.convert.open_document.context import Context
from citewiki.convert.open_document.drawings import DrawingReader, ReadBlocks
from citewiki.convert.open_document.forms import field_mark_text
from citewiki.convert.open_document.names import DRAW, FIELD, LIBREOFFICE, OFFICE, TEXT, XLINK, whole_number
from citewiki.convert.open_document.styles import Properties, is_hidden_text, text_style
from citewiki.convert.tables.block_tables import icon_text
from citewiki.core.records.documents import Block

_WHITE_SPACE = regex.compile(r"[ \t\r\n]+")
_MOST_SPACES = 100
_UNSEEN_TAGS = (f"{TEXT}script", f"{TEXT}number", f"{TEXT}label", f"{OFFICE}event-listeners")


class Paragraph:
    """Reads the paragraph into `builder`. Frames and shapes go to `anchored`, which follows the text."""

    def __init__(
        self, element: Element, properties: Properties, context: Context, read_blocks: ReadBlocks
    ) -> None:
        self.builder = ParagraphBuilder()
        self.anchored: list[Block] = []
        self._context = context
        self._omissions = context.conversion.omissions
        self._read_blocks = read_blocks
        self._is_in_hidden_text = False
        self._has_words = False
        self._pending_icons: list[str] = []
        self._add_content(element, properties)

    def _add_content(self, parent: Element, properties: Properties) -> None:
        self._add_text(_WHITE_SPACE.sub(" ", parent.text or ""), properties)
        for child in parent:
            if child.tag in self._context.field_values:
                self._add_text(self._context.field_values[child.tag], properties)
            elif child.tag in _HANDLERS:
                _HANDLERS[child.tag](self, child, properties)
            elif child.tag.startswith(DRAW):
                self._add_drawing(child, properties)
            elif child.tag not in _UNSEEN_TAGS and child.get(f"{TEXT}display") != "none":
                # A field holds the text that it showed last.
                self._add_content(child, properties)
            self._add_text(_WHITE_SPACE.sub(" ", child.tail or ""), properties)

    def _add_text(self, text: str, properties: Properties) -> None:
        if not text or self._context.is_in_deletion:
            return
        if not is_hidden_text(properties):
            if text.strip():
                self._name_pending_icons()
            shown = decode_symbols(text, properties.get("font", ""))
            if properties.get("case") == "uppercase" and shown == text:
                shown = in_capitals(text)
            self.builder.add_text(shown, text_style(properties))
            self._is_in_hidden_text = False
        elif text.strip() and not self._is_in_hidden_text:
            self._omissions.add("passages of hidden text")
            self._is_in_hidden_text = True

    def _name_pending_icons(self) -> None:
        """A picture between words is a part of their sentence. One at either end is just a picture."""
        self.builder.add_text("".join(f"{icon} " for icon in self._pending_icons))
        self._pending_icons = []
        self._has_words = True

    def _is_unseen(self, properties: Properties) -> bool:
        if is_hidden_text(properties) and not self._is_in_hidden_text:
            self._omissions.add("passages of hidden text")
            self._is_in_hidden_text = True
        return is_hidden_text(properties) or self._context.is_in_deletion

    def _add_span(self, span: Element, properties: Properties) -> None:
        self._add_content(span, properties | self._context.styles.of_text("text", span))

    def _add_link(self, link: Element, properties: Properties) -> None:
        if not self._is_unseen(properties):
            self.builder.links.append(link.get(f"{XLINK}href", ""))
        self._add_span(link, properties)

    def _add_spaces(self, element: Element, properties: Properties) -> None:
        self._add_text(" " * min(whole_number(element, f"{TEXT}c"), _MOST_SPACES), properties)

    def _add_break(self, element: Element, properties: Properties) -> None:
        self._add_text("\t" if local_name(element) == "tab" else "\n", properties)

    def _add_ruby_text(self, element: Element, properties: Properties) -> None:
        if reading := "".join(element.itertext()).strip():
            self._add_text(f"({reading})", properties)

    def _add_note(self, note: Element, properties: Properties) -> None:
        if self._is_unseen(properties):
            return
        citation = note.find(f"{TEXT}note-citation")
        label = "" if citation is None else citation.get(f"{TEXT}label") or citation.text or ""
        mark = note_mark(decode_symbols(label.strip(), "") or str(len(self._context.notes) + 1))
        self.builder.add_text(mark)
        body = note.find(f"{TEXT}note-body")
        blocks = [] if body is None else self._read_blocks(body, {})
        if blocks and blocks[0].kind in ("paragraph", "quote"):
            self._context.notes.append([with_prefix(blocks[0], mark), *blocks[1:]])
        else:
            self._context.notes.append([block("paragraph", mark), *blocks])

    def _add_note_reference(self, reference: Element, properties: Properties) -> None:
        """A second reference to a note repeats its raised label."""
        label = "".join(reference.itertext()).strip()
        if text_style(properties).position != "raised" or not label:
            self._add_content(reference, properties)
        elif not self._is_unseen(properties):
            self.builder.add_text(note_mark(label))

    def _add_conditional_text(self, field: Element, properties: Properties) -> None:
        if self._context.conditions.hides(field):
            self._omissions.add("passages of hidden text")
        else:
            self._add_text(field.text or field.get(f"{TEXT}string-value", ""), properties)

    def _add_variable(self, field: Element, properties: Properties) -> None:
        self._context.conditions.set_variable(field)
        if field.get(f"{TEXT}display") != "none":
            self._add_content(field, properties)

    def _add_field_mark(self, mark: Element, properties: Properties) -> None:
        self._add_text(field_mark_text(mark), {**properties, "font": ""})

    def _add_content_control(self, control: Element, properties: Properties) -> None:
        if control.get(f"{LIBREOFFICE}showing-place-holder") == "true":
            self._omissions.add("prompts in empty form fields")
        else:
            self._add_content(control, properties)

    def _add_drawing(self, shape: Element, properties: Properties) -> None:
        """A formula or a form control that stands in the line is a part of its sentence."""
        is_in_line = shape.get(f"{TEXT}anchor-type", "as-char") == "as-char"
        if self._context.is_in_deletion or (is_in_line and self._is_unseen(properties)):
            return
        blocks = DrawingReader(self._context, self._read_blocks).blocks(shape)
        is_formula = len(blocks) == 1 and len(blocks[0].runs) == 1 and blocks[0].runs[0].is_formula
        if is_formula and is_in_line:
            self.builder.add_formula(text_of(blocks[0])[1:-1])
        elif blocks and shape.tag == f"{DRAW}control":
            self.builder.add_text(f" {text_of(blocks[0])} ")
        elif is_in_line and [draft.sentences for draft in blocks] == [(gap_mark("embedded object"),)]:
            self.builder.add_text(text_of(blocks[0]))
        else:
            if is_in_line and self._has_words and [draft.kind for draft in blocks] == ["image"]:
                self._pending_icons.append(icon_text(text_of(blocks[0])))
            # The words on either side of a picture must not fuse.
            self.builder.add_text(" " if is_in_line else "")
            self.anchored += blocks

    def _count_comment(self, _comment: Element, _properties: Properties) -> None:
        self._omissions.add("comments")

    def _pass_change_mark(self, mark: Element, _properties: Properties) -> None:
        self._context.pass_change_mark(mark)


_HANDLERS: dict[str, Callable[[Paragraph, Element, Properties], None]] = {
    f"{TEXT}span": Paragraph._add_span,
    f"{TEXT}a": Paragraph._add_link,
    f"{TEXT}s": Paragraph._add_spaces,
    f"{TEXT}tab": Paragraph._add_break,
    f"{TEXT}line-break": Paragraph._add_break,
    f"{TEXT}ruby-text": Paragraph._add_ruby_text,
    f"{TEXT}note": Paragraph._add_note,
    f"{TEXT}note-ref": Paragraph._add_note_reference,
    f"{TEXT}hidden-text": Paragraph._add_conditional_text,
    f"{TEXT}variable-set": Paragraph._add_variable,
    f"{TEXT}change-start": Paragraph._pass_change_mark,
    f"{TEXT}change-end": Paragraph._pass_change_mark,
    f"{OFFICE}annotation": Paragraph._count_comment,
    f"{FIELD}fieldmark": Paragraph._add_field_mark,
    f"{LIBREOFFICE}content-control": Paragraph._add_content_control,
}
