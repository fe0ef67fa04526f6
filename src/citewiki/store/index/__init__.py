"""The index is a SQLite cache of the ledger. This package opens it, and enters sources and pages in it."""

from citewiki.store.index.database import JSON_LIST, Index, as_json_list, discard, fold_path

__all__ = ["JSON_LIST", "Index", "as_json_list", "discard", "fold_path"]
