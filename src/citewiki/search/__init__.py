"""Search over every sentence of every source. It is handed parsed text, and reads through a view."""

from citewiki.search.keywords import Hit, create, drop, enter, search

__all__ = ["Hit", "create", "drop", "enter", "search"]
