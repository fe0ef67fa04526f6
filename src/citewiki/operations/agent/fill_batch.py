"""Filling a batch with tasks, for a program that wants each one whole or for an agent that remembers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby

from citewiki.core.records.ids import derive_id
from citewiki.core.records.tasks import Json
from citewiki.operations.agent.history import History, SentTask
from citewiki.operations.agent.pagination import compact_json, part_of, size_of
from citewiki.operations.agent.pointers import EXPLANATION, Shortener
from citewiki.operations.agent.task_queue import OpenTask

_TASK_FRAME, _PARAGRAPH_FRAME = 240, 16
"""Bytes around a task's input, and around a paragraph of instructions."""
_LEAST_PART = 1_000


@dataclass(frozen=True)
class BatchTask:
    id: str
    kind: str
    instructions: list[str]
    """Keys of `instructions`, to be read in this order."""
    input: Json
    next_offset: int | None = None
    """Where the rest of the input begins, if the batch had no room for all of it."""


@dataclass
class Packed:
    instructions: dict[str, str] = field(default_factory=dict)
    reply_schemas: dict[str, Json] = field(default_factory=dict)
    """By kind of task."""
    tasks: list[BatchTask] = field(default_factory=list)


def pack_whole(tasks: Iterable[OpenTask], room: int) -> Packed:
    """Adjacent paragraphs that the same tasks have become one text."""
    chosen = _fitting_whole(tasks, room)
    readers: dict[str, set[str]] = defaultdict(set)
    for task in chosen:
        for paragraph in _paragraphs(task):
            readers[paragraph].add(task.id)
    packed = Packed()
    keys: dict[str, str] = {}
    for task in chosen:
        texts = ["\n\n".join(run) for _, run in groupby(_paragraphs(task), readers.get)]
        task_keys = [keys.setdefault(text, f"i{len(keys) + 1}") for text in texts]
        packed.tasks.append(BatchTask(task.id, task.kind, task_keys, task.input))
        packed.reply_schemas[task.kind] = task.reply_schema
    packed.instructions = {key: text for text, key in keys.items()}
    return packed


def pack_compact(tasks: Iterable[OpenTask], room: int, history: History) -> Packed:
    """Leave out what the history has, and add to it what is sent. A task that is too large comes in parts."""
    packed = Packed()
    for task in tasks:
        shortened = _Shortened(task, history, packed)
        if shortened.size > room and packed.tasks:
            continue
        part, next_offset = part_of(shortened.task.input, 0, max(room - shortened.frame, _LEAST_PART))
        packed.tasks.append(replace(shortened.task, input=part, next_offset=next_offset))
        packed.instructions |= shortened.instructions
        packed.reply_schemas |= shortened.reply_schemas
        history.tasks.append(shortened.sent)
        history.instruction_count += len(shortened.sent.instructions)
        room -= shortened.size
        if room < _LEAST_PART:
            break
    return packed


def pack_part(task: OpenTask, offset: int, room: int, earlier: History | None) -> Packed:
    """Return one part of a task. Without a history, it needs nothing but its other parts."""
    packed = Packed()
    if not offset:
        packed.instructions["all"] = task.instructions
        packed.reply_schemas[task.kind] = task.reply_schema
    task_input = Shortener(earlier.tasks_by_text() if earlier and offset else {}).input_of(task)
    room -= size_of([packed.instructions, packed.reply_schemas]) + _TASK_FRAME
    part, next_offset = part_of(task_input, offset, max(room, _LEAST_PART))
    packed.tasks.append(BatchTask(task.id, task.kind, list(packed.instructions), part, next_offset))
    return packed


class _Shortened:
    """A task with only what the agent lacks. For a `check`, only this batch counts as known."""

    def __init__(self, task: OpenTask, history: History, packed: Packed) -> None:
        known = history.tasks_by_text()
        shortener = Shortener(known)
        task_input = shortener.input_of(task)
        is_check = task.kind == "check"

        self.reply_schemas: dict[str, Json] = {}
        schema_hash = derive_id(task.kind, compact_json(task.reply_schema))
        if task.kind not in packed.reply_schemas and (is_check or schema_hash not in known):
            self.reply_schemas[task.kind] = task.reply_schema
            shortener.sent.append(schema_hash)

        self.instructions: dict[str, str] = {}
        old_keys = history.instruction_keys()
        new_keys: dict[str, str] = {}
        keys = []
        for paragraph in [*_paragraphs(task), *[EXPLANATION] * shortener.has_pointers]:
            digest = derive_id(paragraph)
            if digest not in old_keys:
                new_keys.setdefault(digest, f"i{history.instruction_count + len(new_keys) + 1}")
            key = old_keys.get(digest) or new_keys[digest]
            if digest in new_keys or (is_check and key not in packed.instructions):
                self.instructions[key] = paragraph
            keys.append(key)

        self.task = BatchTask(task.id, task.kind, keys, task_input)
        self.frame = size_of([self.instructions, self.reply_schemas]) + _TASK_FRAME
        self.frame += _PARAGRAPH_FRAME * len(keys)
        self.size = self.frame + size_of(task_input)
        self.sent = SentTask(task.id, self.size, tuple(shortener.sent), new_keys)


def _fitting_whole(tasks: Iterable[OpenTask], room: int) -> list[OpenTask]:
    """A whole task is never cut, so the first is given whatever its size."""
    chosen: list[OpenTask] = []
    said: set[str] = set()
    for task in tasks:
        shared = {*_paragraphs(task), compact_json(task.reply_schema)} - said
        needed = size_of([*shared, task.input]) + _TASK_FRAME
        if needed <= room or not chosen:
            chosen.append(task)
            said |= shared
            room -= needed
    return chosen


def _paragraphs(task: OpenTask) -> list[str]:
    return task.instructions.split("\n\n")
