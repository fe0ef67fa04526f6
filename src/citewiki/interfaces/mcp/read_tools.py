"""The tools that change nothing."""

from typing import Annotated, Literal

import regex
from pydantic import Field

from citewiki.interfaces.mcp import draft_tools
from citewiki.interfaces.mcp.pagination import Limit, Offset, Paged, items_from, text_from
from citewiki.interfaces.mcp.toolbox import BadArgumentsError, Call, Result, tool
from citewiki.operations.digest.results import Item
from citewiki.operations.memory.briefing import Briefing
from citewiki.operations.query.results import AnswerStatement, Citation, Disagreement
from citewiki.wiki import Answer, ConflictInfo, Filters, Finding, SearchHit

_PLACE = regex.compile(r"(?P<path>.+?)#\^(?P<block>\w+)(?: \(.*\))?")
_ANCHOR = regex.compile(r"(?<=\.md)#.*")
_DEEPEST = 1_000
_WORDS = Field(min_length=1, max_length=2_000)

Question = Annotated[str, _WORDS, Field(description="A question, in the sources' language if you know it.")]


class Hits(Paged):
    hits: list[SearchHit]
    warnings: list[str]


class Text(Paged):
    markdown: str


class Answered(Result):
    answered: bool | None = Field(description="Null with no language model: these are the best passages.")
    statements: list[AnswerStatement]
    disagreements: list[Disagreement]
    nearest: list[Citation] = Field(description="Where there is no answer: what comes closest.")
    see_also: list[str]
    page: str | None = Field(description="Where it was saved.")
    proposal: str | None = Field(description="Its id, if saving waits for a reviewer.")
    warnings: list[str]

    @classmethod
    def of(cls, answer: Answer) -> "Answered":
        return cls.model_validate(answer, from_attributes=True)


class Briefed(Result):
    briefing: Briefing


class Checked(Result):
    verdict: Literal["supported", "refuted", "unverified"]
    supported: bool
    reason: str
    judge: str
    citations: list[Citation]


class Conflicts(Paged):
    conflicts: list[ConflictInfo]
    total: int


class Changes(Paged):
    changes: list[Item]


class Findings(Paged):
    findings: list[Finding]
    total: int


@tool("Search the wiki")
def search(
    call: Call,
    query: Annotated[str, _WORDS, Field(description="Words or a question.")],
    limit: Limit = 10,
    offset: Annotated[Offset, Field(le=_DEEPEST)] = 0,
    source: Annotated[str, Field(description="Only in this source, by id, file name or title.")] = "",
) -> Hits:
    """Find the sentences of sources, notes and pages that match, best first. Give a hit's `location` to
    `open_quote` for its context."""
    filters = Filters(sources=[source] if source else ())
    hits = call.wiki.search(query, limit=offset + limit, filters=filters)
    next_offset = offset + limit if len(hits) == offset + limit <= _DEEPEST else None
    return Hits(hits=hits[offset:], next_offset=next_offset, warnings=call.wiki.search_warnings)


@tool("Read a page")
def read_page(
    call: Call,
    page: Annotated[str, _WORDS, Field(description="A title, an alias or a path.")],
    offset: Offset = 0,
    draft: Annotated[bool, Field(description="As cited Markdown, to edit and give to `write`.")] = False,
    access: draft_tools.Access = "",
) -> Text:
    """Read a page as Markdown. `index` lists all pages, `overview` sums the wiki up, and a path in `text/`
    gives a source in full."""
    whole = call.wiki.show(_ANCHOR.sub("", page), draft=draft, access=access)
    markdown, next_offset = text_from(whole, offset)
    return Text(markdown=markdown, next_offset=next_offset)


@tool("Open a quote in its context")
def open_quote(
    call: Call,
    location: Annotated[str, _WORDS, Field(description="As a hit or citation gives it: text/name.md#^id")],
    around: Annotated[int, Field(ge=0, le=20, description="Paragraphs before and after it.")] = 2,
    offset: Offset = 0,
) -> Text:
    """Read the paragraph of a source that holds a quote, with its heading and the paragraphs around it."""
    place = _PLACE.fullmatch(location.strip("[] ").partition("|")[0])
    if place is None:
        raise BadArgumentsError("location: give text/name.md#^id. A page is read with `read_page`.")
    path = place["path"].removesuffix(".md") + ".md"
    paragraphs = call.wiki.show(path).split("\n\n")
    marker = regex.compile(rf"(?m)(?<!\S)\^{place['block']}$")
    found = next((number for number, own in enumerate(paragraphs) if marker.search(own)), None)
    if found is None:
        raise BadArgumentsError(
            f"location: {path} has no block ^{place['block']}. Search for the quote again."
        )
    # The id of a table or of code stands alone below it.
    start = max(found - around - paragraphs[found].startswith("^"), 0)
    heading = [own for own in paragraphs[:start] if regex.fullmatch(r"#{2,6} .*", own)][-1:]
    markdown, next_offset = text_from(
        "\n\n".join([*heading, *paragraphs[start : found + around + 1]]), offset
    )
    return Text(markdown=markdown, next_offset=next_offset)


@tool("Ask the wiki")
def ask(call: Call, question: Question) -> Answered:
    """Answer a question from the sources, with a citation for each statement and any disagreement among
    them. Where the server has no model, `answered` is null and the statements are the best passages, for
    you to judge and to word the answer from."""
    return Answered.of(call.wiki.query(question))


@tool("Get a briefing")
def brief(call: Call, topic: Annotated[str, _WORDS, Field(description="A few words.")]) -> Briefed:
    """Recall a topic before you work on it: the agents' notes that are in force, the best quotes from other
    sources, and what is disputed."""
    return Briefed(briefing=call.wiki.brief(topic))


@tool("Check a statement")
def check(
    call: Call,
    statement: Annotated[str, _WORDS, Field(description="One sentence.")],
    evidence: Annotated[str, Field(max_length=20_000, description="Instead of the wiki's sources.")] = "",
) -> Checked:
    """Test whether the sources support a statement: its numbers, dates, names and sense."""
    return Checked.model_validate(call.wiki.check(statement, evidence or None), from_attributes=True)


@tool("List disagreements")
def conflicts(call: Call, limit: Limit = 20, offset: Offset = 0) -> Conflicts:
    """List where the sources disagree: each question, its state, and the quotes on each side."""
    found = call.wiki.conflicts()
    shown, next_offset = items_from(found, offset, limit)
    return Conflicts(conflicts=shown, total=len(found), next_offset=next_offset)


@tool("List what changed")
def changes(
    call: Call,
    since: Annotated[
        str, _WORDS, Field(description="A date such as 2026-03-31, a time, or a span such as 7d.")
    ],
    limit: Limit = 20,
    offset: Offset = 0,
) -> Changes:
    """List what the wiki has learned since a date, newest first: new sources and notes, changed conclusions
    and new disagreements."""
    found = call.wiki.changes(since, limit=offset + limit)
    return Changes(changes=found.changes[offset:], next_offset=offset + limit if found.more else None)


@tool("Check the wiki's health")
def lint(call: Call, limit: Limit = 30, offset: Offset = 0) -> Findings:
    """Find dead links, orphans, stale pages and other flaws, each with advice. It mends nothing."""
    found = call.wiki.lint()
    shown, next_offset = items_from(found, offset, limit)
    return Findings(findings=shown, total=len(found), next_offset=next_offset)


TOOLS = (search, read_page, draft_tools.text, open_quote, ask, brief, check, conflicts, changes, lint)
