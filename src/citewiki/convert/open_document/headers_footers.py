"""Reads the headers and footers of an OpenDocument text, each distinct one once."""

from dataclasses import replace

from citewiki.convert.office.conversion import Conversion
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.package_parts import local_name
from citewiki.convert.office.page_numbers import PAGE_NUMBER, without_page_numbers
from citewiki.convert.open_document.body import BodyReader
from citewiki.convert.open_document.context import Context
from citewiki.convert.open_document.names import OFFICE, STYLE, TABLE, TEXT
from citewiki.convert.open_document.package import OpenDocumentPackage
from citewiki.convert.open_document.styles import Styles
from citewiki.core.records.documents import Block, Place

_PAGE_FIELDS = (f"{TEXT}page-number", f"{TEXT}page-count")


def header_and_footer_blocks(
    package: OpenDocumentPackage, styles: Styles, conversion: Conversion
) -> list[Block]:
    """`styles` are those of the body, which say what master pages it uses."""
    if package.styles is None:
        return []
    context = Context(package, package.styles, conversion)
    context.field_values = dict.fromkeys(_PAGE_FIELDS, PAGE_NUMBER)
    reader = BodyReader(context)
    blocks: dict[tuple[str, ...], Block] = {}
    for master in _used_masters(package, package.styles, styles):
        for region in master:
            # There are also regions for left pages and for the first page, such as "header-left".
            name = local_name(region).partition("-")[0]
            if name not in ("header", "footer") or region.get(f"{STYLE}display") == "false":
                continue
            for draft in map(without_page_numbers, reader.blocks(region, {})):
                shown = replace(draft, kind="paragraph", level=0) if draft.kind == "heading" else draft
                blocks.setdefault((*draft.sentences, draft.image), replace(shown, place=Place(file=name)))
    return list(blocks.values())


def _used_masters(package: OpenDocumentPackage, styles_root: Element, styles: Styles) -> list[Element]:
    masters = {}
    for master in styles_root.iterfind(f"{OFFICE}master-styles/{STYLE}master-page"):
        masters[master.get(f"{STYLE}name")] = master
    names = []
    for element in package.content.iter(f"{TEXT}p", f"{TEXT}h", f"{TABLE}table"):
        if element.tag == f"{TABLE}table":
            name = styles.properties("table", element.get(f"{TABLE}style-name")).get("master_page")
        else:
            name = styles.of_text("paragraph", element).get("master_page")
        if name:
            names.append(name)
        elif not names:
            names.append("Standard" if "Standard" in masters else next(iter(masters), ""))
    used = []
    for name in names:
        while (master := masters.pop(name, None)) is not None:
            used.append(master)
            name = master.get(f"{STYLE}next-style-name")
    return used
