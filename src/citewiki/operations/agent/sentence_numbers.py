"""A `read` task with its sentences as `write` shows them: under the source's own numbers, with code marks.

A stored `read` numbers its part from 1, so that an edit elsewhere in the source leaves it valid. The
renumbered task has an id of its own, and so a reply's id always tells which numbers the reply uses.
"""

from dataclasses import replace

from citewiki.core.records.tasks import ResponseSchema, Task
from citewiki.pipeline.read.reply import ReadReply

SUFFIX = "-s"


def stored_id(task_id: str) -> str:
    return task_id.removesuffix(SUFFIX)


def renumbered(task: Task[ResponseSchema]) -> Task[ResponseSchema]:
    """Return the task itself if it has the source's numbers already."""
    if task.source_numbers == tuple(range(1, len(task.source_numbers) + 1)):
        return task
    sentences = []
    for sentence, number in zip(task.input["sentences"], task.source_numbers, strict=True):
        sentences.append(sentence | {"n": number})
    return replace(task, input=task.input | {"sentences": sentences}, original=task.id + SUFFIX)


def marked(task: Task[ResponseSchema]) -> Task[ResponseSchema]:
    """Give inline code its marks, as a writer sees it."""
    if not task.marked_sentences:
        return task
    sentences = []
    for sentence in task.input["sentences"]:
        sentences.append(sentence | {"text": task.marked_sentences.get(sentence["n"], sentence["text"])})
    return replace(task, input=task.input | {"sentences": sentences}, original=task.id)


def with_stored_numbers(task: Task[ResponseSchema], reply: ReadReply) -> ReadReply:
    stored_numbers = {number: index for index, number in enumerate(task.source_numbers, 1)}
    claims = []
    for claim in reply.claims:
        sentences = [stored_numbers[number] for number in claim.sentences]
        claims.append(claim.model_copy(update={"sentences": sentences}))
    return reply.model_copy(update={"claims": claims})
