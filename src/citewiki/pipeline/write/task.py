"""The `write` task, which has a prompt for each use. `input/request.py` builds its input."""

from citewiki.core.records.tasks import ReplyType
from citewiki.llm.step import ModelStep, format_wishes, load_prompt
from citewiki.pipeline.write.reply import WriteReply
from citewiki.store.schema import Schema

VERSION = 2
"""Raise it when pages that were written under the earlier prompt should be written again."""


def write_step(*prompt_names: str) -> ModelStep[WriteReply]:
    """Return the step that writes pages, with these files of `prompts/`, such as "pages" or "repair"."""
    return cited_markdown_step(WriteReply, *prompt_names)


def cited_markdown_step(reply: type[ReplyType], *prompt_names: str) -> ModelStep[ReplyType]:
    """The part of the prompt that all tasks share comes first, where a provider's cache serves it."""
    prompts = [load_prompt(__package__, f"prompts/{name}.md") for name in ("marks", *prompt_names)]
    return ModelStep(
        kind="write", prompt="\n".join(prompts), reply=reply, wishes=_wishes, accepts_objections=True
    )


def _wishes(schema: Schema) -> str:
    parts = [format_wishes(schema, {"Purpose of the wiki": schema.purpose, "Style": schema.style})]
    if not schema.allows_background:
        parts.append("This wiki does not allow [background].")
    return "\n".join(filter(None, parts))
