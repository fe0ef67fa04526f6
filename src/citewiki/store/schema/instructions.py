"""A task's instructions: its prompt, and what the schema adds."""

from functools import cache
from importlib.resources import files

from citewiki.store.schema.model import Schema
from citewiki.store.schema.wording import language_name

VERSIONS = {"read": 1, "describe": 1, "link": 1}
"""Raise one when the stored replies to that kind of task should be asked for, and paid for, again."""


def instructions(kind: str, schema: Schema) -> str:
    return "\n".join(filter(None, (_prompt(kind), owner_wishes(kind, schema)))).strip()


def task_version(kind: str, schema: Schema) -> str:
    """Return what stands for the instructions in a task's id: the declared version, and the owner's wishes.

    Stored ids of version 1 hash its first wording, so the files in `prompts/version1/` must never change.
    """
    version = _prompt(f"version1/{kind}") if VERSIONS[kind] == 1 else f"version {VERSIONS[kind]}"
    return "\n".join(filter(None, (version, owner_wishes(kind, schema)))).strip()


def owner_wishes(kind: str, schema: Schema) -> str:
    """Each kind sees only what it needs, so an edit of the schema redoes only the tasks that it touches."""
    types = "; ".join(f"{kind.name} ({kind.description.rstrip('.')})" for kind in schema.types.values())
    wishes = {
        "read": {
            "Purpose of the wiki": schema.purpose,
            "Subject types": types,
            "Source kinds": ", ".join(schema.source_kinds),
            "Naming": schema.naming,
            "Language of common nouns in names": schema.language and language_name(schema.language),
        },
        "write": {"Purpose of the wiki": schema.purpose, "Style": schema.style},
    }.get(kind, {})
    wishes |= {"From the wiki's owner": schema.wishes} if wishes else {}
    return "".join(f"{label}: {wish}\n" for label, wish in wishes.items() if wish)


@cache
def _prompt(kind: str) -> str:
    return (files(__package__) / "prompts" / f"{kind}.md").read_text("utf-8")
