"""A task's input for an agent that remembers: text that it has becomes a pointer to an earlier task."""

from collections.abc import Mapping
from dataclasses import dataclass

import regex

from citewiki.core.records.ids import derive_id
from citewiki.core.records.tasks import Json
from citewiki.grounding.markdown.numbering import shield_brackets
from citewiki.operations.agent.pagination import compact_json
from citewiki.operations.agent.task_queue import OpenTask

EXPLANATION = (
    "Text that you were sent before is not repeated. `[3-9: see task ID]` stands for this source's sentences "
    "with these same numbers in that task, `markdown_in_task` for the page as that task had it, and "
    "`same_as_task` for that task's whole input, to which the other keys add."
)
_SENTENCE_NUMBER = regex.compile(r"\[([0-9]+)\] ")
_WORDS = regex.compile(r"```\n(?s:.*)\n```|.*?(?= *$)", regex.MULTILINE)
"""A sentence without the headings, gaps and bullets that lead up to the next one."""


@dataclass
class _Run:
    """Adjacent sentences that one earlier task held, or one sentence that is new."""

    first: int
    last: int
    task_id: str | None
    text: str
    ending: str

    def shortest(self) -> str:
        numbers = f"{self.first}-{self.last}" if self.last > self.first else str(self.first)
        pointer = f"[{numbers}: see task {self.task_id}]{self.ending}"
        return pointer if self.task_id and len(pointer) < len(self.text) else self.text


class Shortener:
    """Shortens one task. `sent` collects the hashes of what the agent gets with it."""

    def __init__(self, tasks_by_text: Mapping[str, str]) -> None:
        self._tasks_by_text = tasks_by_text
        self.sent: list[str] = []
        self.has_pointers = False

    def input_of(self, task: OpenTask) -> Json:
        """A `check` is always whole, since its judge should know nothing but the task."""
        if task.kind == "check":
            return task.input
        remaining = self._addition(task)
        if task.kind == "read" and "sentences" in remaining:
            return self._as_numbered_text(remaining)
        return self._without_known_text(remaining) if task.kind == "write" else remaining

    def _addition(self, task: OpenTask) -> Json:
        """A task that comes again has the earlier input, perhaps with keys appended."""
        entries = list(task.input.items())
        self.sent.append(derive_id(task.kind, compact_json(entries)))
        for count in range(len(entries), 0, -1):
            if earlier := self._tasks_by_text.get(derive_id(task.kind, compact_json(entries[:count]))):
                self.has_pointers = True
                return {"same_as_task": earlier} | dict(entries[count:])
        return task.input

    def _as_numbered_text(self, task_input: Json) -> Json:
        """Show the sentences of a `read` as a writer sees them, so that `write` can point here."""
        title = task_input["source"].get("title", "")
        pieces = []
        for sentence in task_input["sentences"]:
            kind, words = sentence.get("kind", ""), shield_brackets(sentence["text"])
            if kind == "code":
                words = f"```\n{words}\n```"
            if "heading" in sentence:
                pieces.append(f"\n# {shield_brackets(sentence['heading'])}")
            opening = f"{shield_brackets(sentence['speaker'])}: " if "speaker" in sentence else ""
            opening += {"": "", "code": "", "item": "- "}.get(kind, f"({kind}) ")
            pieces.append("\n" if opening or kind or "heading" in sentence else " ")
            pieces.append(f"{opening}[{sentence['n']}] {words}")
            self.sent.append(derive_id(title, str(sentence["n"]), words.rstrip()))
        others = {key: value for key, value in task_input.items() if key != "sentences"}
        return others | {"text": "".join(pieces).strip()}

    def _without_known_text(self, task_input: Json) -> Json:
        shortened = dict(task_input)
        if "sources" in task_input:
            shortened["sources"] = [self._source(source) for source in task_input["sources"]]
        if "pages" in task_input:
            shortened["pages"] = [self._page(page) for page in task_input["pages"]]
        if "more" in task_input:
            shortened["more"] = self._without_known_text(task_input["more"])
        return shortened

    def _page(self, page: Json) -> Json:
        if not page["markdown"]:
            return page
        digest = derive_id(page["markdown"])
        if earlier := self._tasks_by_text.get(digest):
            self.has_pointers = True
            others = {key: value for key, value in page.items() if key != "markdown"}
            return others | {"markdown_in_task": earlier}
        self.sent.append(digest)
        return page

    def _source(self, source: Json) -> Json:
        """A sentence counts as known only if the agent saw these very words under this very number."""
        opening, *pieces = _SENTENCE_NUMBER.split(source["text"])
        runs: list[_Run] = []
        ending = opening
        for number, piece in zip(pieces[::2], pieces[1::2], strict=True):
            words = _WORDS.findall(piece)[0]
            by_key = derive_id(source["key"], number, words)
            by_title = derive_id(source["title"], number, words)
            earlier = self._tasks_by_text.get(by_title) or self._tasks_by_text.get(by_key)
            if not earlier:
                self.sent.append(by_key)
            # A note such as "(a language model's words)" stands before its sentence, and `read` lacks it.
            has_note = "(" in ending.rpartition("\n")[2]
            ending = piece[len(words) :]
            run = _Run(int(number), int(number), earlier, f"[{number}] {piece}", ending)
            last = runs[-1] if runs else None
            if earlier and last and (last.task_id, last.last + 1) == (earlier, run.first) and not has_note:
                runs[-1] = _Run(last.first, run.last, earlier, last.text + run.text, ending)
            else:
                runs.append(run)
        text = opening + "".join(run.shortest() for run in runs)
        self.has_pointers |= text != source["text"]
        return source | {"text": text}
