"""Models that answer tasks: a provider over HTTP, or a program of the user's."""

from citewiki.models.answering import Backoff, Failure, Outcome, OverCap
from citewiki.models.batch import Supervision, answer_all, answer_on
from citewiki.models.calls import CallUsage, Correction, Model, ModelUnavailableError
from citewiki.models.metering import OverCapError, Reservation, most_prompt_tokens
from citewiki.models.prices import price
from citewiki.models.remote import Order
from citewiki.models.shapes import MalformedReplyError, describe_task, parse_reply, reply_schema
from citewiki.models.specs import BadModelError, open_model

__all__ = [
    "Backoff",
    "BadModelError",
    "CallUsage",
    "Correction",
    "Failure",
    "MalformedReplyError",
    "Model",
    "ModelUnavailableError",
    "Order",
    "Outcome",
    "OverCap",
    "OverCapError",
    "Reservation",
    "Supervision",
    "answer_all",
    "answer_on",
    "describe_task",
    "most_prompt_tokens",
    "open_model",
    "parse_reply",
    "price",
    "reply_schema",
]
