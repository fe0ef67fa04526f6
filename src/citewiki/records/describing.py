"""The reply to `describe`."""

from citewiki.records.tasks import ReplyShape


class DescribeReply(ReplyShape):
    """Input: {"image": its path in the vault, "media_type", "source", "caption", "language"}."""

    divisible = ""

    description: str = ""
