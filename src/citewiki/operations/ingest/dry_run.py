"""`ingest --dry-run`: the real pipeline with stand-in replies, which are counted and never stored."""

import json
import math

import regex

from citewiki.core.records.tasks import Json, ResponseSchema, Task, Usage
from citewiki.grounding.markdown.marks import read_references
from citewiki.llm.backends import builtin
from citewiki.llm.backends.base import Backend
from citewiki.llm.budget import Budget, prompt_tokens
from citewiki.llm.routing import ModelRouting
from citewiki.llm.run_report import RunReport
from citewiki.store.history.spending import Spending
from citewiki.text.escaping import escape

_SUBJECTS_PER_PART = 6
_FILED = 3
"""One sentence in so many, as the prompt asks."""
_PASSAGES_PER_CLAIM, _MOST_PASSAGES = 0.75, 30
_NUMBERED = regex.compile(r"\[([0-9]+)\] (.*?)(?= \[[0-9]+\] |$)", regex.MULTILINE)


class DryRunBackend(Backend):
    """It makes up each reply that the cache lacks, and counts what the call would have cost."""

    def __init__(self, routing: ModelRouting, budget: Budget, report: RunReport) -> None:
        self._routing = routing
        self._budget = budget
        self._report = report

    def on_cache_miss(self, task: Task[ResponseSchema], reply_id: str) -> Json:
        reply = _stand_in(task)
        model = self._routing.model_name(task.kind)
        usage = Usage(1, prompt_tokens(task), len(json.dumps(reply, ensure_ascii=False)) // 4)
        self._report.add_spending(Spending(model, usage, self._budget.cost(model, usage)))
        return reply


def _stand_in(task: Task[ResponseSchema]) -> Json:
    if task.kind == "read":
        return _reading(task)
    if task.kind == "describe":
        return {"description": "This sentence stands in for one that describes an image. " * 4}
    if task.kind == "write" and "problems" not in task.input:
        return {"markdown": _pages(task.input)}
    if task.kind == "check":
        return {"unsupported": [], "cleared": [statement["id"] for statement in task.input["statements"]]}
    return builtin.empty_reply(task)


def _pages(task_input: Json) -> str:
    """Each page keeps its text, and gains a passage for most of its new sentences."""
    sentences = {
        (source["key"], int(number)): text
        for source in task_input["sources"]
        for number, text in _NUMBERED.findall(source["text"])
    }
    lines = []
    for page in task_input["pages"]:
        references = read_references(page.get("new", ""))[0]
        lines.append(page["markdown"] or f"# {escape(page['title'])}")
        for reference in references[: min(math.ceil(len(references) * _PASSAGES_PER_CLAIM), _MOST_PASSAGES)]:
            text = sentences.get((reference.key, reference.first), "")
            lines.append(f"{escape(text)} [~{reference}]")
    return "\n\n".join(lines)


def _reading(task: Task[ResponseSchema]) -> Json:
    subjects = builtin.reply(task).get("subjects", [])[:_SUBJECTS_PER_PART]
    names = [subject["name"] for subject in subjects] or [task.input["source"]["title"]]
    claims = []
    for sentence in task.input["sentences"][::_FILED]:
        named = (name for name in reversed(names) if name.casefold() in sentence["text"].casefold())
        claims.append({"sentences": [sentence["n"]], "about": [next(named, names[0])]})
    return {"subjects": subjects, "claims": claims}
