"""A reply's shape: described to whoever replies, and checked in what comes back."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from citewiki.core.errors import CitewikiError
from citewiki.core.records.tasks import Json, ResponseSchema, Shape, Task
from citewiki.llm.masking import unmasked

_OBJECT_START = re.compile(r'\{\s*["}]')
_THINKING = re.compile(r"\A\W*<think>.*?</think>", re.DOTALL)


class MalformedReplyError(CitewikiError):
    code = "malformed-reply"

    def __init__(self, problems: list[str]) -> None:
        self.problems = abridge(problems)
        super().__init__(f"The reply is malformed: {'; '.join(self.problems)}")


def abridge(problems: list[str], limit: int = 20) -> list[str]:
    rest = len(problems) - limit
    return [*problems[:limit], f"and {rest} more"] if rest > 0 else problems


def describe_task(task: Task[ResponseSchema]) -> Json:
    """The task as a program or an agent gets it."""
    return {
        "id": task.id,
        "kind": task.kind,
        "instructions": task.instructions,
        "input": task.input,
        "reply_schema": reply_schema(task),
    }


def reply_schema(task: Task[ResponseSchema]) -> Json:
    return compact_schema(task.shape)


def compact_schema(shape: type[ResponseSchema]) -> Json:
    """JSON Schema with no references, titles or docstrings: the instructions explain the fields."""
    schema = shape.model_json_schema()
    return _compact(schema, schema.get("$defs", {}))


def _compact(schema: Json, definitions: Json) -> Json:
    named = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else {}
    compact: Json = {}
    for keyword, value in (named | schema).items():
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


def parse_reply(task: Task[Shape], text: str) -> Shape:
    """Read the one JSON object in `text`, whatever stands around it."""
    found = _the_object(_THINKING.sub("", text), list(task.shape.model_fields))
    try:
        reply = task.shape.model_validate_json(found)
        return _with_real_words(task, reply) if task.hidden else reply
    except ValidationError as error:
        raise MalformedReplyError([_problem(detail) for detail in error.errors()]) from None


def _with_real_words(task: Task[Shape], reply: ResponseSchema) -> Shape:
    def unmask(value: Any, prepare: Callable[[str], str]) -> Any:
        return unmasked(value, {placeholder: prepare(words) for placeholder, words in task.hidden.items()})

    return task.shape.model_validate(task.shape.with_real_words(reply.model_dump(), unmask))


def _the_object(text: str, keys: list[str]) -> str:
    wanted = f"give one JSON object, with the keys {', '.join(keys)}"
    if not text.strip("\ufeff \t\r\n"):
        raise MalformedReplyError([f"the reply is empty; {wanted}"])
    objects = dict(_objects(text))
    # A shape whose fields are all optional would take any object, such as an error report, for a reply.
    replies = [source for source, value in objects.items() if value.keys() & keys]
    if len(replies) > 1:
        raise MalformedReplyError([f"the reply holds {len(replies)} JSON objects; {wanted}"])
    if replies:
        return replies[0]
    if not objects:
        raise MalformedReplyError([f"the reply holds no JSON object; {wanted}"])
    if any(objects.values()) or text.count("{") > 1:
        raise MalformedReplyError([f"the reply has none of the expected keys; {wanted}"])
    return "{}"


def _objects(text: str) -> Iterator[tuple[str, Json]]:
    """Each outermost object, as written and as read. A broken one is never searched for whole parts."""
    end = 0
    while start := _OBJECT_START.search(text, end):
        try:
            value, end = json.JSONDecoder().raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise MalformedReplyError([f"the reply is not valid JSON: {error}"]) from None
        yield text[start.start() : end], value


def _problem(detail: Mapping[str, Any]) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in detail["loc"])
    return f"{path.lstrip('.') or 'the reply'}: {detail['msg']}"
