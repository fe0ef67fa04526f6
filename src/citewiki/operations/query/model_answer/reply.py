"""The reply to the `write` task of a question. `pipeline/write/prompts/answer.md` explains it."""

from typing import Literal

from pydantic import BaseModel

from citewiki.core.records.tasks import Json
from citewiki.grounding.markdown.marks import read_references
from citewiki.pipeline.shorten_task import SentenceId, sentences_around, sentences_in, with_sentences
from citewiki.pipeline.write.reply import MarkdownReply

MORE = "more"
"""Each further round adds a key to the task's input. They are "more", "more_2" and so on."""


class BadLookupError(Exception):
    """A lookup cannot be run. Only the model gets the message."""


class Lookup(BaseModel):
    """A request for facts about the collection. A filter that is empty lets everything through."""

    of: Literal["sources", "links", "changes"] = "sources"
    title: str = ""
    author: str = ""
    cites: str = ""
    cited_by: str = ""
    dates: Literal["written", "added"] = "written"
    since: str = ""
    until: str = ""
    offset: int = 0


class Requests(BaseModel):
    """What the model wants to see before it answers."""

    search: list[str] = []
    read: list[str] = []
    lookup: list[Lookup] = []


class AnswerReply(MarkdownReply):
    divisible = "wiki"
    missing: list[str] = []
    records: list[str] = []
    more: Requests | None = None

    @property
    def wants_more(self) -> bool:
        return bool(self.more and (self.more.search or self.more.read or self.more.lookup))

    @property
    def is_final(self) -> bool:
        """Whether it answers, or says what the sources lack."""
        return bool(self.markdown.strip() or self.missing or self.records)

    def validation_errors(self, task_input: Json) -> list[str]:
        is_last_round = any(part.get("last_round") for part in _parts(task_input).values())
        if is_last_round and self.wants_more and not self.is_final:
            return ['this is the last round: answer from what you have, or say in "missing" what you lack']
        return []

    @classmethod
    def halves(cls, task_input: Json) -> list[Json]:
        """An answer cannot be joined from two, so this gives one input with the better half of the text."""
        best_sentences = sentences_around(read_references(task_input["pages"][0].get("new", ""))[0])
        smaller = dict(task_input)
        for name, part in _parts(task_input).items():
            if name:
                smaller[name] = _halved(part, best_sentences)
            else:
                smaller |= _halved(part, best_sentences)
        return [smaller]


def _parts(task_input: Json) -> dict[str, Json]:
    """Return what each round has brought, by its key. The first round has the empty key."""
    return {"": task_input} | {name: part for name, part in task_input.items() if name.startswith(MORE)}


def _halved(part: Json, best_sentences: set[SentenceId]) -> Json:
    pages = part.get("wiki", [])
    sources = part.get("sources", [])
    sentences = sorted(sentences_in(sources), key=lambda sentence: sentence not in best_sentences)
    kept_sentences = set(sentences[: (len(sentences) + 1) // 2])
    return part | {"wiki": pages[: len(pages) // 2], "sources": with_sentences(sources, kept_sentences)}
