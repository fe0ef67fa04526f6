"""Accepts the tracked changes of a document, so that it reads as its latest version."""

from lxml import etree

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.omissions import Omissions
from citewiki.convert.word.markup import remove

_DELETIONS = "tracked deletions"


def accept_changes(root: Element, omissions: Omissions) -> None:
    """Take out what was deleted or moved away. The deleted mark of a paragraph stays, for its reader."""
    for marker in list(root.iter("del", "moveFrom", "cellDel")):
        parent = marker.getparent()
        if parent.tag in ("trPr", "tcPr"):
            row_or_cell = parent.getparent()
            # Word also marks the text within as deleted, and then that is what is counted.
            if row_or_cell.find(".//delText") is None:
                omissions.add(_DELETIONS)
            remove(row_or_cell)
        elif parent.tag not in ("rPr", "ctrlPr"):
            omissions.add(_DELETIONS, int(len(marker) > 0))
            remove(marker)
    etree.strip_elements(root, "sectPrChange", "pPrChange", "rPrChange")
    etree.strip_tags(root, "ins", "moveTo")
