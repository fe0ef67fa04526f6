"""`ingest --dry-run`: the real pipeline with stand-in replies, which are counted and never stored."""

import json
import math

import regex

from citewiki.core.records.tasks import Json, ResponseSchema, Task, Usage
from citewiki.grounding.markdown.marks import read_references
from citewiki.llm.backends import builtin
from citewiki.llm.budget import prompt_tokens
from citewiki.pipeline.task_runner import Asked, TaskResult, TaskRunner, UnansweredError
from citewiki.store.history.spending import Spending
from citewiki.text.escaping import escape

_SUBJECTS_PER_PART = 6
_FILED = 3
"""One sentence in so many, as the prompt asks."""
_PASSAGES_PER_CLAIM, _MOST_PASSAGES = 0.75, 30
_NUMBERED = regex.compile(r"\[([0-9]+)\] (.*?)(?= \[[0-9]+\] |$)", regex.MULTILINE)


class DryRunTaskRunner(TaskRunner):
    def ask(self, task: Task[Asked]) -> TaskResult[Asked]:
        try:
            return super().ask(task)
        except UnansweredError:
            reply, model = _stand_in(task), self.replier(task.kind)
            usage = Usage(1, prompt_tokens(task), len(json.dumps(reply, ensure_ascii=False)) // 4)
            self.spent = self.spent.plus(Spending(model, usage, self.budget.cost(model, usage)))
            return TaskResult(task.shape.model_validate(reply), model, task.id)


def _stand_in(task: Task[ResponseSchema]) -> Json:
    if task.kind == "read":
        return _reading(task)
    if task.kind == "describe":
        return {"description": "This sentence stands in for one that describes an image. " * 4}
    if task.kind == "write" and "problems" not in task.input:
        return {"markdown": _pages(task.input)}
    return {"unsupported": [], "cleared": [item["id"] for item in task.input.get("statements", ())]}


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
