"""Having a judge read the passages that only the rules have passed."""

from dataclasses import replace

from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.access.audiences import Audience, audiences
from citewiki.pipeline.pages.prune import without_statements
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.transaction_report import LeftOut
from citewiki.pipeline.write.gate import Gate
from citewiki.pipeline.write.revision import Revision


def judge_unread(transaction: Transaction, runner: TaskRunner) -> None:
    """A passage that fails is withdrawn, and its quotes stand in its place."""
    for audience in audiences(transaction.view, runner) if runner.has_model("check") else ():
        revisions = _unread(audience)
        Gate(runner, audience.view, judges_old=True).check(revisions)
        for revision in revisions:
            if revision.failure:
                transaction.note_failure(revision.page.path, revision.failure)
            elif not revision.is_skipped:
                _record_verdicts(transaction, revision)


def _unread(audience: Audience) -> list[Revision]:
    revisions = []
    for page in audience.view.pages():
        unread = {item.id for item in page.statements if not item.is_judged and audience.wrote(item.saw)}
        if unread:
            others = frozenset(statement.id for statement in page.statements) - unread
            revision = Revision(page, page.title, page.statements, locked=others)
            revision.candidates = revision.old
            revisions.append(revision)
    return revisions


def _record_verdicts(transaction: Transaction, revision: Revision) -> None:
    page = transaction.files.with_user_edits(transaction.view.page(revision.page.id) or revision.page)
    passed = {candidate.statement.id: candidate.statement for candidate in revision.accepted}
    failed = {item.statement.id: item for item in revision.failed if item.statement.id not in revision.locked}
    transaction.report.left_out.extend(
        LeftOut(page.path, item.statement.text, item.problem or "") for item in failed.values()
    )
    page = replace(
        page, statements=tuple(passed.get(statement.id, statement) for statement in page.statements)
    )
    transaction.put_page(without_statements(page, failed, page.quotes, leaves_quotes=True))
