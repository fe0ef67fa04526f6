"""Excel and OpenDocument spreadsheets: the values as last calculated, sheet by sheet."""

import datetime
import io

from citewiki.convert.compose import compose
from citewiki.convert.extras import require
from citewiki.convert.files import File, Format
from citewiki.convert.grids import grid_blocks, rows_of_texts
from citewiki.convert.packages import package_properties
from citewiki.core.records.documents import Block, Document
from citewiki.text.sentences import one_line


def read(file: File) -> list[Document]:
    require(file, "python_calamine")
    from python_calamine import CalamineWorkbook

    properties = package_properties(file)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
    blocks: list[Block] = []
    for name in workbook.sheet_names:
        rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
        blocks += grid_blocks(rows_of_texts([_shown(value) for value in row] for row in rows), one_line(name))
    return [compose(file.stem, blocks, kind="table", **properties)]


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).upper() if isinstance(value, bool) else str(value)


FORMAT = Format((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read, isolated=True)
