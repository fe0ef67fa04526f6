"""The reply to `write`. The files in `prompts/` explain the fields to the model."""

import regex
from pydantic import BaseModel

from citewiki.core.records.tasks import Json, ResponseSchema, Unmask
from citewiki.pipeline.write.input.split_task import smaller_inputs
from citewiki.text.escaping import escape
from citewiki.text.wikilinks import WIKILINK_PATTERN

_VERBATIM = regex.compile(
    r"(?ms)(^[ \t]*(?P<fence>`{3,}|~{3,})[^`\n]*$.*?^[ \t]*(?P=fence)|(?P<ticks>`+)[^\n]+?(?P=ticks)"
    rf"|{WIKILINK_PATTERN})"
)
"""Code and links, in which Markdown has no escapes."""


class More(BaseModel):
    search: list[str] = []
    read: list[str] = []


class NoticedConflict(BaseModel):
    question: str
    answers: list[str]
    holds: int | None = None
    grounds: str = ""


class PageTags(BaseModel):
    page: str
    tags: list[str]


class MarkdownReply(ResponseSchema):
    """A reply that holds cited Markdown."""

    markdown: str = ""

    @classmethod
    def with_real_words(cls, reply: Json, unmask: Unmask) -> Json:
        """A placeholder stands for text, so markup in the real words must not act when they are parsed."""
        markdown = reply["markdown"]
        pieces = []
        start = 0
        for verbatim in _VERBATIM.finditer(markdown):
            pieces.append(unmask(markdown[start : verbatim.start()], escape))
            pieces.append(unmask(verbatim[0], str))
            start = verbatim.end()
        pieces.append(unmask(markdown[start:], escape))
        return super().with_real_words(reply, unmask) | {"markdown": "".join(pieces)}


class WriteReply(MarkdownReply):
    divisible = "pages"
    conflicts: list[NoticedConflict] = []
    tags: list[PageTags] = []
    more: More | None = None

    @property
    def wants_more(self) -> bool:
        return bool(self.more and (self.more.search or self.more.read))

    @classmethod
    def halves(cls, task_input: Json) -> list[Json]:
        return smaller_inputs(task_input)

    @classmethod
    def merged(cls, first: Json, second: Json) -> Json:
        markdown = "\n\n".join(half.get("markdown", "") for half in (first, second))
        return super().merged(first, second) | {"markdown": markdown}
