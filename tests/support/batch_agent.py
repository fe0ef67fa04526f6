"""An agent that follows the pointers in compact batches, and so needs nothing but those batches."""

import re

from support import scripted

POINTER = re.compile(r"\[(\d+)(?:-(\d+))?: see task (\S+)\]")


class RememberingAgent:
    """It keeps the instructions, schemas and inputs of earlier tasks, to which later tasks point."""

    def __init__(self, **overrides):
        self.overrides = overrides
        self.instructions = {}
        self.schemas = {}
        self.inputs = {}

    def replies(self, batch):
        self.instructions |= batch["instructions"]
        self.schemas |= batch["reply_schemas"]
        replies = {}
        for task in batch["tasks"]:
            assert self.schemas[task["kind"]]
            assert all(key in self.instructions for key in task["instructions"])
            self.inputs[task["id"]] = self._restore_input(task["kind"], task["input"])
            replies[task["id"]] = scripted.reply(task | {"input": self.inputs[task["id"]]}, **self.overrides)
        return replies

    def _restore_input(self, kind, compact_input):
        """Return the task's input as it would be outside a batch."""
        task_input = dict(compact_input)
        earlier_input = {}
        if "same_as_task" in task_input:
            earlier_input = self.inputs[task_input.pop("same_as_task")]
        if kind == "read" and "text" in task_input:
            task_input["sentences"] = []
            for number, code, text in scripted.SENTENCE.findall(task_input["text"]):
                task_input["sentences"].append({"n": int(number), "text": code or text})
        if kind == "write" and "sources" in task_input:
            task_input["sources"] = [self._restore_source(source) for source in task_input["sources"]]
        if kind == "write" and "pages" in task_input:
            task_input["pages"] = [self._restore_page(page) for page in task_input["pages"]]
        return earlier_input | task_input

    def _restore_page(self, page):
        if "markdown_in_task" not in page:
            return page
        earlier_pages = self.inputs[page["markdown_in_task"]]["pages"]
        earlier_page = next(other for other in earlier_pages if other["title"] == page["title"])
        return page | {"markdown": earlier_page["markdown"]}

    def _restore_source(self, source):
        key = source["key"]

        def expand(pointer):
            first, last, task_id = pointer.groups()
            earlier_input = self.inputs[task_id]
            if "sentences" in earlier_input:
                texts = {f"{key}:{entry['n']}": entry["text"] for entry in earlier_input["sentences"]}
            else:
                texts = scripted.sentences(earlier_input)
            sentences = []
            for number in range(int(first), int(last or first) + 1):
                text = texts[f"{key}:{number}"]
                sentences.append(f"[{number}] {text}")
            return " ".join(sentences)

        return source | {"text": POINTER.sub(expand, source["text"])}
