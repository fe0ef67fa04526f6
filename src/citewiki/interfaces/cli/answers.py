"""Hits and answers, for a person at a terminal."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.style import dim, next_step, plain, wrapped

if TYPE_CHECKING:
    from citewiki.operations.query.check import Verdict
    from citewiki.operations.query.find import SearchHit
    from citewiki.operations.query.results import Answer, AnswerStatement, Citation


_TAKE_TASKS = "citewiki tasks take, or citewiki tasks next for one task"
_VERDICT_COLOURS = {"supported": "green", "refuted": "red", "unverified": "yellow"}
_KINDS = {"adopted": "your page, not evidence"}


def hit_lines(hits: list["SearchHit"]) -> Iterator[str]:
    from citewiki.operations.query.results import VOICES

    for hit in hits:
        kind = VOICES.get(hit.voice) if hit.kind == "sentence" else _KINDS.get(hit.kind, hit.kind)
        place = ", ".join(dict.fromkeys(filter(None, (hit.title, hit.standing, hit.section, kind))))
        yield f"{plain(place, bold=True)}  {dim(hit.location)}"
        yield _indented(hit.text, "  ")
        yield dim(f"  {'; '.join(hit.why)}")
    if not hits:
        yield "Nothing matches."


def tell_answer(answer: "Answer") -> Iterator[str]:
    if answer.pending:
        yield "The question waits for you, the agent. The reply to its last task has the answer."
        yield next_step(_TAKE_TASKS)
    elif answer.statements:
        yield from _statements(answer.statements)
        if answer.answered is None:
            yield dim("\nThese are the best passages. No language model has judged whether they answer it.")
    elif answer.answered is None:
        yield "No passage in this wiki fits that well."
    else:
        yield "The sources in this wiki do not answer that."
    if answer.missing:
        yield wrapped(", ".join(answer.missing), "Missing: ")
    if answer.nearest:
        yield "\nNearest:"
        yield from (line for cited in answer.nearest for line in quoted(cited))
    for own in answer.disagreements:
        yield f"\n{click.style(f'Sources disagree ({own.state}):', fg='yellow')} {plain(own.question)}"
        yield from (line for side in own.sides for line in quoted(side, "holds" * own.is_holding(side)))
    if answer.see_also:
        yield dim(f"\nSee also: {', '.join(answer.see_also)}")


def tell_verdict(verdict: "Verdict") -> Iterator[str]:
    if verdict.pending:
        yield "The statement waits for you, the agent. The reply to its task has the verdict."
        yield next_step(_TAKE_TASKS)
        return
    word = click.style(f"{verdict.verdict.capitalize()}.", fg=_VERDICT_COLOURS[verdict.verdict])
    yield f"{word} {plain(verdict.reason[:1].upper() + verdict.reason[1:])}"
    for cited in verdict.citations:
        yield from quoted(cited)
    yield dim(f"Judge: {verdict.judge}")


def tell_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"{click.style('note', fg='yellow')} {plain(note)}", err=True)


def _statements(statements: list["AnswerStatement"]) -> Iterator[str]:
    """A model's words come first, with their quotes below them. A quote is its own evidence."""
    from citewiki.operations.query.formats import INFERENCE_KEY, Footnotes, worded

    notes, is_keyless = Footnotes(), any(own.kind == "quote" for own in statements)
    for own in statements:
        if own.kind == "quote":
            yield from quoted(own.citations[0])
        elif is_keyless:
            yield wrapped(own.text)
            yield from (
                dim(f"  {cited.marked()} {cited.credit}  {cited.location}") for cited in own.citations
            )
        else:
            cell = f"{own.group}, {own.column}: " if own.column else ""
            yield wrapped(f"{cell}{worded(own)} {notes.mark_of(own)}", rest="")
            if code := own.markdown.partition("\n\n")[2]:
                yield plain(code)
    for number, cited in enumerate(notes.cited, 1):
        yield "\n" * (number == 1) + _indented(cited.marked(), f"[{number}] ")
        yield dim(f"    {cited.credit}  {cited.location}")
    if notes.has_inference:
        yield dim(INFERENCE_KEY)


def quoted(cited: "Citation", mark: str = "") -> Iterator[str]:
    if cited.lead_in:
        yield click.style(wrapped(cited.lead_in), dim=True)
    yield plain(cited.quote) if "\n" in cited.quote else wrapped(cited.marked())
    yield dim(f"  {', '.join(filter(None, (cited.credit, mark)))}  {cited.location}")


def _indented(text: str, first: str) -> str:
    rest = " " * len(first)
    return first + plain(text).replace("\n", f"\n{rest}") if "\n" in text else wrapped(text, first, rest)
