"""The JSON API. Each route answers as the command of its name does with --json."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Body, Depends, File, Form, Query, UploadFile

from citewiki.interfaces.web.request_context import CurrentRequest, api_router
from citewiki.interfaces.web.uploads import Order, arrivals
from citewiki.operations.query.context import Context
from citewiki.operations.query.results import Format
from citewiki.text.sentences import visible
from citewiki.wiki import (
    Answer,
    ClaimInfo,
    ConflictInfo,
    Filters,
    Finding,
    Ingested,
    PageInfo,
    SearchHit,
    Status,
    Verdict,
)

api = api_router()
Text = Annotated[str, Body(embed=True)]
OptionalText = Annotated[str | None, Body(embed=True)]


@dataclass(frozen=True)
class Pages:
    pages: list[PageInfo]


@dataclass(frozen=True)
class Shown:
    markdown: str


@dataclass(frozen=True)
class Claims:
    claims: list[ClaimInfo]


@dataclass(frozen=True)
class Hits:
    hits: list[SearchHit]
    warnings: list[str]


@dataclass(frozen=True)
class Conflicts:
    conflicts: list[ConflictInfo]


@dataclass(frozen=True)
class Findings:
    findings: list[Finding]


def _filters(
    type: str = "",
    tag: str = "",
    source: Annotated[list[str] | None, Query()] = None,
    since: str = "",
    until: str = "",
) -> Filters:
    return Filters(type=type, tag=tag, sources=source or (), since=since, until=until)


Filtering = Annotated[Filters, Depends(_filters)]


@api.get("/status")
def status(visit: CurrentRequest) -> Status:
    """What the wiki holds, what waits, and what was spent."""
    return visit.wiki.status()


@api.get("/pages")
def pages(visit: CurrentRequest, type: str | None = None) -> Pages:
    """Every page, or those of one type."""
    return Pages(visit.wiki.pages(type))


@api.get("/show")
def show(visit: CurrentRequest, page: str) -> Shown:
    """The Markdown of a page, named by title, alias or path."""
    return Shown(visit.wiki.show(page))


@api.get("/claims")
def claims(visit: CurrentRequest, page: str | None = None, source: str | None = None) -> Claims:
    """The quotes that are filed under a page, or from a source."""
    return Claims(visit.wiki.claims(page=page, source=source))


@api.get("/search")
def search(
    visit: CurrentRequest,
    q: str,
    filters: Filtering,
    limit: Annotated[int, Query(ge=1, le=1000)] = 10,
    by: Literal["source"] | None = None,
) -> Hits:
    """The sentences and statements that match, best first."""
    return Hits(visit.wiki.search(q, limit=limit, by=by, filters=filters), visit.wiki.search_warnings)


@api.get("/context")
def context(
    visit: CurrentRequest, q: str, filters: Filtering, tokens: Annotated[int, Query(ge=1)] = 2_000
) -> Context:
    """The best cited material for another program's prompt."""
    return visit.wiki.context(q, tokens=tokens, filters=filters)


@api.post("/query")
def query(
    visit: CurrentRequest,
    question: Text,
    filters: Filtering,
    save: Annotated[bool, Body()] = False,
    format: Annotated[Format, Body()] = "text",
) -> Answer:
    """A cited answer. Saving it needs the role contributor."""
    return visit.wiki.query(visible(question), save=save, format=format, filters=filters)


@api.post("/check")
def check(visit: CurrentRequest, statement: Text, evidence: OptionalText = None) -> Verdict:
    """Whether the evidence, or else the wiki's sources, support a statement."""
    return visit.wiki.check(statement, evidence)


@api.post("/ingest")
def ingest(
    visit: CurrentRequest,
    files: Annotated[list[UploadFile] | None, File()] = None,
    address: Annotated[list[str] | None, Form()] = None,
    note: Annotated[str | None, Form()] = None,
    focus: Annotated[str | None, Form()] = None,
    access: Annotated[str | None, Form()] = None,
    password: Annotated[str, Form()] = "",
    mask: Annotated[bool, Form()] = False,
    local_only: Annotated[bool, Form()] = False,
    dry_run: Annotated[bool, Form()] = False,
    max_cost: Annotated[float | None, Form(ge=0)] = None,
) -> Ingested:
    """Add uploaded files and web addresses. It answers when they have landed."""
    order = Order(arrivals(files or (), address or ()), note, focus, access, password, mask, local_only)
    return order.ingest(visit.wiki, dry_run=dry_run, max_cost=max_cost)


@api.get("/conflicts")
def conflicts(visit: CurrentRequest) -> Conflicts:
    """Where sources disagree."""
    return Conflicts(visit.wiki.conflicts())


@api.post("/conflicts/{conflict}/settle")
def settle(visit: CurrentRequest, conflict: str, keep: OptionalText = None, note: Text = "") -> ConflictInfo:
    """Decide a conflict. `keep` names the source that is right."""
    return visit.wiki.settle(conflict, keep=keep, note=note)


@api.post("/conflicts/{conflict}/dismiss")
def dismiss(visit: CurrentRequest, conflict: str, note: Text = "") -> ConflictInfo:
    """Say that the quotes do not conflict."""
    return visit.wiki.dismiss(conflict, note=note)


@api.post("/lint")
def lint(visit: CurrentRequest) -> Findings:
    """The wiki's flaws. The run is entered in the log."""
    return Findings(visit.wiki.lint())
