"""The reply to `review`."""

from citewiki.core.records.tasks import ResponseSchema

REVIEW = "review"
"""The task, and the decision that remembers it: about a page's id and its quotes' hash, with the reply."""


class ReviewReply(ResponseSchema):
    """Input: {"purpose", "page", "sources": {key: {"title", …}}, "claims": [{"source", "quote"}]}."""

    divisible = "claims"

    gaps: list[str] = []
    questions: list[str] = []
    sources: list[str] = []
