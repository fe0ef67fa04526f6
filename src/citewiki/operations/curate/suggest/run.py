"""`schema suggest`: improvements to `AGENTS.md`, as a diff. The file is the user's, and is not touched."""

import difflib
from dataclasses import dataclass

import regex

from citewiki.llm.routing import AGENT
from citewiki.operations.curate.suggest.reply import SchemaEdit
from citewiki.operations.curate.suggest.task import suggest_task
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.locking import reading
from citewiki.store.schema import SchemaError, load_schema
from citewiki.store.schema.parse import parse_schema
from citewiki.text.decoding import decode_text
from citewiki.text.sentences import one_line, visible


@dataclass(frozen=True)
class Suggestion:
    diff: str
    reasons: list[str]
    warnings: list[str]


def suggest(context: RunContext) -> Suggestion:
    if AGENT in (context.models.model, *context.models.by_kind.values()):
        # The command answers at once, and so cannot wait for an agent.
        context = context.without_models()
    runner = context.new_runner()
    schema = load_schema(context.vault.root)
    file = context.vault.layout.schema
    before = after = decode_text(context.vault.read(file) or b"").replace("\r\n", "\n")
    with reading(context.vault) as view:
        task = suggest_task(view, schema, before)
    reasons, warnings = [], []
    for edit in runner.until_answered(lambda: runner.ask(task), work="schema").content.edits:
        try:
            parse_schema(file, edited := _edited(after, edit))
        except SchemaError as error:
            warnings.append(f"An edit of {edit.section} was left out: {error.cause}")
        else:
            after = edited
            reasons.append(f"{edit.section}: {one_line(edit.why)}")
    lines = difflib.unified_diff(before.splitlines(True), after.splitlines(True), f"a/{file}", f"b/{file}")
    diff = "".join(own if own.endswith("\n") else f"{own}\n\\ No newline at end of file\n" for own in lines)
    return Suggestion(diff, reasons, warnings)


def _edited(text: str, edit: SchemaEdit) -> str:
    """A new heading goes at the end of the file, or of its section. An edit cannot open one of its own."""
    start, end = 0, len(text)
    for level, title in ((2, edit.section), (3, one_line(edit.subsection))):
        if not title:
            break
        heading = regex.compile(rf"(?im)^#{{{level}}} +{regex.escape(title)} *$").search(text, start, end)
        if heading is None:
            added = f"\n\n{'#' * level} {title}\n\n"
            head = text[:end].rstrip("\n")
            text, start = head + added + text[end:], len(head + added)
            end = start
        else:
            following = regex.compile(rf"(?m)^#{{2,{level}}} ").search(text, heading.end(), end)
            start, end = heading.end(), following.start() if following else end
    body = regex.sub(r"(?m)^#{1,2} .*\n?", "", visible(edit.text)).strip()
    kept = text[: end if edit.append else start].rstrip("\n")
    return f"{kept}\n\n{body}\n\n{text[end:]}".rstrip("\n") + "\n"
