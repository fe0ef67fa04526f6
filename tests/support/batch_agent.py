"""An agent that follows the pointers in compact batches, and so needs nothing but those batches."""

import re

from support import scripted

POINTER = re.compile(r"\[(\d+)(?:-(\d+))?: see task (\S+)\]")


class RememberingAgent:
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
            self.inputs[task["id"]] = self.restored(task["kind"], task["input"])
            replies[task["id"]] = scripted.reply(task | {"input": self.inputs[task["id"]]}, **self.overrides)
        return replies

    def restored(self, kind, given):
        given = dict(given)
        earlier = self.inputs[given.pop("same_as_task")] if "same_as_task" in given else {}
        if kind == "read" and "text" in given:
            numbered = scripted.SENTENCE.findall(given["text"])
            given["sentences"] = [{"n": int(number), "text": code or text} for number, code, text in numbered]
        if kind == "write" and "sources" in given:
            given["sources"] = [self.source(source) for source in given["sources"]]
        if kind == "write" and "pages" in given:
            given["pages"] = [self.page(page) for page in given["pages"]]
        return earlier | given

    def page(self, page):
        if "markdown_in_task" not in page:
            return page
        earlier = self.inputs[page["markdown_in_task"]]["pages"]
        return page | {"markdown": next(old["markdown"] for old in earlier if old["title"] == page["title"])}

    def source(self, source):
        def sentences(pointer):
            earlier = self.inputs[pointer[3]]
            if "sentences" in earlier:
                known = {f"{source['key']}:{entry['n']}": entry["text"] for entry in earlier["sentences"]}
            else:
                known = scripted.sentences(earlier)
            numbers = range(int(pointer[1]), int(pointer[2] or pointer[1]) + 1)
            return " ".join(f"[{number}] {known[source['key'] + f':{number}']}" for number in numbers)

        return source | {"text": POINTER.sub(sentences, source["text"])}
