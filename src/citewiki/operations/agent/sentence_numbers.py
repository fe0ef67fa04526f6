"""A `read` task with its sentences as `write` shows them: under the source's own numbers, with code marks.

A stored `read` numbers its part from 1, so that an edit elsewhere in the source leaves it valid. The
renumbered task has an id of its own, and so a reply's id always tells which numbers the reply uses.
"""

from dataclasses import replace

from citewiki.core.records.tasks import ResponseSchema, Task
from citewiki.pipeline.read.reply import ReadReply

RENUMBERED_SUFFIX = "-s"
"""It ends the id of a task that has its source's numbers."""


def stored_id(task_id: str) -> str:
    """Return the id under which a task is stored, whichever numbers it was shown with."""
    return task_id.removesuffix(RENUMBERED_SUFFIX)


def renumbered(task: Task[ResponseSchema]) -> Task[ResponseSchema]:
    """Return the task with its source's numbers, or the task itself if it has those already."""
    if task.source_numbers == tuple(range(1, len(task.source_numbers) + 1)):
        return task
    sentences = []
    for sentence, number in zip(task.input["sentences"], task.source_numbers, strict=True):
        sentences.append(sentence | {"n": number})
    return replace(task, input=task.input | {"sentences": sentences}, original=task.id + RENUMBERED_SUFFIX)


def with_inline_code(task: Task[ResponseSchema]) -> Task[ResponseSchema]:
    """Give inline code its marks, as a writer sees it."""
    if not task.marked_sentences:
        return task
    sentences = []
    for sentence in task.input["sentences"]:
        sentences.append(sentence | {"text": task.marked_sentences.get(sentence["n"], sentence["text"])})
    return replace(task, input=task.input | {"sentences": sentences}, original=task.id)


def with_stored_numbers(task: Task[ResponseSchema], reply: ReadReply) -> ReadReply:
    """Translate a reply to the renumbered task into one to the stored task."""
    stored_numbers = {number: index for index, number in enumerate(task.source_numbers, 1)}
    claims = []
    for claim in reply.claims:
        sentences = [stored_numbers[number] for number in claim.sentences]
        claims.append(claim.model_copy(update={"sentences": sentences}))
    return reply.model_copy(update={"claims": claims})
