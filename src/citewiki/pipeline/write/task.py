"""The `write` task: its instructions. `request.py` builds its input."""

from citewiki.llm.step import format_wishes, load_prompt
from citewiki.store.schema import Schema

VERSION = 2
"""Raise it when pages that were written under the earlier prompt should be written again."""


def instructions(schema: Schema, *prompts: str) -> str:
    """The parts that most tasks share come first, where a provider's cache serves them."""
    wishes = format_wishes(schema, {"Purpose of the wiki": schema.purpose, "Style": schema.style})
    parts = [_prompt("marks"), *map(_prompt, prompts), wishes]
    if not schema.allows_background:
        parts.append("This wiki does not allow [background].")
    return "\n".join(filter(None, parts)).strip()


def _prompt(name: str) -> str:
    return load_prompt(__package__, f"prompts/{name}.md")
