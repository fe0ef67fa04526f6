"""Having a judge read the passages that only the rules have passed."""

from dataclasses import replace

from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.access.audiences import Audience, audiences
from citewiki.pipeline.check.gate import Gate
from citewiki.pipeline.pages.prune import withdraw_statements
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.transaction_report import LeftOut
from citewiki.pipeline.write.revisions.revision import Revision


def judge_unread(transaction: Transaction, runner: TaskRunner) -> None:
    """Judge them on all pages. A passage that fails is withdrawn, and its quotes stand in its place."""
    if not runner.has_model("check"):
        return
    for audience in audiences(transaction.view, runner):
        revisions = _revisions_with_unread(audience)
        Gate(runner, audience.view, judges_old=True).check(revisions)
        for revision in revisions:
            if revision.failure:
                transaction.note_failure(revision.page.path, revision.failure)
            elif not revision.is_skipped:
                _store_verdicts(transaction, revision)


def _revisions_with_unread(audience: Audience) -> list[Revision]:
    """Return a revision of each page that has unread passages, with all its other passages locked."""
    revisions = []
    for page in audience.view.pages():
        unread_ids = set()
        for statement in page.statements:
            if not statement.is_judged and audience.wrote(statement.saw):
                unread_ids.add(statement.id)
        if unread_ids:
            other_ids = frozenset(statement.id for statement in page.statements) - unread_ids
            revision = Revision(page, page.title, shown=page.statements, locked=other_ids)
            revision.candidates = revision.old
            revisions.append(revision)
    return revisions


def _store_verdicts(transaction: Transaction, revision: Revision) -> None:
    page = transaction.files.with_user_edits(transaction.view.page(revision.page.id) or revision.page)
    failed_ids = set()
    for candidate in revision.failed:
        statement = candidate.statement
        if statement.id not in revision.locked:
            failed_ids.add(statement.id)
            transaction.report.left_out.append(LeftOut(page.path, statement.text, candidate.problem or ""))
    passed = {candidate.statement.id: candidate.statement for candidate in revision.accepted}
    statements = tuple(passed.get(statement.id, statement) for statement in page.statements)
    page = replace(page, statements=statements)
    transaction.put_page(withdraw_statements(page, failed_ids, page.quotes, leaves_quotes=True))
