"""The schema of the reply to a `review` task."""

from citewiki.core.records.tasks import ResponseSchema

REVIEW = "review"
"""The kind of the task. A `PageReview` decision stores its reply, with a hash of the page's quotes."""


class ReviewReply(ResponseSchema):
    """Input: {"purpose", "page", "sources": {key: {"title", …}}, "claims": [{"source", "quote"}]}."""

    divisible = "claims"

    gaps: list[str] = []
    questions: list[str] = []
    sources: list[str] = []
