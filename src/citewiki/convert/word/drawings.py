"""Reads what is drawn in a document: pictures, text boxes, charts, diagrams and embedded objects."""

from collections.abc import Callable, Iterator

import regex

from citewiki.convert.blocks import block
from citewiki.convert.images import image_block, kept_image, without_file_path
from citewiki.convert.office.charts import chart_blocks
from citewiki.convert.office.drawing_text import Element, plain_text
from citewiki.convert.office.smart_art import smart_art_blocks
from citewiki.convert.omissions import Omissions
from citewiki.convert.word.markup import WordFile, is_true, parse_xml
from citewiki.convert.word.paragraphs import Gap, Icon, Paragraph, Text
from citewiki.core.records.documents import Block, Image
from citewiki.text.sentences import one_line, shorten

_CONTENT = ("txbxContent", "txBody", "textpath", "blip", "imagedata", "chart", "relIds", "contentPart")
_HIDDEN_SHAPE = regex.compile(r"visibility:\s*hidden")
_LONGEST_ICON_NAME = 200


class Drawings:
    def __init__(self, word_file: WordFile, read_box: Callable[[Element], list[Block]], omissions: Omissions):
        self._read_part = word_file.read_part
        self._read_box = read_box
        self._omissions = omissions
        self._images: dict[str, Image | None] = {}
        self._read_parts: set[str] = set()
        self.is_margin = False

    def images(self) -> list[Image]:
        return [image for image in self._images.values() if image]

    def add(self, drawing: Element, paragraph: Paragraph) -> None:
        """Add a `drawing`, a `pict` or an `object` to the paragraph that it is anchored in."""
        is_object = self._mark_object(drawing, paragraph)
        is_inline = drawing.find("anchor") is None
        contents = list(self._contents(drawing, ""))
        for content, description in contents:
            if content.tag in ("blip", "imagedata"):
                self._add_picture(content, Icon(description, is_inline=is_inline), paragraph, is_object)
            elif content.tag != "hidden":
                self._add_text(content, paragraph)
        is_rule = drawing.find("*[@hr]") is not None
        if not contents and not is_object and not is_rule and not self.is_margin:
            description = _description(drawing.find("*/docPr"))
            paragraph.pieces.append(Icon(description, is_picture=False, is_inline=is_inline))
        paragraph.links.extend(link.get("r_id", "") for link in drawing.iterfind("*/docPr/hlinkClick"))

    def _contents(self, element: Element, description: str) -> Iterator[tuple[Element, str]]:
        """Give what a drawing or a group holds, each with the nearest alternative text."""
        properties = _visual_properties(element)
        if is_true(properties.get("hidden")) or _HIDDEN_SHAPE.search(element.get("style", "")):
            self._omissions.add("hidden drawings")
            yield element.makeelement("hidden"), ""
            return
        description = _description(properties) or description
        for child in element:
            if child.tag in _CONTENT:
                yield child, description
            elif child.tag != "shapetype":
                yield from self._contents(child, description)

    def _mark_object(self, drawing: Element, paragraph: Paragraph) -> bool:
        for embedded in drawing.iterchildren("OLEObject", "objectEmbed", "objectLink", "control"):
            program = embedded.get("ProgID") or embedded.get("progId", "")
            if embedded.tag == "control" or program.startswith("Forms."):
                paragraph.pieces.append(Gap("form control"))
            else:
                paragraph.pieces.append(
                    Gap("formula" if program.startswith("Equation") else "embedded object")
                )
            return True
        return False

    def _add_picture(self, picture: Element, icon: Icon, paragraph: Paragraph, is_preview: bool) -> None:
        name = picture.get("r_embed") or picture.get("r_id") or picture.get("r_link")
        if name is None:
            return
        if self.is_margin:
            self._omissions.add("images in headers and footers")
            return
        if name not in self._images:
            self._images[name] = kept_image(self._read_part(name) or b"")
        image = self._images[name]
        if image or (icon.description and not is_preview):
            paragraph.attachments.append(image_block(icon.description, image))
        if is_preview:
            return
        short_icon = Icon(shorten(icon.description, _LONGEST_ICON_NAME), is_inline=icon.is_inline)
        paragraph.pieces.append(short_icon if image else Gap("image"))

    def _add_text(self, content: Element, paragraph: Paragraph) -> None:
        if content.tag == "txbxContent":
            paragraph.attachments += self._read_box(content)
        elif content.tag == "txBody":
            paragraph.attachments.append(block("paragraph", plain_text(content)))
        elif content.tag == "textpath" and self.is_margin:
            self._omissions.add("watermarks", int(bool(content.get("string"))))
        elif content.tag == "textpath":
            paragraph.pieces.append(Text(f" {content.get('string', '')} "))
        elif content.tag == "chart":
            self._add_part(content.get("r_id", ""), chart_blocks, "chart", paragraph)
        elif content.tag == "relIds":
            self._add_part(content.get("r_dm", ""), smart_art_blocks, "diagram", paragraph)
        else:
            paragraph.pieces.append(Gap("drawing"))

    def _add_part(
        self, name: str, read: Callable[[Element], list[Block]], what: str, paragraph: Paragraph
    ) -> None:
        """A part is read once, so that many references to a large one cannot multiply it."""
        content = None if name in self._read_parts else self._read_part(name)
        self._read_parts.add(name)
        blocks = read(parse_xml(content)) if content else []
        paragraph.attachments += blocks
        if not blocks:
            paragraph.pieces.append(Gap(what))


def _visual_properties(element: Element) -> Element:
    """Give the element that has a drawing's name and visibility. An old shape has them itself."""
    for child in element.iterchildren("docPr", "cNvPr", "nvPicPr"):
        return child.find("cNvPr") if child.find("cNvPr") is not None else child
    return element


def _description(properties: Element | None) -> str:
    if properties is None:
        return ""
    alternative = properties.get("descr") or properties.get("alt") or properties.get("title") or ""
    return without_file_path(one_line(alternative))
