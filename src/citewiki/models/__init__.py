"""Models that answer tasks: a provider over HTTP, or a program of the user's."""

from citewiki.models.answering import Failure
from citewiki.models.batch import answer_all
from citewiki.models.calls import Model, ModelUnavailableError
from citewiki.models.prices import price
from citewiki.models.shapes import MalformedReplyError, describe_task, parse_reply, reply_schema
from citewiki.models.specs import BadModelError, open_model

__all__ = [
    "BadModelError",
    "Failure",
    "MalformedReplyError",
    "Model",
    "ModelUnavailableError",
    "answer_all",
    "describe_task",
    "open_model",
    "parse_reply",
    "price",
    "reply_schema",
]
