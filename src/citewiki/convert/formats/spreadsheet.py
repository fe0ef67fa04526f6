"""Excel and OpenDocument spreadsheets, with each cell as it is shown."""

import regex

from citewiki.convert.files import File, Format
from citewiki.convert.misnamed_files import read_as
from citewiki.core.records.documents import Document

_WEB_PAGE = regex.compile(rb"(?i)<(?:html|table)[\s>]")
_EXCEL_XML = b"urn:schemas-microsoft-com:office:spreadsheet"
_BINARY_STARTS = (b"PK", b"\xd0\xcf\x11\xe0")


def read(file: File) -> list[Document]:
    """Many programs export a web page or delimited text under the name of an xls file, and Excel opens it."""
    from citewiki.convert.sheets.document import read_spreadsheet

    start = file.data[:4096]
    if file.extension == ".xls" and not start.startswith(_BINARY_STARTS):
        if _EXCEL_XML in start and b"<html" not in start:
            raise file.unreadable("it is an XML spreadsheet from Excel 2003", "Save it as XLSX.")
        if _WEB_PAGE.search(start):
            return read_as(file, ".html")
        if b"\t" in start[1:] and b"\0\0" not in start:
            return read_as(file, ".tsv")
    return [read_spreadsheet(file)]


FORMAT = Format((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read, isolated=True)
