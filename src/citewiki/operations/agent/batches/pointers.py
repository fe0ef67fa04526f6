"""Shortening a task's input: text that the agent was sent before becomes a pointer to that task."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import regex

from citewiki.core.records.ids import derive_id
from citewiki.core.records.tasks import Json
from citewiki.grounding.markdown.numbering import escape_brackets
from citewiki.operations.agent.batches.pagination import compact_json
from citewiki.operations.agent.task_queue import OpenTask
from citewiki.text.patterns import lazy_compile

POINTER_INSTRUCTIONS = (
    "Text that you were sent before is not repeated. `[3-9: see task ID]` stands for this source's sentences "
    "with these same numbers in that task, `markdown_in_task` for the page as that task had it, and "
    "`same_as_task` for that task's whole input, to which the other keys add."
)
_SENTENCE_NUMBER = lazy_compile(r"\[([0-9]+)\] ")
_SENTENCE_TEXT = lazy_compile(r"```\n(?s:.*)\n```|.*?(?= *$)", regex.MULTILINE)
"""A sentence without the headings, gaps and bullets that lead up to the next one."""


@dataclass(frozen=True)
class _SentenceRange:
    """Adjacent sentences that one earlier task held, or one sentence that is new."""

    first: int
    last: int
    task_id: str | None
    text: str
    ending: str
    """What follows the last sentence's words, up to the next number."""

    def continues(self, previous: "_SentenceRange") -> bool:
        """Tell whether one pointer can stand for both ranges."""
        return bool(self.task_id) and self.task_id == previous.task_id and self.first == previous.last + 1

    def as_text(self) -> str:
        """Return a pointer to the earlier task, unless the sentences themselves are shorter."""
        numbers = f"{self.first}-{self.last}" if self.last > self.first else str(self.first)
        pointer = f"[{numbers}: see task {self.task_id}]{self.ending}"
        return pointer if self.task_id and len(pointer) < len(self.text) else self.text


class InputShortener:
    """It shortens one task, and collects the hashes of the texts that the agent gets with it."""

    def __init__(self, task_ids_by_hash: Mapping[str, str]) -> None:
        self._task_ids_by_hash = task_ids_by_hash
        self.sent_hashes: list[str] = []
        self.has_pointers = False

    def shorten(self, task: OpenTask) -> Json:
        """A `check` is always whole, since its judge should know nothing but the task."""
        if task.kind == "check":
            return task.input
        remaining = self._without_earlier_input(task)
        if task.kind == "read" and "sentences" in remaining:
            return self._as_numbered_text(remaining)
        if task.kind == "write":
            return self._without_known_text(remaining)
        return remaining

    def _without_earlier_input(self, task: OpenTask) -> Json:
        """A task that comes again has the earlier input, perhaps with keys appended."""
        entries = list(task.input.items())
        self.sent_hashes.append(derive_id(task.kind, compact_json(entries)))
        for count in range(len(entries), 0, -1):
            earlier = self._task_ids_by_hash.get(derive_id(task.kind, compact_json(entries[:count])))
            if earlier:
                self.has_pointers = True
                return {"same_as_task": earlier} | dict(entries[count:])
        return task.input

    def _as_numbered_text(self, task_input: Json) -> Json:
        """Show the sentences of a `read` as a writer sees them, so that `write` can point here."""
        title = task_input["source"].get("title", "")
        pieces = []
        for sentence in task_input["sentences"]:
            kind = sentence.get("kind", "")
            words = escape_brackets(sentence["text"])
            if kind == "code":
                words = f"```\n{words}\n```"
            if "heading" in sentence:
                pieces.append(f"\n# {escape_brackets(sentence['heading'])}")
            opening = f"{escape_brackets(sentence['speaker'])}: " if "speaker" in sentence else ""
            if kind == "item":
                opening += "- "
            elif kind and kind != "code":
                opening += f"({kind}) "
            starts_line = opening or kind or "heading" in sentence
            pieces.append("\n" if starts_line else " ")
            pieces.append(f"{opening}[{sentence['n']}] {words}")
            self.sent_hashes.append(derive_id(title, str(sentence["n"]), words.rstrip()))
        others = {key: value for key, value in task_input.items() if key != "sentences"}
        return others | {"text": "".join(pieces).strip()}

    def _without_known_text(self, task_input: Json) -> Json:
        shortened = dict(task_input)
        if "sources" in task_input:
            shortened["sources"] = [self._shorten_source(source) for source in task_input["sources"]]
        if "pages" in task_input:
            shortened["pages"] = [self._shorten_page(page) for page in task_input["pages"]]
        if "more" in task_input:
            shortened["more"] = self._without_known_text(task_input["more"])
        return shortened

    def _shorten_page(self, page: Json) -> Json:
        if not page["markdown"]:
            return page
        digest = derive_id(page["markdown"])
        earlier = self._task_ids_by_hash.get(digest)
        if earlier:
            self.has_pointers = True
            others = {key: value for key, value in page.items() if key != "markdown"}
            return others | {"markdown_in_task": earlier}
        self.sent_hashes.append(digest)
        return page

    def _shorten_source(self, source: Json) -> Json:
        """A sentence counts as known only if the agent saw these very words under this very number."""
        opening, *pieces = _SENTENCE_NUMBER.split(source["text"])
        ranges: list[_SentenceRange] = []
        ending = opening
        for number, piece in zip(pieces[::2], pieces[1::2], strict=True):
            words = _SENTENCE_TEXT.findall(piece)[0]
            by_key = derive_id(source["key"], number, words)
            by_title = derive_id(source["title"], number, words)
            earlier = self._task_ids_by_hash.get(by_title) or self._task_ids_by_hash.get(by_key)
            if not earlier:
                self.sent_hashes.append(by_key)
            # A note such as "(a language model's words)" stands before its sentence, and `read` lacks it.
            has_note = "(" in ending.rpartition("\n")[2]
            ending = piece[len(words) :]
            current = _SentenceRange(
                first=int(number),
                last=int(number),
                task_id=earlier,
                text=f"[{number}] {piece}",
                ending=ending,
            )
            if ranges and not has_note and current.continues(ranges[-1]):
                ranges[-1] = replace(current, first=ranges[-1].first, text=ranges[-1].text + current.text)
            else:
                ranges.append(current)
        text = opening + "".join(sentences.as_text() for sentences in ranges)
        self.has_pointers |= text != source["text"]
        return source | {"text": text}
