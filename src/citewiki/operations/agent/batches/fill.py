"""Filling a batch with tasks, for a program that wants each one whole or for an agent that remembers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby

from citewiki.core.records.ids import derive_id
from citewiki.core.records.tasks import Json
from citewiki.operations.agent.batches.history import History, SentTask
from citewiki.operations.agent.batches.pagination import compact_json, part_of, size_of
from citewiki.operations.agent.batches.pointers import POINTER_INSTRUCTIONS, InputShortener
from citewiki.operations.agent.task_queue import OpenTask

_TASK_OVERHEAD = 240
"""The bytes around a task's input."""
_PARAGRAPH_OVERHEAD = 16
"""The bytes around a paragraph of instructions."""
_SMALLEST_PART = 1_000


@dataclass(frozen=True)
class BatchTask:
    """A task in a batch. Its instructions and its reply schema are shared with the other tasks."""

    id: str
    kind: str
    instructions: list[str]
    """Keys of the batch's `instructions`, to be read in this order."""
    input: Json
    next_offset: int | None = None
    """Where the rest of the input begins, if the batch had no room for all of it."""


@dataclass
class BatchContent:
    """The tasks of a batch, with their instructions by key and their reply schemas by kind."""

    instructions: dict[str, str] = field(default_factory=dict)
    reply_schemas: dict[str, Json] = field(default_factory=dict)
    tasks: list[BatchTask] = field(default_factory=list)


@dataclass(frozen=True)
class _ShortenedTask:
    """A task with only what the agent lacks."""

    task: BatchTask
    instructions: dict[str, str]
    reply_schemas: dict[str, Json]
    overhead: int
    """The bytes that it needs besides its input."""
    record: SentTask
    """Its entry for the agent's history, which has its whole size."""


def fill_whole(tasks: Iterable[OpenTask], room: int) -> BatchContent:
    """Take the whole tasks that fit. Adjacent paragraphs that the same tasks share become one text."""
    chosen = _tasks_that_fit(tasks, room)
    task_ids_by_paragraph: dict[str, set[str]] = defaultdict(set)
    for task in chosen:
        for paragraph in _paragraphs(task):
            task_ids_by_paragraph[paragraph].add(task.id)
    content = BatchContent()
    keys_by_text: dict[str, str] = {}
    for task in chosen:
        keys = []
        for _, paragraphs in groupby(_paragraphs(task), task_ids_by_paragraph.get):
            text = "\n\n".join(paragraphs)
            keys.append(keys_by_text.setdefault(text, f"i{len(keys_by_text) + 1}"))
        content.tasks.append(BatchTask(task.id, task.kind, keys, task.input))
        content.reply_schemas[task.kind] = task.reply_schema
    content.instructions = {key: text for text, key in keys_by_text.items()}
    return content


def fill_compact(tasks: Iterable[OpenTask], room: int, history: History) -> BatchContent:
    """Leave out what the history has, and add to it what is sent. A task that is too large comes in parts."""
    content = BatchContent()
    for task in tasks:
        shortened = _shorten(task, history, content)
        if shortened.record.size > room and content.tasks:
            continue
        part, next_offset = part_of(shortened.task.input, 0, max(room - shortened.overhead, _SMALLEST_PART))
        content.tasks.append(replace(shortened.task, input=part, next_offset=next_offset))
        content.instructions |= shortened.instructions
        content.reply_schemas |= shortened.reply_schemas
        history.add(shortened.record)
        room -= shortened.record.size
        if room < _SMALLEST_PART:
            break
    return content


def fill_with_part(task: OpenTask, offset: int, room: int, history: History | None) -> BatchContent:
    """Return one part of a task. Without a history, it needs nothing but the task's other parts."""
    content = BatchContent()
    if not offset:
        content.instructions["all"] = task.instructions
        content.reply_schemas[task.kind] = task.reply_schema
    known = history.task_ids_by_hash() if history and offset else {}
    task_input = InputShortener(known).shorten(task)
    room -= size_of([content.instructions, content.reply_schemas]) + _TASK_OVERHEAD
    part, next_offset = part_of(task_input, offset, max(room, _SMALLEST_PART))
    content.tasks.append(BatchTask(task.id, task.kind, list(content.instructions), part, next_offset))
    return content


def _shorten(task: OpenTask, history: History, content: BatchContent) -> _ShortenedTask:
    """For a `check`, only this batch counts as known, since it may go to a subagent."""
    is_check = task.kind == "check"
    known = history.task_ids_by_hash()
    shortener = InputShortener(known)
    task_input = shortener.shorten(task)
    sent_hashes = list(shortener.sent_hashes)

    reply_schemas = {}
    schema_hash = derive_id(task.kind, compact_json(task.reply_schema))
    if task.kind not in content.reply_schemas and (is_check or schema_hash not in known):
        reply_schemas[task.kind] = task.reply_schema
        sent_hashes.append(schema_hash)

    paragraphs = _paragraphs(task)
    if shortener.has_pointers:
        paragraphs.append(POINTER_INSTRUCTIONS)
    old_keys = history.instruction_keys()
    new_keys: dict[str, str] = {}
    instructions = {}
    keys = []
    for paragraph in paragraphs:
        digest = derive_id(paragraph)
        if digest not in old_keys:
            new_keys.setdefault(digest, f"i{history.instruction_count + len(new_keys) + 1}")
        key = old_keys.get(digest) or new_keys[digest]
        if digest in new_keys or (is_check and key not in content.instructions):
            instructions[key] = paragraph
        keys.append(key)

    overhead = size_of([instructions, reply_schemas]) + _TASK_OVERHEAD + _PARAGRAPH_OVERHEAD * len(keys)
    size = overhead + size_of(task_input)
    return _ShortenedTask(
        task=BatchTask(task.id, task.kind, keys, task_input),
        instructions=instructions,
        reply_schemas=reply_schemas,
        overhead=overhead,
        record=SentTask(task.id, size=size, texts=tuple(sent_hashes), instructions=new_keys),
    )


def _tasks_that_fit(tasks: Iterable[OpenTask], room: int) -> list[OpenTask]:
    """A whole task is never cut, so the first is taken whatever its size."""
    chosen: list[OpenTask] = []
    shared_texts: set[str] = set()
    for task in tasks:
        new_texts = {*_paragraphs(task), compact_json(task.reply_schema)} - shared_texts
        size = size_of([*new_texts, task.input]) + _TASK_OVERHEAD
        if size <= room or not chosen:
            chosen.append(task)
            shared_texts |= new_texts
            room -= size
    return chosen


def _paragraphs(task: OpenTask) -> list[str]:
    return task.instructions.split("\n\n")
