"""`check`: the gate, for a statement of the user's."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewiki import gate, search
from citewiki.builtin.judge import Case, local_judge
from citewiki.compile.desk import Desk
from citewiki.compile.opening import reading
from citewiki.records.documents import Metadata
from citewiki.records.sources import Evidence, Quote


@dataclass(frozen=True)
class Verdict:
    supported: bool
    reason: str
    judge: str


def check(desk: Desk, cases: Sequence[tuple[str, str | None]], *, rules_only: bool) -> list[Verdict]:
    judge = None if rules_only else local_judge()
    verdicts = []
    for text, given in cases:
        if given is None:
            with reading(desk.vault) as view:
                evidence = [view.evidence(hit.quote) for hit in search.search(view, text, 3)]
        else:
            evidence = [Evidence(Quote("given", "", "", given), Metadata(""))]
        reason = gate.objection(text, evidence)
        if reason is None and judge:
            reason = judge.objections([Case(text, evidence, "fact")])[0]
        verdicts.append(Verdict(reason is None, reason or "", judge.name if judge else "rules"))
    return verdicts
