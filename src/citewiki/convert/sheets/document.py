"""Making a document of a spreadsheet, whose content and not its extension says which format it has."""

from collections.abc import Iterator

from citewiki.convert.blocks import block
from citewiki.convert.compose import compose
from citewiki.convert.files import File
from citewiki.convert.metadata.file_properties import package_properties
from citewiki.convert.office.package_parts import PackageParts
from citewiki.convert.open_document.package import OpenDocumentPackage
from citewiki.convert.sheets.layout import SheetLayout
from citewiki.convert.sheets.model import Sheet, Workbook
from citewiki.convert.sheets.ods import OdsReader
from citewiki.convert.sheets.white_text import hide_white_values
from citewiki.convert.sheets.xls import XlsReader
from citewiki.convert.sheets.xlsb import XlsbReader
from citewiki.convert.sheets.xlsx import XlsxReader
from citewiki.core.records.documents import Block, Document, Image, Place
from citewiki.text.sentences import one_line


def read_spreadsheet(file: File) -> Document:
    properties = package_properties(file)
    workbook = Workbook(len(file.data))
    blocks: list[Block] = []
    images: list[Image] = []
    page_texts: dict[str, Place] = {}
    for sheet in _visible_sheets(file, workbook):
        file.report_progress()
        hide_white_values(sheet, workbook)
        layout = SheetLayout(sheet, workbook)
        blocks += layout.blocks()
        images += layout.images
        for name, texts in (("header", sheet.page_headers), ("footer", sheet.page_footers)):
            for text in texts:
                page_texts.setdefault(one_line(text), Place(sheet=one_line(sheet.name), file=name))
    blocks += [block("paragraph", text, place) for text, place in page_texts.items()]
    warnings = workbook.omissions.warnings()
    if warnings and not blocks:
        raise file.unreadable("it shows no text", f"{' '.join(warnings)} Unhide what should be read.")
    return compose(file.stem, blocks, kind="table", warnings=warnings, images=images, **properties)


def _visible_sheets(file: File, workbook: Workbook) -> Iterator[Sheet]:
    if not file.data.startswith(b"PK"):
        return XlsReader(file, workbook).sheets()
    parts = PackageParts(file)
    if "content.xml" in parts:
        return OdsReader(OpenDocumentPackage(file, parts), workbook).sheets()
    names = [*parts.related("", "officeDocument"), "xl/workbook.xml", "xl/workbook.bin"]
    workbook_part = next((name for name in names if name in parts), "")
    if workbook_part.endswith(".bin"):
        return XlsbReader(parts, workbook_part, workbook).sheets()
    if not parts.parse(workbook_part).tag.endswith("workbook"):
        raise file.unreadable("it holds no spreadsheet", "Check that its extension is right.")
    return XlsxReader(parts, workbook_part, workbook).sheets()
