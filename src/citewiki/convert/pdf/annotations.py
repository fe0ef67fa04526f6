"""What lies on top of a page: the values of form fields, strike-outs and comments."""

import ctypes
from typing import Any

import regex
from pypdfium2 import PdfMatrix, PdfPage, raw

from citewiki.convert.inline.styled_text import tick_box
from citewiki.convert.omissions import Omissions
from citewiki.convert.pdf.geometry import Box
from citewiki.convert.pdf.glyphs import Glyph, stand_in_glyph

_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD_FIELD = 1 << 13
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_SHOWN_STRING = regex.compile(r"\(((?:[^\\()]|\\.)*)\)\s*Tj")
_FIELD_SIZE = 10
"""Points. A value is placed as if it had this size."""


class Annotations:
    def __init__(self, page: PdfPage, upright: PdfMatrix, page_box: Box, omissions: Omissions) -> None:
        self.values: list[Glyph] = []
        """Each field's value or state, as one glyph."""
        self.field_boxes: list[Box] = []
        self.strike_outs: list[Box] = []
        self.covers: list[Box] = []
        """The shapes that are filled with a colour, and may hide text."""
        self._form = page.formenv
        self._upright = upright
        self._page_box = page_box
        self._omissions = omissions
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, index)
            if annotation:
                self._read(annotation)
                raw.FPDFPage_CloseAnnot(annotation)

    def _read(self, annotation: Any) -> None:
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            return
        rectangle = raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, rectangle)
        box = Box(*self._upright.on_rect(rectangle.left, rectangle.bottom, rectangle.right, rectangle.top))
        is_shown = not raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN and self._page_box.overlaps(box)
        if kind == raw.FPDF_ANNOT_WIDGET:
            self._read_field(annotation, box, is_shown=is_shown and box.area > 0)
            return
        contents = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        # People fill in a form that has no fields with the typewriter tool.
        is_typed = _string(raw.FPDFAnnot_GetStringValue, annotation, b"IT").lower() == "freetexttypewriter"
        if is_shown and is_typed:
            self._add_value(contents, box)
        else:
            self._count_omitted(kind, contents)
        if is_shown and kind == raw.FPDF_ANNOT_STRIKEOUT:
            self.strike_outs += self._marked_boxes(annotation) or [box]
        elif is_shown and raw.FPDFAnnot_HasKey(annotation, b"IC"):
            self.covers.append(box)

    def _count_omitted(self, kind: int, contents: str) -> None:
        if kind == raw.FPDF_ANNOT_WATERMARK:
            self._omissions.add("watermarks")
        elif kind == raw.FPDF_ANNOT_FILEATTACHMENT:
            self._omissions.add("attached files")
        elif kind in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK):
            self._omissions.add("stamps and pen strokes")
        elif contents.strip() or kind in (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FREETEXT):
            self._omissions.add("comments")

    def _marked_boxes(self, annotation: Any) -> list[Box]:
        """Give one box for each line of the text that the annotation marks."""
        boxes = []
        corners = raw.FS_QUADPOINTSF()
        for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, corners)
            xs = (corners.x1, corners.x2, corners.x3, corners.x4)
            ys = (corners.y1, corners.y2, corners.y3, corners.y4)
            boxes.append(Box(*self._upright.on_rect(min(xs), min(ys), max(xs), max(ys))))
        return boxes

    def _read_field(self, annotation: Any, box: Box, *, is_shown: bool) -> None:
        kind = raw.FPDFAnnot_GetFormFieldType(self._form, annotation) if self._form else -1
        if kind in (raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE):
            return
        state = _string(raw.FPDFAnnot_GetStringValue, annotation, b"AS")
        is_box = kind in _BOXES or (kind < 0 and bool(state))
        value = self._box_state(annotation, state) if is_box else self._field_text(annotation, kind)
        is_password = kind >= 0 and raw.FPDFAnnot_GetFormFieldFlags(self._form, annotation) & _PASSWORD_FIELD
        if is_shown:
            self.field_boxes.append(box)
        if not is_shown or (is_password and not is_box):
            self._omissions.add("hidden form values", bool(value))
        elif is_box:
            self.values.append(stand_in_glyph(value, box, _FIELD_SIZE))
        else:
            self._add_value(value, box)

    def _box_state(self, annotation: Any, state: str) -> str:
        """The state of the appearance is what a viewer shows. The field's value counts where it has none."""
        if state:
            return tick_box(state != "Off").strip()
        value = _string(raw.FPDFAnnot_GetFormFieldValue, self._form, annotation)
        name = _string(raw.FPDFAnnot_GetFormFieldExportValue, self._form, annotation)
        return tick_box(value not in ("", "Off") and name in ("", value)).strip()

    def _field_text(self, annotation: Any, kind: int) -> str:
        if kind < 0:
            # A page that was cut out of a form keeps its widgets, but they belong to no field.
            return _string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
        value = _string(raw.FPDFAnnot_GetFormFieldValue, self._form, annotation)
        if kind in _CHOICES:
            labels = []
            for index in range(raw.FPDFAnnot_GetOptionCount(self._form, annotation)):
                if raw.FPDFAnnot_IsOptionSelected(self._form, annotation, index):
                    labels.append(_string(raw.FPDFAnnot_GetOptionLabel, self._form, annotation, index))
            return ", ".join(labels) or value
        read_script = raw.FPDFAnnot_GetFormAdditionalActionJavaScript
        if _string(read_script, self._form, annotation, raw.FPDF_ANNOT_AACTION_FORMAT):
            # A script formats the value, so that 0.15 shows as 15%. The appearance holds its result.
            appearance = _string(raw.FPDFAnnot_GetAP, annotation, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL)
            shown = regex.sub(r"\\([0-7]{1,3}|.)", _unescaped, "".join(_SHOWN_STRING.findall(appearance)))
            return shown if shown.strip() and shown.isprintable() else value
        return value

    def _add_value(self, value: str, box: Box) -> None:
        text = " ".join(value.split())
        if not text:
            return
        right = min(box.right, box.left + len(text) * _FIELD_SIZE / 2)
        # The value of a tall field starts at its top.
        bottom = max(box.bottom, box.top - 2.4 * _FIELD_SIZE)
        self.values.append(stand_in_glyph(text, Box(box.left, bottom, right, box.top), _FIELD_SIZE))


def _unescaped(escape: regex.Match[str]) -> str:
    if escape[1][0] not in "01234567":
        return str(escape[1])
    return bytes([int(escape[1], 8) % 256]).decode("cp1252", errors="replace")


def _string(read: Any, *arguments: Any) -> str:
    """Call one of PDFium's functions that write UTF-16 to a buffer and give its length."""
    length = read(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(max(length, 2))
    read(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), length)
    return buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0")
