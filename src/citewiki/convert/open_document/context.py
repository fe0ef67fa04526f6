"""What all the readers of one part of an OpenDocument package share."""

from citewiki.convert.office.conversion import Conversion
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.open_document.conditions import Conditions
from citewiki.convert.open_document.forms import FormControls
from citewiki.convert.open_document.names import DRAW, OFFICE, TEXT, XML
from citewiki.convert.open_document.package import OpenDocumentPackage
from citewiki.convert.open_document.styles import Styles
from citewiki.core.records.documents import Block

_LIBREOFFICE_DRAW = "{http://openoffice.org/2010/draw}"
_NOT_ON_SCREEN = ("none", "printer")


class Context:
    def __init__(self, package: OpenDocumentPackage, root: Element, conversion: Conversion) -> None:
        """`root` is that of content.xml, or that of styles.xml for headers, footers and master pages."""
        self.package = package
        self.conversion = conversion
        self.styles = Styles(package.styles, root)
        self.controls = FormControls(root, conversion.omissions)
        self.conditions = Conditions(package.content)
        self.notes: list[list[Block]] = []
        self.field_values: dict[str, str] = {}
        """What a field shows, by its tag, where the text that is stored in it is not to be trusted."""
        self._open_deletions: set[str] = set()
        self._deletion_ids: set[str] = set()
        for deletion in root.iter(f"{TEXT}deletion"):
            region = deletion.getparent()
            self._deletion_ids.add(region.get(f"{TEXT}id") or region.get(f"{XML}id"))
        conversion.omissions.add("tracked deletions", len(self._deletion_ids))

        self._hidden_layers = set()
        layers = (
            [] if package.styles is None else package.styles.iterfind(f"{OFFICE}master-styles//{DRAW}layer")
        )
        for layer in layers:
            if layer.get(f"{DRAW}display") in _NOT_ON_SCREEN:
                self._hidden_layers.add(layer.get(f"{DRAW}name"))

    @property
    def is_in_deletion(self) -> bool:
        return bool(self._open_deletions)

    def pass_change_mark(self, mark: Element) -> None:
        """Deleted text usually lies in the list of changes, but can also stay in place between marks."""
        change_id = mark.get(f"{TEXT}change-id")
        if mark.tag == f"{TEXT}change-end":
            self._open_deletions.discard(change_id)
        elif change_id in self._deletion_ids:
            self._open_deletions.add(change_id)

    def is_hidden_shape(self, shape: Element) -> bool:
        # LibreOffice writes this attribute in a namespace of its own.
        display = shape.get(f"{DRAW}display") or shape.get(f"{_LIBREOFFICE_DRAW}display")
        return display in _NOT_ON_SCREEN or shape.get(f"{DRAW}layer") in self._hidden_layers
