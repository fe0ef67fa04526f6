"""Hides the values whose font is as white as the sheet behind them."""

from citewiki.convert.sheets.model import CellFinder, RichText, Sheet, ShownText, StoredCell, Workbook


def hide_white_values(sheet: Sheet, workbook: Workbook) -> None:
    """A value stays if its runs have fonts of their own, or if a rule or a table's style may colour it."""
    white_places = set()
    for row, cells in sheet.rows.items():
        for column, cell in cells.items():
            if cell.style.is_white_on_white and not isinstance(cell.value, RichText):
                white_places.add((row, column))
    if white_places:
        white_places.difference_update(CellFinder(sheet, workbook).places_in(sheet.restyled_areas))
    for row, column in white_places:
        sheet.rows[row][column] = StoredCell(ShownText(""))
