"""A task's instructions: its prompt, and what the schema adds."""

from functools import cache
from importlib.resources import files

from citewiki.schema.model import Schema
from citewiki.schema.wording import language_name


def instructions(kind: str, schema: Schema) -> str:
    return "\n".join(filter(None, (_prompt(kind), owner_wishes(kind, schema)))).strip()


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
