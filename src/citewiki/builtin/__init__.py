"""The keyless replier. It picks and files quotes by rules, and writes no prose."""

from citewiki.records.tasks import Json, ReplyShape, Task

NAME = "builtin"


def reply(task: Task[ReplyShape]) -> Json:
    if task.kind == "read":
        from citewiki.builtin.read import read

        return read(task.input).model_dump(mode="json", exclude_defaults=True)
    return {"statements": []} if task.kind == "write" else {}
