"""Writes the elements of Word's markup that RTF is translated into."""

from lxml import etree

from citewiki.convert.office.drawing_text import Element


def add_element(parent: Element, path: str, value: object = None, **attributes: object) -> Element:
    """Add the last element of the path. The elements that lead to it are added if they are not the last."""
    *leading_tags, tag = path.split("/")
    for leading_tag in leading_tags:
        last_child = next(parent.iterchildren(reversed=True), None)
        is_present = last_child is not None and last_child.tag == leading_tag
        parent = last_child if is_present else etree.SubElement(parent, leading_tag)
    if value is not None:
        attributes["val"] = value
    return etree.SubElement(parent, tag, {name: str(setting) for name, setting in attributes.items()})
