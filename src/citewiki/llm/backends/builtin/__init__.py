"""The keyless replier. It picks and files quotes by rules, and writes no prose."""

from importlib import import_module
from importlib.util import find_spec

from citewiki.core.records.tasks import Json, ResponseSchema, Task

NAME = "builtin"


def reply(task: Task[ResponseSchema]) -> Json:
    """A kind of task is answered by the function of its name in the module of its name, if there is one."""
    module = f"{__name__}.{task.kind}"
    if find_spec(module) is None:
        return empty_reply(task)
    content = getattr(import_module(module), task.kind)(task.input)
    return task.shape.model_validate(content).model_dump(mode="json", exclude_defaults=True)


def empty_reply(task: Task[ResponseSchema]) -> Json:
    """Return a reply that says nothing. Each field of a reply must have a default, or be a list."""
    return {name: [] for name, field in task.shape.model_fields.items() if field.is_required()}
