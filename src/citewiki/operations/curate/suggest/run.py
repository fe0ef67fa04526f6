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
    """A unified diff for the schema, with a reason for each edit in it."""

    diff: str
    reasons: list[str]
    warnings: list[str]


def suggest(context: RunContext) -> Suggestion:
    if AGENT in (context.models.model, *context.models.by_kind.values()):
        # The command answers at once, and so cannot wait for an agent.
        context = context.without_models()
    runner = context.new_runner()
    schema = load_schema(context.vault.root)
    path = context.vault.layout.schema
    old_text = decode_text(context.vault.read(path) or b"").replace("\r\n", "\n")
    with reading(context.vault) as view:
        task = suggest_task(view, schema, old_text)
    reply = runner.until_answered(lambda: runner.ask(task), work="schema").content

    new_text = old_text
    reasons = []
    warnings = []
    for edit in reply.edits:
        edited_text = _apply_edit(new_text, edit)
        try:
            parse_schema(path, edited_text)
        except SchemaError as error:
            warnings.append(f"An edit of {edit.section} was left out: {error.cause}")
        else:
            new_text = edited_text
            reasons.append(f"{edit.section}: {one_line(edit.why)}")
    return Suggestion(_unified_diff(path, old_text, new_text), reasons, warnings)


def _unified_diff(path: str, old_text: str, new_text: str) -> str:
    old_lines = old_text.splitlines(keepends=True)
    new_lines = new_text.splitlines(keepends=True)
    diff = ""
    for line in difflib.unified_diff(old_lines, new_lines, f"a/{path}", f"b/{path}"):
        diff += line
        if not line.endswith("\n"):
            diff += "\n\\ No newline at end of file\n"
    return diff


def _apply_edit(text: str, edit: SchemaEdit) -> str:
    """Replace or extend the text under the edit's heading.

    A missing heading is added at the end of the file, or of its section. Headings in the edit's own text
    cannot open another section.
    """
    start = 0
    end = len(text)
    for level, title in ((2, edit.section), (3, one_line(edit.subsection))):
        if not title:
            break
        heading = regex.compile(rf"(?im)^#{{{level}}} +{regex.escape(title)} *$").search(text, start, end)
        if heading is None:
            up_to_body = text[:end].rstrip("\n") + f"\n\n{'#' * level} {title}\n\n"
            text = up_to_body + text[end:]
            start = len(up_to_body)
            end = start
        else:
            start = heading.end()
            next_heading = regex.compile(rf"(?m)^#{{2,{level}}} ").search(text, start, end)
            if next_heading:
                end = next_heading.start()
    body = regex.sub(r"(?m)^#{1,2} .*\n?", "", visible(edit.text)).strip()
    text_before = text[: end if edit.append else start].rstrip("\n")
    return f"{text_before}\n\n{body}\n\n{text[end:]}".rstrip("\n") + "\n"
