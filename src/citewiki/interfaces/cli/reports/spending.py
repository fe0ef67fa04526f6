"""Model calls, tokens and dollars."""

from typing import TYPE_CHECKING

from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.core.records.tasks import Usage
    from citewiki.operations.query.status import Status
    from citewiki.pipeline.outcome import Outcome


def describe_usage(usage: "Usage") -> str:
    calls = counted(usage.calls, "call")
    return f"{calls}, {usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out"


def describe_dollars(dollars: float, unpriced_calls: int) -> str:
    """Format an amount, and say so if it leaves out calls whose price is unknown."""
    decimals = 2 if dollars >= 0.1 else 4
    amount = f"${dollars:.{decimals}f}"
    if unpriced_calls:
        return f"{amount} (partial: {counted(unpriced_calls, 'call')} of unknown cost)"
    return amount


def describe_spending(result: "Outcome | Status") -> str:
    """Describe the calls and tokens, and their cost if it is known."""
    usage = describe_usage(result.usage)
    if result.dollars is None:
        return usage
    return f"{usage}, {describe_dollars(result.dollars, result.unpriced_calls)}"
