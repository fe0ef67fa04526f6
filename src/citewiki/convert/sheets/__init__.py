"""Spreadsheets. Each file format fills the same model of a sheet, which is then read as it is shown."""
