"""Walks the groups of an RTF file, and builds the Word document that they describe."""

from collections.abc import Callable
from copy import copy

from lxml import etree

from citewiki.convert.inline.symbol_fonts import decode_symbols
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.rtf import definitions
from citewiki.convert.rtf.drawings import Drawings
from citewiki.convert.rtf.elements import add_element
from citewiki.convert.rtf.fonts import Fonts
from citewiki.convert.rtf.formatting import FORMATTING_CONTROLS, Formatting
from citewiki.convert.rtf.formulas import formula_elements
from citewiki.convert.rtf.groups import Control, Group, Parser, joined_items
from citewiki.convert.rtf.old_lists import OldList
from citewiki.convert.rtf.sections import MARGIN_PAGES, SECTION_CONTROLS, Sections
from citewiki.convert.rtf.stories import ROW_CONTROLS, RowLayout, Story
from citewiki.convert.word.markup import WordFile, value

_NOT_TEXT = (
    "fonttbl colortbl stylesheet info listtable listoverridetable revtbl filetbl generator template nextfile "
    "nonshppict nonesttables shprslt mmathPr mmathPict ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn "
    "xe tc tcn rxe txe bkmkstart bkmkend atnid atnauthor objdata objclass objname datafield private"
)
_SKIPPED_DESTINATIONS = frozenset(_NOT_TEXT.split())
_OPTIONAL_TEXT = ("shppict", "ud", "fldinst", "fldrslt")
_LATE_DESTINATIONS = ("footnote", "pict", "annotation", "xe", "tc")
"""Some programs put formatting before these. They then hold for the rest of the group."""
_RUN_ELEMENTS = {"chpgn": "pgNum", **dict.fromkeys(("chdate", "chdpl", "chdpa", "chtime"), "dayShort")}
_UNSET_FORM_RESULT = 25
_CUT_OFF = "The file is cut off, and only its start was read."


def translate(data: bytes) -> WordFile:
    parser = Parser(data)
    root = parser.parse()
    return _Translator(root).word_file(warnings=() if parser.is_complete else (_CUT_OFF,))


class _Translator:
    def __init__(self, root: Group) -> None:
        self._root = root
        self._fonts = Fonts(root)
        self._drawings = Drawings(self._fonts, self._read_story)
        self._sections = Sections()
        self._notes = etree.Element("notes")
        self._note_count = 0
        self._comment_count = 0
        self._story = Story(etree.Element("body"))
        self._readers: dict[str, Callable[[Group, Formatting], None]] = {
            "field": self._read_field,
            "formfield": self._read_form_field,
            "footnote": self._read_note,
            "annotation": self._count_comment,
            "mmath": self._read_formula,
            "pict": self._read_picture,
            "object": self._read_object,
            "upr": self._read_unicode_variant,
            "pn": self._read_old_list,
            "nesttableprops": self._read_nested_layout,
            **dict.fromkeys(("listtext", "pntext"), self._read_label),
            **dict.fromkeys(("shp", "shpgrp", "do"), self._read_shape),
            **{f"header{letter}": self._read_margin for letter in MARGIN_PAGES},
            **{f"footer{letter}": self._read_margin for letter in MARGIN_PAGES},
        }

    def word_file(self, warnings: tuple[str, ...]) -> WordFile:
        body = etree.Element("body")
        self._read_story(self._root, body)
        if self._root.group("background").items:
            add_element(body, "background")
        body.append(self._sections.end_section())
        return WordFile(
            body=body,
            read_part=self._drawings.pictures.get,
            read_story=self._sections.margins.get,
            styles=definitions.styles(self._root, self._fonts),
            numbering=definitions.numbering(self._root, self._fonts),
            settings=self._sections.document_settings(),
            footnotes=self._notes,
            endnotes=self._notes,
            comment_count=self._comment_count,
            properties=definitions.document_properties(self._root, self._fonts),
            warnings=warnings,
        )

    def _read_story(self, group: Group, container: Element) -> None:
        outer_story = self._story
        self._story = Story(container)
        self._read_items(group, Formatting())
        if len(self._story.paragraph):
            self._end_paragraph(self._story.last_formatting)
        self._story.close()
        self._story = outer_story

    def _read_items(self, group: Group, outer_formatting: Formatting) -> None:
        formatting = copy(outer_formatting)
        items = joined_items(group)
        for position, item in enumerate(items):
            if position and isinstance(item, Control) and item.name in _LATE_DESTINATIONS:
                self._read_group(Group([item, *items], binary=group.binary), formatting)
            elif isinstance(item, Control):
                self._follow_control(item, formatting)
            elif isinstance(item, Group):
                self._read_group(item, formatting)
            else:
                self._add_to_run("t", formatting).text = formatting.decode(item, self._fonts)

    def _read_group(self, group: Group, formatting: Formatting) -> None:
        destination = group.destination
        if destination in self._readers:
            self._readers[destination](group, formatting)
        elif destination in _OPTIONAL_TEXT or not (group.is_optional or destination in _SKIPPED_DESTINATIONS):
            self._read_items(group, formatting)

    def _follow_control(self, control: Control, formatting: Formatting) -> None:
        name, number = control
        if name in FORMATTING_CONTROLS:
            formatting.follow(name, number)
        elif name in ("par", "sect"):
            self._end_paragraph(formatting, is_section_end=name == "sect")
        elif name in ("cell", "nestcell", "row", "trowd") or name in ROW_CONTROLS:
            self._follow_table_control(control, formatting)
        elif name in SECTION_CONTROLS:
            self._sections.follow(name, 1 if number is None else number)
        elif name == "sectd":
            self._sections.reset()
        elif name == "page":
            self._add_to_run("br", formatting, type="page")
        elif name == "chftn":
            self._story.has_automatic_mark = True
        elif name in _RUN_ELEMENTS:
            self._add_to_run(_RUN_ELEMENTS[name], formatting)

    def _follow_table_control(self, control: Control, formatting: Formatting) -> None:
        story = self._story
        if control.name == "trowd":
            story.layout = RowLayout()
        elif control.name == "row":
            story.end_row(1)
        elif control.name in ROW_CONTROLS:
            story.layout.follow(control.name, control.number or 0)
        else:
            self._add_paragraph_properties(formatting)
            story.end_cell(1 if control.name == "cell" else max(formatting.table_depth(), 2))

    def _read_nested_layout(self, group: Group, formatting: Formatting) -> None:
        self._story.nested_layout = RowLayout()
        for item in group.items:
            if isinstance(item, Control) and item.name in ROW_CONTROLS:
                self._story.nested_layout.follow(item.name, item.number or 0)
        self._story.end_row(max(formatting.table_depth(), 2))

    def _add_to_run(self, tag: str, formatting: Formatting, **attributes: object) -> Element:
        self._story.last_formatting = copy(formatting)
        run = add_element(self._story.paragraph, "del/r" if formatting.is_deleted else "r")
        run.append(formatting.run_properties(self._fonts))
        return add_element(run, tag, **attributes)

    def _end_paragraph(self, formatting: Formatting, *, is_section_end: bool = False) -> None:
        properties = self._add_paragraph_properties(formatting)
        if is_section_end:
            properties.append(self._sections.end_section())
        self._story.end_paragraph(formatting.table_depth())

    def _add_paragraph_properties(self, formatting: Formatting) -> Element:
        story = self._story
        properties = formatting.paragraph_properties(self._fonts)
        level = formatting.paragraph.get("ilvl", 0)
        label = story.stored_label
        if formatting.old_list:
            counted_label = formatting.old_list.next_label(story.last_old_list)
            label = counted_label if label is None else label
            level = level or formatting.old_list.level
        if label is not None:
            add_element(properties, "label", label, ilvl=level)
        story.last_old_list = formatting.old_list
        story.stored_label = None
        story.paragraph.insert(0, properties)
        return properties

    def _read_label(self, group: Group, formatting: Formatting) -> None:
        self._story.stored_label = self._label_text(group, formatting)

    def _label_text(self, group: Group, outer_formatting: Formatting) -> str:
        formatting = copy(outer_formatting)
        pieces = []
        for item in joined_items(group):
            if isinstance(item, Group) and not item.is_optional and item.destination != "pict":
                pieces.append(self._label_text(item, formatting))
            elif isinstance(item, Control) and item.name in FORMATTING_CONTROLS:
                formatting.follow(*item)
            elif isinstance(item, bytes | str):
                font = self._fonts.font(formatting.font_number)
                pieces.append(decode_symbols(formatting.decode(item, self._fonts), font.name))
        return "".join(pieces)

    def _read_old_list(self, group: Group, formatting: Formatting) -> None:
        old_list = OldList(group, self._fonts)
        formatting.old_list = old_list if old_list.has_labels else None

    def _read_field(self, group: Group, formatting: Formatting) -> None:
        self._story.field_start = self._add_to_run("fldChar", formatting, fldCharType="begin")
        result = group.group("fldrslt")
        self._read_items(Group([item for item in group.items if _is_field_code(item)]), formatting)
        if len(result.items) > 1:
            self._add_to_run("fldChar", formatting, fldCharType="separate")
        self._read_items(Group([item for item in group.items if not _is_field_code(item)]), formatting)
        self._add_to_run("fldChar", formatting, fldCharType="end")

    def _read_form_field(self, group: Group, formatting: Formatting) -> None:
        if self._story.field_start is None:
            return
        content = next((inner for inner in group.groups() if not inner.is_optional), group)
        settings = content.controls()
        result = settings.get("ffres", _UNSET_FORM_RESULT)
        if result == _UNSET_FORM_RESULT:
            result = settings.get("ffdefres", 0)
        form = add_element(self._story.field_start, "ffData")
        add_element(form, "checkBox/checked", result)
        add_element(form, "ddList/result", result)
        for entry in content.groups("ffl"):
            add_element(form, "ddList/listEntry", self._fonts.plain_text(entry))

    def _read_note(self, group: Group, formatting: Formatting) -> None:
        """A mark of the author's choice is the raised text before the note. In Word's markup it follows."""
        kind = "endnote" if "ftnalt" in group.controls() else "footnote"
        self._note_count += 1
        last_run = next(self._story.paragraph.iterchildren(reversed=True), None)
        has_custom_mark = not self._story.has_automatic_mark and _is_raised_text(last_run)
        self._story.has_automatic_mark = False
        reference = self._add_to_run(f"{kind}Reference", formatting, id=self._note_count)
        if has_custom_mark:
            reference.set("customMarkFollows", "1")
            self._story.paragraph.append(last_run)
        self._read_story(group, add_element(self._notes, kind, id=self._note_count))

    def _count_comment(self, group: Group, formatting: Formatting) -> None:
        self._comment_count += 1

    def _read_margin(self, group: Group, formatting: Formatting) -> None:
        self._read_story(group, self._sections.add_margin(group.destination))

    def _read_unicode_variant(self, group: Group, formatting: Formatting) -> None:
        self._read_items(group.group("ud"), formatting)

    def _read_formula(self, group: Group, formatting: Formatting) -> None:
        if elements := formula_elements(group, self._fonts):
            self._add_to_run("formulas", formatting).extend(elements)
        else:
            embedded = self._add_to_run("object", formatting)
            add_element(embedded, "OLEObject", ProgID="Equation")
            for picture in group.group("shppict").groups("pict"):
                self._drawings.add_picture(embedded, picture)

    def _read_picture(self, group: Group, formatting: Formatting) -> None:
        self._drawings.add_picture(self._add_to_run("pict", formatting), group)

    def _read_shape(self, group: Group, formatting: Formatting) -> None:
        self._drawings.add_shape(add_element(self._add_to_run("pict", formatting), "anchor"), group)

    def _read_object(self, group: Group, formatting: Formatting) -> None:
        embedded = self._add_to_run("object", formatting)
        program = self._fonts.plain_text(group.group("objclass"))
        add_element(embedded, "control" if "objocx" in group.controls() else "OLEObject", ProgID=program)
        # What stands for the object is a picture of it, or text as it would be pasted.
        preview = add_element(embedded, "txbxContent")
        self._read_story(group.group("result"), preview)
        for picture in preview.findall(".//pict"):
            embedded.append(picture)


def _is_raised_text(run: Element | None) -> bool:
    return run is not None and value(run, "rPr/vertAlign") == "superscript" and bool(run.findtext("t"))


def _is_field_code(item: Group | Control | bytes | str) -> bool:
    if isinstance(item, Group):
        return item.destination in ("fldinst", "formfield")
    return isinstance(item, Control)
