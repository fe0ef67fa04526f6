"""The reply to `link`. `prompt.md` explains it to the model."""

from pydantic import BaseModel

from citewiki.core.records.tasks import ResponseSchema


class SameSubject(BaseModel):
    name: str
    subject: str


class LinkReply(ResponseSchema):
    """Input: {"subjects", "names": [{"name", "quote", "candidates": [{"subject", "quote"}]}]}."""

    divisible = "names"

    same: list[SameSubject] = []
