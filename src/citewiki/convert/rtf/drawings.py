"""Translates RTF's pictures and shapes into Word's drawings."""

import re
from collections.abc import Callable

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.rtf.elements import add_element
from citewiki.convert.rtf.fonts import Fonts
from citewiki.convert.rtf.groups import Group

_NOT_HEXADECIMAL = re.compile(rb"[^0-9a-fA-F]+")


class Drawings:
    def __init__(self, fonts: Fonts, read_box: Callable[[Group, Element], None]) -> None:
        """`read_box` translates the text of a box into the element that it is given."""
        self.pictures: dict[str, bytes] = {}
        self._fonts = fonts
        self._read_box = read_box

    def add_picture(self, parent: Element, picture: Group) -> None:
        digits = _NOT_HEXADECIMAL.sub(
            b"", b"".join(item for item in picture.items if isinstance(item, bytes))
        )
        name = f"picture{len(self.pictures)}"
        self.pictures[name] = picture.binary or bytes.fromhex(digits[: len(digits) // 2 * 2].decode())
        description = _shape_properties(picture.group("picprop"), self._fonts).get("wzDescription", Group())
        shape = add_element(parent, "shape", alt=self._fonts.plain_text(description))
        add_element(shape, "imagedata", r_id=name)

    def add_shape(self, parent: Element, shape: Group) -> None:
        """Add a shape or a group of shapes. The copy for old programs, in `shprslt`, is passed over."""
        content = next(shape.groups("shpinst"), shape)
        properties = _shape_properties(content, self._fonts)

        def text_of(name: str) -> str:
            return self._fonts.plain_text(properties.get(name, Group()))

        element = add_element(parent, "shape", alt=text_of("wzDescription"), hidden=text_of("fHidden"))
        for picture in properties.get("pib", Group()).groups("pict"):
            self.add_picture(element, picture)
        if word_art := text_of("gtextUNICODE"):
            add_element(element, "textpath", string=word_art)
        for part in [*content.groups(), *(shape.groups() if content is not shape else ())]:
            if part.destination in ("shp", "shpgrp"):
                self.add_shape(element, part)
            elif part.destination in ("shptxt", "dptxbxtext"):
                self._read_box(part, add_element(element, "txbxContent"))


def _shape_properties(group: Group, fonts: Fonts) -> dict[str, Group]:
    return {fonts.plain_text(entry.group("sn")): entry.group("sv") for entry in group.groups("sp")}
