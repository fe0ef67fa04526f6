"""How the ledger stores a page's statements, so that the provenance of each task is stored only once.

A task sees all that the earlier passages of its pages saw. So a stored task names the earlier one
whose sources it includes, and lists only the others. A page's record then grows with the number
of its sources, and not with its square.
"""

from typing import Any, NamedTuple

Json = dict[str, Any]


class _TaskProvenance(NamedTuple):
    by: str
    saw: tuple[str, ...]


class SharedProvenance:
    """Annotates a field of statements, and tells pydantic how to store it."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        schema = handler(source)
        serializer = core_schema.wrap_serializer_function_ser_schema(
            lambda statements, serialize: _pack(serialize(statements)), schema=schema
        )
        return core_schema.no_info_before_validator_function(_unpack, schema, serialization=serializer)


def _pack(statements: list[Json]) -> Json:
    """Move `by` and `saw` out of the statements into a list of tasks, which they refer to by number."""
    distinct_tasks = {_task_of(statement) for statement in statements}
    # A task can only include one that saw less, so those come first.
    tasks = sorted(distinct_tasks, key=lambda task: (len(task.saw), task))
    stored_tasks = [_stored_task(task, tasks[:number]) for number, task in enumerate(tasks)]
    task_numbers = {task: number for number, task in enumerate(tasks)}
    passages = []
    for statement in statements:
        passage = dict(statement)
        del passage["by"], passage["saw"]
        passage["task"] = task_numbers[_task_of(statement)]
        passages.append(passage)
    return {"tasks": stored_tasks, "passages": passages}


def _unpack(stored: Any) -> Any:
    """Give each statement its `by` and `saw` again. A value that is not packed passes through."""
    if not isinstance(stored, dict):
        return stored
    try:
        tasks: list[Json] = []
        for task in stored["tasks"]:
            included_sources = tasks[task["includes"]]["saw"] if "includes" in task else ()
            tasks.append({"by": task["by"], "saw": tuple(sorted([*included_sources, *task["saw"]]))})
        statements = []
        for passage in stored["passages"]:
            task_number = passage.pop("task")
            statements.append(tasks[task_number] | passage)
    except (LookupError, TypeError) as error:
        raise ValueError("a passage or a task is incomplete") from error
    return statements


def _task_of(statement: Json) -> _TaskProvenance:
    return _TaskProvenance(statement["by"], tuple(statement["saw"]))


def _stored_task(task: _TaskProvenance, earlier_tasks: list[_TaskProvenance]) -> Json:
    """Return the task's stored form, which names the largest earlier task whose sources it includes."""
    sources = set(task.saw)
    for number in reversed(range(len(earlier_tasks))):
        earlier_sources = earlier_tasks[number].saw
        if earlier_sources and sources.issuperset(earlier_sources):
            return {"by": task.by, "includes": number, "saw": sorted(sources.difference(earlier_sources))}
    return {"by": task.by, "saw": list(task.saw)}
