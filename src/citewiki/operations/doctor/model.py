"""One tiny task for each model that the user chose. It holds no word of the vault, and is not stored."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from citewiki.core.errors import CitewikiError
from citewiki.core.records.tasks import Task
from citewiki.llm.backends import builtin
from citewiki.llm.backends.retirement import retirement_notice
from citewiki.llm.backends.specs import open_model
from citewiki.llm.budget import Budget
from citewiki.llm.cost_meter import CostMeter
from citewiki.llm.outbound import Outbound
from citewiki.llm.parallel import Supervision, answer_all
from citewiki.llm.retry import Failure, OverCap
from citewiki.llm.routing import AGENT
from citewiki.llm.run_report import RunReport
from citewiki.operations.doctor.checks import Found
from citewiki.pipeline.check.reply import CheckReply
from citewiki.pipeline.check.task import instructions
from citewiki.store.config import ModelConfig
from citewiki.store.history import spending
from citewiki.store.vault import Vault

_SENTENCE = "The door is red."
_INPUT = {
    "sources": [{"key": "door", "title": "The door", "text": f"[1] {_SENTENCE}"}],
    "statements": [{"id": "s1", "text": _SENTENCE, "cites": "door:1"}],
}


def replier(vault: Vault | None, choice: ModelConfig, spec: str) -> Found:
    """A retired model is still tried, since another server may go on serving it."""
    try:
        state, message = _try_model(vault, choice, spec)
    except CitewikiError as error:
        state, message = "problem", str(error)
    notice = retirement_notice(spec)
    if notice is None or notice in message:
        return state, message
    return "problem" if state == "problem" else "note", f"{message.rstrip('.')}. {notice}"


def _try_model(vault: Vault | None, choice: ModelConfig, spec: str) -> Found:
    if spec == builtin.NAME:
        return "ok", "builtin: pages quote their sources, and no text leaves the machine"
    if spec == AGENT:
        _require_allowed(vault, AGENT)
        return "ok", "agent: your coding agent replies, through `citewiki tasks`"
    model = open_model(spec, base_url=choice.base_url_for(spec), timeout=choice.timeout)
    _require_allowed(vault, model.destination)
    task = Task("check", instructions(), _INPUT, CheckReply, ())
    meter = CostMeter(Budget(), model.name, partial(_record_call, vault), RunReport().add_notice)
    (outcome,) = answer_all(model, [task], parallel=1, supervision=Supervision(meter))
    assert not isinstance(outcome, OverCap)
    if isinstance(outcome, Failure):
        return "problem", outcome.message
    if CheckReply.model_validate(outcome.content).unsupported:
        return (
            "note",
            f"{model.name} answers, but rejected a statement that is its quote. Try a stronger one.",
        )
    tokens = outcome.usage.prompt_tokens + outcome.usage.completion_tokens
    return "ok", f"{model.name} answered a task, for {tokens:,} tokens"


def _record_call(vault: Vault | None, call: spending.Spending) -> None:
    if vault:
        # Another check reports a vault that cannot be written.
        with suppress(OSError):
            spending.keep_receipt(vault, replace(call, work="doctor", month=spending.this_month()))


def _require_allowed(vault: Vault | None, destination: str) -> None:
    if vault:
        Outbound(vault).check(destination)
