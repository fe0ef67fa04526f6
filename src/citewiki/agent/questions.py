"""Moving a user's waiting questions on, as far as the agent's replies reach."""

from dataclasses import dataclass, field

from citewiki.agent.work import agents_choice
from citewiki.compile.desk import PausedError
from citewiki.errors import CitewikiError
from citewiki.ingest.results import Ingested
from citewiki.query.asker import Asker
from citewiki.query.check import Verdict
from citewiki.query.results import Answer
from citewiki.query.waiting import WaitingQuestion, waiting_questions
from citewiki.records.progress import Report
from citewiki.records.tasks import ReplyShape, Task
from citewiki.store.config import Choice
from citewiki.store.vault import Vault


@dataclass
class Delivered:
    answers: list[Answer] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)


def advance_questions(
    vault: Vault, choice: Choice, report: Report, delivered: Delivered | None, outcome: Ingested
) -> list[Task[ReplyShape]]:
    """Return the tasks that the questions wait for.

    Without `delivered`, nobody would be told an answer. A question that has all its replies then stays.
    """
    tray = waiting_questions(vault)
    tasks: dict[str, Task[ReplyShape]] = {}
    for question in tray.all():
        asker = Asker(vault, agents_choice(choice, is_named=question.is_agents), report)
        try:
            if delivered is None:
                asker.rehearse(question)
                continue
            _deliver(asker, question, delivered, outcome)
        except PausedError as pause:
            tasks |= {task.id: task for task in pause.tasks}
            continue
        except CitewikiError as error:
            if delivered is None:
                continue
            outcome.warnings.append(f"“{question}” was dropped. {error}")
        tray.remove(question.name)
    return list(tasks.values())


def _deliver(asker: Asker, question: WaitingQuestion, delivered: Delivered, outcome: Ingested) -> None:
    if question.asking:
        delivered.answers.append(asker.answer_now(question.asking, save=question.save))
    elif question.cases:
        delivered.verdicts += asker.check_now(question.cases)
    else:
        asker.renew_now(question.renews, outcome)
