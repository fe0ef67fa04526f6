"""The sources and jobs that wait for an agent, and moving them on as far as the replies reach."""

from dataclasses import dataclass, field, replace

from citewiki.core.records.progress import unreported
from citewiki.core.records.proposals import REVIEW
from citewiki.core.records.tasks import ResponseSchema, Task
from citewiki.core.roles import may, may_see
from citewiki.llm.budget import Budget
from citewiki.llm.errors import PausedError
from citewiki.llm.routing import AGENT
from citewiki.llm.runner import TaskRunner
from citewiki.operations.ingest.classify.run import classify
from citewiki.operations.ingest.commit_batch import commit_batch
from citewiki.operations.ingest.results import Ingested
from citewiki.operations.query.asker import Asker
from citewiki.operations.query.pending_questions import waiting_questions
from citewiki.operations.refresh import jobs
from citewiki.pipeline.changes import PageChanges
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.documents import IncomingDocument
from citewiki.pipeline.locking import reading
from citewiki.pipeline.outcome import Problem
from citewiki.pipeline.pending_documents import pending_documents
from citewiki.pipeline.transaction import open_transaction
from citewiki.store.config import ModelConfig
from citewiki.store.history import audit
from citewiki.store.vault import Vault
from citewiki.store.view import FullView, View


@dataclass(frozen=True)
class Step:
    landed: Ingested | None = None
    tasks: list[Task[ResponseSchema]] = field(default_factory=list)
    """What the rest waits for."""
    groups: dict[str, str] = field(default_factory=dict)
    """By source: the group to which it will be closed once it has landed."""


def pending_work(vault: Vault) -> list[str]:
    """A job may name any page, so only an admin is told which."""
    is_admin = may(vault.actor, "admin")
    with reading(vault) as view:
        origins = sorted(own.origin for own in pending_documents(vault).all() if _is_open(vault, view, own))
    queued = [str(job) if is_admin else job.kind for job in jobs.waiting(vault).all()]
    return [*origins, *queued, *map(str, waiting_questions(vault).all())]


def grounds(vault: Vault) -> frozenset[str]:
    """A mark for each thing that tasks are planned from."""
    return frozenset(
        [*pending_documents(vault).digests(), *jobs.waiting(vault).digests(), *audit.heads(vault)]
    )


def advance(context: RunContext) -> Step:
    vault = context.vault
    arrivals = sorted(pending_documents(vault).all(), key=lambda arrival: arrival.origin)
    queued = jobs.waiting(vault).all()
    if not (arrivals or queued):
        return Step()
    with reading(vault) as view:
        closed = {own.origin for own in arrivals if not _is_open(vault, view, own)}
        # All who share the work must plan the same tasks, also from what is closed to some of them.
        reaches_past_user = bool(closed or (queued and view.is_restricted))
    is_named = any(own.is_agents for own in arrivals) or any(own.is_agents for own in queued)
    context = context.with_models(agents_choice(context.models, is_named=is_named))
    if reaches_past_user:
        context = context.with_vault(Vault(vault.root))
    runner = context.new_runner()
    result, tasks = Ingested(), []
    users_problems: list[Problem] = []
    try:
        commit_batch(context, runner, arrivals, result)
        for job in queued:
            known = len(result.problems)
            _carry_out(context, runner, job, result)
            if job.actor and vault.actor and job.actor.name == vault.actor.name:
                users_problems += result.problems[known:]
    except PausedError as pause:
        tasks = list(pause.tasks)
    result.close(runner)
    result.usage += runner.report.agent_usage
    has_changed = bool(result.pages.created or result.pages.updated)
    has_news = not tasks or has_changed or any((result.count("failed"), result.proposals, result.problems))
    if reaches_past_user:
        result = replace(_as_seen(vault, result, closed), problems=users_problems)
    return Step(result if has_news else None, tasks, _groups(context, arrivals))


def _carry_out(context: RunContext, runner: TaskRunner, job: jobs.Job, result: Ingested) -> None:
    if job.kind == jobs.ADOPTED:
        from citewiki.operations.adopt.audit import gather_verdicts

        gather_verdicts(context, runner)
        result.warnings.append("Your pages are judged. `citewiki adopt --report --model agent` lists them.")
    else:
        jobs.carry_out(context, runner, job, result)
    if job.kind == "refresh":
        asker = Asker(replace(context, vault=replace(context.vault, actor=job.actor), progress=unreported))
        asker.renew(result, Budget())
        if result.pending == AGENT:  # The tasks of these answers follow at once.
            result.pending = REVIEW if result.proposals else None


def agents_choice(saved: ModelConfig, *, is_named: bool) -> ModelConfig:
    """Pending work is the agent's, except for the kinds of task that the config gives to another."""
    is_shared = AGENT in (saved.model, *saved.by_kind.values()) and not is_named
    return saved if is_shared else ModelConfig(AGENT, names_agent=is_named)


def _is_open(vault: Vault, view: View, arrival: IncomingDocument) -> bool:
    known = FullView(view.index).source_at(arrival.origin)
    return may_see(vault.actor, arrival.access or "") and not (known and view.hides(known.id))


def _groups(context: RunContext, arrivals: list[IncomingDocument]) -> dict[str, str]:
    if not any(arrival.access for arrival in arrivals):
        return {}
    with open_transaction(context) as transaction:
        return {
            own.source.id: own.source.access
            for own in classify(context.vault, transaction.view, arrivals)
            if own.source.access
        }


def _as_seen(vault: Vault, result: Ingested, closed: set[str]) -> Ingested:
    """One commit holds everybody's work, and its notes may quote any source."""
    with reading(vault) as view:
        created, updated = (
            [path for path in paths if (page := view.page_at(path)) and page.path == path]
            for paths in (result.pages.created, result.pages.updated)
        )
    sources = [own for own in result.sources if own.origin not in closed]
    return Ingested(PageChanges(created, updated), pending=result.pending, model=AGENT, sources=sources)
