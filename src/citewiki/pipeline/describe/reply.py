"""The reply to `describe`. `prompt.md` explains it to the model."""

from citewiki.core.records.tasks import ResponseSchema


class DescribeReply(ResponseSchema):
    """Input: {"image": its path in the vault, "media_type", "source", "caption", "language", "shows"}."""

    description: str = ""
