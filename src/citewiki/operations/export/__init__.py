"""`export`: the wiki for other tools. Everything is rendered from a view, never copied from the vault."""

from citewiki.operations.export.run import Exported, ExportFormat, export

__all__ = ["ExportFormat", "Exported", "export"]
