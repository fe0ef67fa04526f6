"""`export`: the wiki for other tools. Everything is rendered from a view, never copied from the vault.

`run.py` lists the formats and writes their files. Each format has a module with its name.
"""

from citewiki.operations.export.run import Exported, ExportFormat, export

__all__ = ["ExportFormat", "Exported", "export"]
