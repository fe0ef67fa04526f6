"""Opens an OpenDocument package, and finds the images and the objects in it."""

import base64
import posixpath

from citewiki.convert.files import File
from citewiki.convert.images import kept_image
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.package_parts import PackageParts
from citewiki.convert.open_document.names import DRAW, OFFICE, STYLE, TEXT, XLINK
from citewiki.convert.open_document.styles import is_shaded
from citewiki.core.records.documents import Image

_BACKDROP_TAGS = [f"{STYLE}{kind}-properties" for kind in ("page-layout", "drawing-page", "section")]


class OpenDocumentPackage:
    def __init__(self, file: File, parts: PackageParts) -> None:
        self._parts = parts
        manifest = parts.xml("META-INF/manifest.xml")
        if manifest is not None and manifest.find(".//{*}encryption-data") is not None:
            raise file.unreadable("it is locked with a password", "Save a copy without the password.")
        content = parts.xml("content.xml")
        if content is None:
            raise ValueError("its content is missing")
        self.content: Element = content
        self.styles: Element | None = parts.xml("styles.xml")

    def image(self, element: Element) -> Image | None:
        """The picture of a `draw:image`, which is either a part of the package or written inline."""
        if encoded := element.findtext(f"{OFFICE}binary-data"):
            return kept_image(base64.b64decode(encoded))
        return self._parts.image(self._target(element))

    def object_content(self, element: Element) -> Element | None:
        """The root of a `draw:object`, such as a formula or a chart."""
        if len(inline := element.xpath("*[local-name() = 'math' or local-name() = 'document']")):
            return inline[0]
        name = f"{self._target(element)}/content.xml"
        return self._parts.xml(name)

    def has_plain_pages(self) -> bool:
        """Tell whether no page or section has a colour, and no drawing floats where text could lie on it."""
        for root in (self.content, self.styles):
            if root is None:
                continue
            if any(map(is_shaded, root.iter(*_BACKDROP_TAGS))):
                return False
            if any(
                shape.get(f"{TEXT}anchor-type", "as-char") != "as-char" for shape in root.iter(f"{DRAW}*")
            ):
                return False
        return True

    def _target(self, element: Element) -> str:
        return str(posixpath.normpath(element.get(f"{XLINK}href", "").lstrip("#")))
