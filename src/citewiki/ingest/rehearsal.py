"""`ingest --dry-run`: the real pipeline with stand-in replies, which are counted and never stored."""

import json

from citewiki import builtin
from citewiki.compile.budget import prompt_tokens
from citewiki.compile.desk import Answer, Asked, Desk, UnansweredError
from citewiki.records.tasks import Json, ReplyShape, Task, Usage
from citewiki.store.spending import Spending

_SUBJECTS_PER_PART = 6
_FILED = 3
"""One sentence in so many, as the prompt asks."""
_STATEMENTS_PER_CLAIM = 0.75


class Rehearsal(Desk):
    def ask(self, task: Task[Asked]) -> Answer[Asked]:
        try:
            return super().ask(task)
        except UnansweredError:
            reply, model = _stand_in(task), self.replier(task.kind)
            usage = Usage(1, prompt_tokens(task), len(json.dumps(reply, ensure_ascii=False)) // 4)
            self.spent = self.spent.plus(Spending(model, usage, self.budget.cost(model, usage)))
            return Answer(task.shape.model_validate(reply), model, task.id)


def _stand_in(task: Task[ReplyShape]) -> Json:
    if task.kind == "read":
        return _reading(task)
    if task.kind == "describe":
        return {"description": "This sentence stands in for one that describes an image. " * 4}
    if task.kind == "write" and "rejected" not in task.input:
        claims = task.input["claims"]
        used = claims[: round(len(claims) * _STATEMENTS_PER_CLAIM)]
        return {"statements": [{"text": claim["quote"], "claims": [claim["id"]]} for claim in used]}
    if task.kind == "check":
        return {"verdicts": [{"id": own["id"], "supported": True} for own in task.input["statements"]]}
    return {"statements": []}


def _reading(task: Task[ReplyShape]) -> Json:
    subjects = builtin.reply(task).get("subjects", [])[:_SUBJECTS_PER_PART]
    names = [subject["name"] for subject in subjects] or [task.input["source"]["title"]]
    claims = []
    for sentence in task.input["sentences"][::_FILED]:
        named = (name for name in reversed(names) if name.casefold() in sentence["text"].casefold())
        claims.append({"sentences": [sentence["n"]], "about": [next(named, names[0])]})
    return {"subjects": subjects, "claims": claims}
