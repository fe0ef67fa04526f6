"""How the ledger stores a page's statements, so that the provenance of each task stands once.

A task sees all that the earlier passages of its pages saw. So a stored task names the earlier one
whose sources it includes, and lists only the others. A page's record then grows with the number
of its sources, and not with its square.
"""

from typing import Any

Json = dict[str, Any]


class SharedProvenance:
    """Annotates a field of statements, and tells pydantic how to store it."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        schema = handler(source)
        serializer = core_schema.wrap_serializer_function_ser_schema(
            lambda statements, serialize: pack(serialize(statements)), schema=schema
        )
        return core_schema.no_info_before_validator_function(unpack, schema, serialization=serializer)


def pack(statements: list[Json]) -> Json:
    origins = {(statement["by"], tuple(statement["saw"])) for statement in statements}
    ordered = sorted(origins, key=lambda origin: (len(origin[1]), origin))
    tasks = []
    for number, (author, saw) in enumerate(ordered):
        tasks.append(_stored_task(author, saw, [earlier for _, earlier in ordered[:number]]))
    numbers = {origin: number for number, origin in enumerate(ordered)}
    passages = []
    for statement in statements:
        passage = dict(statement)
        passage["task"] = numbers[passage.pop("by"), tuple(passage.pop("saw"))]
        passages.append(passage)
    return {"tasks": tasks, "passages": passages}


def unpack(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    try:
        origins: list[Json] = []
        for task in stored["tasks"]:
            inherited = origins[task["includes"]]["saw"] if "includes" in task else ()
            origins.append({"by": task["by"], "saw": tuple(sorted([*inherited, *task["saw"]]))})
        return [origins[passage.pop("task")] | passage for passage in stored["passages"]]
    except (LookupError, TypeError) as error:
        raise ValueError("a passage or a task is incomplete") from error


def _stored_task(author: str, saw: tuple[str, ...], earlier_tasks: list[tuple[str, ...]]) -> Json:
    sources = set(saw)
    for number in reversed(range(len(earlier_tasks))):
        earlier = earlier_tasks[number]
        if earlier and sources.issuperset(earlier):
            return {"by": author, "includes": number, "saw": sorted(sources.difference(earlier))}
    return {"by": author, "saw": list(saw)}
