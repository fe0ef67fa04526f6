"""`write`: statements from claims."""

from dataclasses import replace

from citewiki import gate
from citewiki.compile.change import Change, LeftOut
from citewiki.compile.retract import with_sections
from citewiki.records.ids import derive_id
from citewiki.records.pages import LEAD, SOURCE, Section, Statement
from citewiki.records.replies import WriteReply
from citewiki.records.tasks import Task
from citewiki.schema.instructions import instructions


def write_pages(change: Change, pages: list[str]) -> None:
    if change.desk.has_model("write"):
        change.desk.each(lambda page: _write(change, page), pages)


def _write(change: Change, page_id: str) -> None:
    page = change.view.page(page_id)
    assert page
    filings = change.view.filed_from(page.of) if page.type == SOURCE else change.view.filings(page.keys)
    new = {f.quote.id: f.quote for f in filings if f.quote.id not in page.offered}
    if not new:
        return
    saw = tuple(sorted({quote.source for quote in new.values()}))
    given = {"page": {"title": page.title}, "claims": [{"id": q.id, "quote": q.text} for q in new.values()]}
    answer = change.desk.ask(Task("write", instructions("write", change.schema), given, WriteReply, saw))
    statements = list(page.statements)
    for written in answer.content.statements:
        reason: str | None = "it cites a claim that was not offered"
        if written.claims and set(written.claims) <= set(new):
            evidence = [change.view.evidence(new[claim]) for claim in written.claims]
            reason = gate.objection(written.text, evidence, kind=written.kind, known=[page.title])
        if reason:
            change.left_out.append(LeftOut(page.path, written.text, reason))
        else:
            statements.append(
                Statement(
                    derive_id(written.text), written.text, tuple(written.claims), answer.by, saw, written.kind
                )
            )
    page = replace(page, quotes=(*page.quotes, *new.values()), offered=(*page.offered, *new))
    change.put_page(with_sections(page, (Section(LEAD, tuple(statements)),)))
