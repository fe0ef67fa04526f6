"""The JSON Lines logs of Claude Code and Codex, and any log of {"role", "content"} lines."""

import json
from typing import Any

import regex

from citewiki.convert.conversations import Turn, conversation, left_out, markdown_turn
from citewiki.convert.files import File, Format
from citewiki.core.records.documents import Document

_INSERTED = regex.compile(
    r"\s*(<(environment_context|user_instructions|system-reminder|command-\w+|local-command-\w+|ide_\w+)>"
    r"|# AGENTS\.md instructions)"
)
_TEXT_TYPES = ("text", "input_text", "output_text")


def read(file: File) -> list[Document]:
    records, broken = _records(file)
    turns: list[Turn] = []
    others = 0
    for record in records:
        message = _message(record)
        content = message.get("content") or []
        pieces = [{"type": "text", "text": content}] if isinstance(content, str) else content
        texts = [p["text"] for p in pieces if p.get("type") in _TEXT_TYPES and not _INSERTED.match(p["text"])]
        others += len(pieces) - len(texts) + ("call_id" in message)
        if message.get("role") in ("user", "assistant") and not record.get("isMeta"):
            # A side chain's "user" is the agent that started it, and a summary is a model's too.
            is_model = (
                message["role"] == "assistant" or record.get("isSidechain") or record.get("isCompactSummary")
            )
            speaker = "Assistant" if is_model else "User"
            turns.append(markdown_turn(speaker, record.get("timestamp"), "\n\n".join(texts), bool(is_model)))
    title = next((record.get("summary") for record in records if record.get("type") == "summary"), None)
    warnings = left_out(others, "tool calls, their results and reasoning") + left_out(broken, "broken lines")
    return [conversation(title, turns, warnings=warnings)]


def _records(file: File) -> tuple[list[dict[str, Any]], int]:
    """A log that is still being written ends in half a line."""
    records, broken = [], 0
    for line in filter(str.strip, file.text.split("\n")):
        try:
            records.append(json.loads(line))
        except ValueError:
            broken += 1
    return [record for record in records if isinstance(record, dict)], broken


def _message(record: dict[str, Any]) -> dict[str, Any]:
    inner = record.get("message") or record.get("payload")
    return inner if isinstance(inner, dict) else record


def _recognises(file: File) -> bool:
    return any("role" in _message(record) for record in _records(file)[0])


FORMAT = Format((".jsonl",), read, _recognises)
