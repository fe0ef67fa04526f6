"""The cost cap, the prices, and how much of the cap is used. `cost_meter.py` keeps each call under it."""

import json
import math
from dataclasses import dataclass, field
from functools import cache

from citewiki.core.errors import CitewikiError
from citewiki.core.records.tasks import ResponseSchema, Task, Usage
from citewiki.llm.prices import price
from citewiki.llm.response_schema import compact_schema

_IMAGE_TOKENS = 1_600


class UnknownPriceError(CitewikiError):
    code = "unknown-price"

    def __init__(self, model: str) -> None:
        super().__init__(
            f"The price of {model} is not known, so a cost cap cannot be kept. "
            "Give dollars for a million tokens in and out, such as --price 3,15."
        )


class BadAmountError(CitewikiError):
    code = "usage"

    def __init__(self) -> None:
        super().__init__("A price and a cost cap are numbers of 0 or more, such as 3,15 and 2.5.")


@dataclass
class Budget:
    cap: float | None = None
    price: tuple[float, float] | None = None
    """Dollars for a million tokens in, and out. By default the provider's list price."""
    used: float = 0
    """Dollars. A call whose bill is not known counts with the most that it can have cost."""
    longest_reply: dict[str, int] = field(default_factory=dict)
    """By model, in tokens."""
    surcharge: dict[str, float] = field(default_factory=dict)
    """By model, the dollars by which a call has passed its worst case, as when a gateway adds a prompt."""

    def __post_init__(self) -> None:
        if math.isnan(self.cap or 0) or not all(0 <= own < math.inf for own in self.price or ()):
            raise BadAmountError

    def cost(self, model: str, usage: Usage) -> float | None:
        if self.price:
            return (usage.prompt_tokens * self.price[0] + usage.completion_tokens * self.price[1]) / 1e6
        return price(model, usage)


def prompt_tokens(task: Task[ResponseSchema]) -> int:
    """About four characters to a token in Latin script, and fewer in others."""
    text = f"{task.instructions}{task.input_text}{_schema_text(task.shape)}"
    return len(text.encode()) // 4 + _IMAGE_TOKENS * bool(task.image)


@cache
def _schema_text(shape: type[ResponseSchema]) -> str:
    return json.dumps(compact_schema(shape), separators=(",", ":"))
