"""Walking a page in reading order, and writing down what each element shows."""

import re
from dataclasses import replace
from urllib.parse import unquote

from lxml.html import HtmlElement

from citewiki.convert.blocks import block, text_of
from citewiki.convert.html import notes
from citewiki.convert.html.addresses import resolve_address
from citewiki.convert.html.appearance import BLOCK_TAGS, Appearance
from citewiki.convert.html.cascade import ListLabel
from citewiki.convert.html.controls import CONTROL_TAGS
from citewiki.convert.html.formulas import holds_tex
from citewiki.convert.html.furniture import holds_readers_comments
from citewiki.convert.html.icons import ICON_GAP, read_icon
from citewiki.convert.html.output import (
    Context,
    Output,
    label_text,
    typed_label,
    without_furniture,
)
from citewiki.convert.html.page import Page, PageSource
from citewiki.convert.html.paragraph import PageBlock, Paragraph
from citewiki.convert.html.parsing import HEADINGS, integer_attribute, names_of, parse_html
from citewiki.convert.html.pictures import write_picture
from citewiki.convert.html.tables import Table, is_table, read_data_table
from citewiki.convert.html.text import (
    gap_around,
    write_control,
    write_formula,
    write_generated_text,
    write_line_break,
    write_text,
)
from citewiki.convert.html.visibility import is_shown
from citewiki.convert.inline.styled_text import PLAIN, gap_mark, lowered, raised
from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP
from citewiki.convert.tables.styled_tables import TableBuilder
from citewiki.core.records.documents import UNNAMED_IMAGE, Block

_CODE_TAGS = ("code", "kbd", "samp", "tt")
_EMBEDDED_KINDS = {
    "video": "video",
    "audio": "recording",
    "canvas": "drawing",
    "iframe": "embedded page",
    "frame": "embedded page",
    "embed": "embedded object",
    "object": "embedded object",
}
_SMALLEST_FRAME = 5
"""Pixels. A smaller frame only counts visitors."""
_LONGEST_FLOAT = 60
"""Characters. A longer text that floats beside a sentence is no part of it."""


def read_html(root: HtmlElement, source: PageSource) -> list[PageBlock]:
    """Give all that the page shows. The tree is changed on the way."""
    page = Page(root, source)
    reader = _Reader(page)
    reader.visit(root, Context(delimiters=page.delimiters))
    reader.output.end_paragraph(Context())
    return without_furniture(reader.output.blocks, source.omissions)


def html_blocks(root: HtmlElement, source: PageSource) -> list[Block]:
    return [page_block.block for page_block in read_html(root, source)]


class _Reader:
    def __init__(self, page: Page) -> None:
        self.output = Output(page.source.omissions)
        self._page = page
        self._appearances = page.styles.appearances
        self._moved_tabs = set(page.tabs_by_panel.values())

    @property
    def _paragraph(self) -> Paragraph:
        return self.output.paragraph

    def visit(self, element: HtmlElement, context: Context) -> None:
        appearance = self._appearances[element]
        if element in self._moved_tabs or not is_shown(self._page, self.output, element, appearance, context):
            return
        inner = self._inner_context(element, appearance, context)
        is_block = appearance.is_block
        if context.is_in_inline_box and not BLOCK_TAGS.fullmatch(element.tag):
            is_block = False
        if not self._paragraph.is_empty and self._stands_aside(element, appearance, context):
            self._read_aside(element, inner)
        elif is_block and not self._is_inline_item(element):
            self._end_block(context)
            self._read_block(element, appearance, inner)
            self._end_block(inner)
        else:
            gap = gap_around(self._page, self.output, element, appearance, context)
            self._paragraph.add_gap(gap)
            self._read_inline(element, appearance, inner, context)
            self._paragraph.add_gap(gap)

    def _inner_context(self, element: HtmlElement, appearance: Appearance, context: Context) -> Context:
        style = context.style
        if appearance.is_struck or element.tag == "del":
            style = replace(style, is_struck=True)
        if element.tag in _CODE_TAGS:
            style = replace(style, is_code=True)
        if appearance.position != "baseline":
            style = replace(style, position=appearance.position)
        if style is not context.style:
            context = replace(context, style=style)
        if element in self._page.zones:
            context = replace(context, zone=self._page.zones[element])
        if element.tag == "blockquote":
            context = replace(context, is_quoted=True)
        elif appearance.display == "inline-block" and not appearance.is_block:
            context = replace(context, is_in_inline_box=True)
        elif self._page.source.has_furniture and holds_readers_comments(element):
            context = replace(context, speaker="a reader's comment")
        return context

    def _is_inline_item(self, element: HtmlElement) -> bool:
        """Say whether a box stands in the line although it is a block, as a tick box or an icon does."""
        if element.tag in ("img", "svg", "br", *CONTROL_TAGS):
            return True
        return element in self._page.ticks and not self._page.sizes[element].length

    def _stands_aside(self, element: HtmlElement, appearance: Appearance, context: Context) -> bool:
        if context.is_one_line or BLOCK_TAGS.fullmatch(element.tag):
            return False
        is_long_float = appearance.is_floating and self._page.sizes[element].length > _LONGEST_FLOAT
        return is_long_float or notes.is_side_note(element)

    def _read_aside(self, element: HtmlElement, context: Context) -> None:
        """Read a note in the margin, and give it after the paragraph that it interrupts."""
        context = replace(context, style=replace(context.style, position="baseline"))
        with self.output.set_aside():
            self._read_content(element, context)
            self.output.end_paragraph(context)
            note_blocks = self.output.blocks
        self._paragraph.followers += note_blocks

    def _end_block(self, context: Context) -> None:
        if context.is_preformatted:
            if not self._paragraph.is_empty and not self._paragraph.ends_line:
                self._paragraph.add_text("\n")
        elif context.is_one_line:
            self._paragraph.add_line_break()
        else:
            self.output.end_paragraph(context)

    def _read_block(self, element: HtmlElement, appearance: Appearance, context: Context) -> None:
        if element in self._page.tabs_by_panel:
            self._read_content(self._page.tabs_by_panel[element], context)
            self._end_block(context)
        if element in self._page.styles.labels:
            self._read_item(element, context)
        elif context.is_one_line or not BLOCK_TAGS.fullmatch(element.tag):
            self._read_inline(element, appearance, context, context)
        elif element.tag in HEADINGS:
            self._read_heading(element, context)
        elif element.tag in ("pre", "xmp"):
            self._read_code(element, context)
        elif is_table(element, appearance) and (
            table := read_data_table(element, self._appearances, self._page.sizes)
        ):
            self._read_table(table, element, context)
        else:
            self._read_box(element, context)

    def _read_box(self, element: HtmlElement, context: Context) -> None:
        if not context.is_one_line and self._page.is_one_line(element):
            context = replace(context, is_one_line=True)
        self._read_content(element, context)

    def _read_item(self, item: HtmlElement, context: Context) -> None:
        label = self._page.styles.labels[item]
        context = replace(context, list_depth=context.list_depth + 1)
        if context.is_one_line:
            self.output.write("" if context.is_preformatted else label_text(label), context)
            self._read_content(item, context)
            return
        self.output.end_waiting_item(context)
        self.output.waiting_item = (label, context.list_depth)
        self._read_box(item, context)
        self.output.end_paragraph(context)
        self.output.waiting_item = None

    def _read_heading(self, heading: HtmlElement, context: Context) -> None:
        self._read_content(heading, replace(context, is_one_line=True))
        paragraph = self._paragraph
        if paragraph.is_empty:
            alternatives = [text_of(image.block) for image in paragraph.followers]
            paragraph.add_text(" ".join(text for text in alternatives if text != UNNAMED_IMAGE))
        self.output.end_paragraph(context, heading_level=int(heading.tag[1]))

    def _read_code(self, element: HtmlElement, context: Context) -> None:
        self.output.end_waiting_item(context)
        paragraph = self._capture(element, replace(context, is_one_line=True, is_preformatted=True))
        self.output.add(block("code", paragraph.text()), context)

    def _capture(self, element: HtmlElement, context: Context) -> Paragraph:
        """Read an element's content into a paragraph of its own, which is not given out."""
        with self.output.set_aside():
            self._read_content(element, replace(context, is_one_line=True))
            return self._paragraph

    def _read_table(self, table: Table, element: HtmlElement, context: Context) -> None:
        for other in table.others:
            if isinstance(other, str):
                self.output.write(other, context)
            else:
                self.visit(other, context)
        self.output.end_paragraph(context)
        self.output.end_waiting_item(context)
        builder = TableBuilder()
        images = []
        for row in table.rows:
            builder.start_row()
            row_context = self._inner_context(row.element, self._appearances[row.element], context)
            for cell in row.cells:
                paragraph = self._read_cell(cell, row_context)
                row_span, column_span = row.spans(cell)
                builder.add_cell(paragraph.runs(), row_span=row_span, column_span=column_span)
                builder.links += paragraph.links
                images += paragraph.followers
        for draft in builder.to_blocks(table.header_rows):
            self.output.add(draft, context, self._page.sizes[element].link_share)
        self.output.blocks += images

    def _read_cell(self, cell: HtmlElement, context: Context) -> Paragraph:
        appearance = self._appearances[cell]
        context = replace(self._inner_context(cell, appearance, context), is_in_cell=True)
        paragraph = self._capture(cell, context)
        if paragraph.is_empty and (
            icon := read_icon(cell, has_text=False, has_picture=appearance.has_picture)
        ):
            paragraph.stand_ins.append(icon.text)
        has_words = any(character.isalnum() for character in paragraph.text())
        stand_ins = [text for text in paragraph.stand_ins if text != ICON_GAP]
        if not has_words and stand_ins:
            paragraph.add_text(" " + " ".join(stand_ins))
        elif paragraph.is_empty and paragraph.stand_ins:
            paragraph.add_text(ICON_GAP)
            self.output.report("icons without a name", context)
        return paragraph

    def _read_inline(
        self, element: HtmlElement, appearance: Appearance, inner: Context, outer: Context
    ) -> None:
        tag = element.tag
        if element in self._page.formulas:
            write_formula(self._page, self.output, element, inner)
        elif tag == "br":
            write_line_break(self.output, inner)
        elif tag in CONTROL_TAGS and element not in self._page.ticks:
            write_control(self.output, element, inner)
        elif tag in _EMBEDDED_KINDS:
            self._read_embedded(element, inner)
        elif tag in ("a", "button"):
            self._read_link(element, inner)
        elif appearance.word_list == "ignore" and self._paragraph.is_empty and not inner.is_one_line:
            self._read_word_label(element, inner)
        elif self._is_second_shift(element, appearance, outer):
            text = self._capture(element, replace(inner, style=PLAIN)).text()
            self.output.write(raised(text) if appearance.position == "raised" else lowered(text), outer)
        elif tag == "svg" and element.find(".//text") is not None:
            self._read_drawing(element, inner)
        elif not write_picture(self._page, self.output, element, appearance, inner):
            self._read_content(element, inner)

    def _is_second_shift(self, element: HtmlElement, appearance: Appearance, outer: Context) -> bool:
        """An exponent can have an exponent. But editors also mark one raised text twice."""
        if "baseline" in (appearance.position, outer.style.position):
            return False
        return self._page.sizes[element].length < self._page.sizes[element.getparent()].length

    def _read_content(self, element: HtmlElement, context: Context) -> None:
        appearance = self._appearances[element]
        notes.open_note(self._page, self.output, element)
        if element in self._page.ticks:
            self._paragraph.add_gap("words")
            self.output.write(self._page.ticks[element], replace(context, style=PLAIN))
        if context.delimiters == "none" and holds_tex(element):
            context = replace(context, delimiters="dollars")
        write_generated_text(self._page, self.output, element, "before", context)
        write_text(self.output, element.text, appearance, context)
        for child in element:
            self.visit(child, context)
            write_text(self.output, child.tail, appearance, context)
        write_generated_text(self._page, self.output, element, "after", context)

    def _read_embedded(self, element: HtmlElement, context: Context) -> None:
        source = self._page.source
        address = resolve_address(source.address, element.get("src", ""))
        is_frame = element.tag in ("iframe", "frame")
        markup = (element.get("srcdoc") or source.load(address)) if is_frame else None
        is_tiny = any(
            integer_attribute(element, name, _SMALLEST_FRAME) < _SMALLEST_FRAME
            for name in ("width", "height")
        )
        if is_tiny or (is_frame and not markup and element.get("src", "") in ("", "about:blank")):
            return
        if markup:
            frame_blocks = read_html(parse_html(markup), replace(source, address=address))
            self._paragraph.followers += [replace(inner, zone=context.zone) for inner in frame_blocks]
        elif element.tag in ("object", "canvas") and self._page.sizes[element].length:
            self._read_content(element, context)
        else:
            self.output.write(f" {gap_mark(_EMBEDDED_KINDS[element.tag])} ", replace(context, is_link=True))
            self.output.report("videos, recordings and embedded pages", context)

    def _read_link(self, link: HtmlElement, context: Context) -> None:
        target = link.get("href", "")
        if notes.is_anchor_sign(link) or self._is_bare_button(link, context):
            return
        if label := notes.note_label(link, is_raised=context.style.position == "raised"):
            notes.open_note(self._page, self.output, link)
            notes.write_note_mark(self._page, self.output, link, label, context)
            return
        if target and link.tag == "a":
            self._paragraph.links.append(target if "://" in target else unquote(target))
        # A telephone number or a mail address is a fact, and leads to no other page.
        leads_away = link.tag == "button" or (target and not target.startswith(("tel:", "mailto:")))
        self._read_content(link, replace(context, is_link=True) if leads_away else context)

    def _is_bare_button(self, element: HtmlElement, context: Context) -> bool:
        """A button such as "Copy" says nothing, unless it stands in a sentence or opens a section."""
        if element.tag != "button" or element in self._page.ticks or context.is_in_cell:
            return False
        if context.is_preformatted:
            return True
        opens_section = element.get("aria-expanded") or element.get("role") == "tab" or context.is_one_line
        is_in_sentence = not self._paragraph.is_empty and (element.tail or "").strip()
        text = element.text_content()
        says_something = len(text.split()) > 2 or "?" in text or any(sign.isdigit() for sign in text)
        is_named_as_tab = re.search(r"\btab|accordion|collaps", names_of(element))
        return not (opens_section or is_in_sentence or says_something or is_named_as_tab)

    def _read_word_label(self, element: HtmlElement, context: Context) -> None:
        """Word and Outlook type an item's label into its paragraph, and give its depth in the style."""
        text = self._capture(element, context).text().strip()
        paragraph = next(element.iterancestors("p"), None)
        list_style = "" if paragraph is None else self._appearances[paragraph].word_list
        level = re.search(r"level([1-9])", list_style)
        label = ListLabel() if text == SYMBOL_GAP else typed_label(text)
        self.output.waiting_item = (label, int(level[1]) if level else 1)

    def _read_drawing(self, drawing: HtmlElement, context: Context) -> None:
        """A chart's labels can be read, but not what it draws between them."""
        self.output.write(f" {gap_mark('drawing')} ", context)
        self.output.report("drawings, except for their words", context)
        for text in drawing.iter("text"):
            if text in self._appearances:
                self._paragraph.add_line_break()
                self.visit(text, context)
        self._paragraph.add_line_break()
