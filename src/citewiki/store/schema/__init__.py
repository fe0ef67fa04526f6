"""The user's schema (`AGENTS.md`), and the presets, fixed words and agent workflows that go with it."""

from citewiki.store.schema.model import PageType, Schema
from citewiki.store.schema.parse import SchemaError, load_schema

__all__ = ["PageType", "Schema", "SchemaError", "load_schema"]
