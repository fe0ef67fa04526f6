"""The backend that needs no model. It picks and files quotes by rules, and writes no prose.

A task of the kind `read` is answered by the function `read` in `read.py`, and likewise for `reconcile` and
`suggest`. Any other task gets an empty reply.
"""

from importlib import import_module
from importlib.util import find_spec

from citewiki.core.records.tasks import Json, ResponseSchema, Task

NAME = "builtin"


def reply(task: Task[ResponseSchema]) -> Json:
    """Answer a task with the function that is named after its kind, in the module of the same name."""
    module_name = f"{__name__}.{task.kind}"
    if find_spec(module_name) is None:
        return empty_reply(task)
    answer = getattr(import_module(module_name), task.kind)
    validated = task.response_schema.model_validate(answer(task.input))
    return validated.model_dump(mode="json", exclude_defaults=True)


def empty_reply(task: Task[ResponseSchema]) -> Json:
    """Return a reply that says nothing. Each field of a reply must have a default, or be a list."""
    return {name: [] for name, field in task.response_schema.model_fields.items() if field.is_required()}
