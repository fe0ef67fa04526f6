"""Describing a task's response schema to a model, and parsing the reply against it."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError

from citewiki.core.errors import CitewikiError
from citewiki.core.records.tasks import Json, ReplyType, ResponseSchema, Task
from citewiki.llm.masking import unmasked

_OBJECT_START = re.compile(r'\{\s*["}]')
_THINKING = re.compile(r"\A\W*<think>.*?</think>", re.DOTALL)


class MalformedReplyError(CitewikiError):
    code = "malformed-reply"

    def __init__(self, problems: list[str]) -> None:
        self.problems = abridge(problems)
        super().__init__(f"The reply is malformed: {'; '.join(self.problems)}")


def abridge(problems: list[str], limit: int = 20) -> list[str]:
    """Return the first problems, and a count of the others."""
    if len(problems) <= limit:
        return problems
    return [*problems[:limit], f"and {len(problems) - limit} more"]


def describe_task(task: Task[ResponseSchema]) -> Json:
    """Return the task as a program or an agent gets it."""
    return {
        "id": task.id,
        "kind": task.kind,
        "instructions": task.instructions,
        "input": task.input,
        "reply_schema": reply_schema(task),
    }


def reply_schema(task: Task[ResponseSchema]) -> Json:
    return compact_schema(task.response_schema)


def compact_schema(response_schema: type[ResponseSchema]) -> Json:
    """Return JSON Schema with no references, titles or docstrings. The instructions explain the fields."""
    schema = response_schema.model_json_schema()
    return _compact(schema, schema.get("$defs", {}))


def _compact(schema: Json, definitions: Json) -> Json:
    referenced = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else {}
    compact: Json = {}
    for keyword, value in (referenced | schema).items():
        match keyword:
            case "$defs" | "$ref" | "title" | "description":
                pass
            case "default" if not value:
                pass
            case "properties":
                compact[keyword] = {name: _compact(field, definitions) for name, field in value.items()}
            case "anyOf" | "oneOf" | "prefixItems":
                compact[keyword] = [_compact(option, definitions) for option in value]
            case "items" | "additionalProperties" if isinstance(value, dict):
                compact[keyword] = _compact(value, definitions)
            case _:
                compact[keyword] = value
    return compact


def parse_reply(task: Task[ReplyType], text: str) -> ReplyType:
    """Read the one JSON object in `text`, whatever stands around it."""
    json_text = _find_reply_object(_THINKING.sub("", text), list(task.response_schema.model_fields))
    try:
        reply = task.response_schema.model_validate_json(json_text)
        return _with_real_words(task, reply) if task.hidden else reply
    except ValidationError as error:
        raise MalformedReplyError([_describe_error(detail) for detail in error.errors()]) from None


def _with_real_words(task: Task[ReplyType], reply: ResponseSchema) -> ReplyType:
    def unmask(value: Any, prepare: Callable[[str], str]) -> Any:
        return unmasked(value, {placeholder: prepare(words) for placeholder, words in task.hidden.items()})

    content = task.response_schema.with_real_words(reply.model_dump(), unmask)
    return task.response_schema.model_validate(content)


def _find_reply_object(text: str, keys: list[str]) -> str:
    """Return the JSON text of the one object that has any of these keys, or of an empty object."""
    advice = f"give one JSON object, with the keys {', '.join(keys)}"
    if not text.strip("\ufeff \t\r\n"):
        raise MalformedReplyError([f"the reply is empty; {advice}"])
    objects = _outermost_objects(text)
    # A schema whose fields are all optional would take any object, such as an error report, for a reply.
    replies = [json_text for json_text, value in objects.items() if value.keys() & keys]
    if len(replies) > 1:
        raise MalformedReplyError([f"the reply holds {len(replies)} JSON objects; {advice}"])
    if replies:
        return replies[0]
    if not objects:
        raise MalformedReplyError([f"the reply holds no JSON object; {advice}"])
    if any(objects.values()) or text.count("{") > 1:
        raise MalformedReplyError([f"the reply has none of the expected keys; {advice}"])
    return "{}"


def _outermost_objects(text: str) -> dict[str, Json]:
    """Return each outermost object by its JSON text. A broken one is never searched for intact parts."""
    objects = {}
    opening = _OBJECT_START.search(text)
    while opening:
        try:
            value, end = json.JSONDecoder().raw_decode(text, opening.start())
        except (ValueError, RecursionError) as error:
            raise MalformedReplyError([f"the reply is not valid JSON: {error}"]) from None
        objects[text[opening.start() : end]] = value
        opening = _OBJECT_START.search(text, end)
    return objects


def _describe_error(detail: Mapping[str, Any]) -> str:
    """Word one of pydantic's errors for the model, as in "claims[2].about: Field required"."""
    path = ""
    for step in detail["loc"]:
        path += f"[{step}]" if isinstance(step, int) else f".{step}"
    return f"{path.lstrip('.') or 'the reply'}: {detail['msg']}"
