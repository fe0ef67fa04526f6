"""The JSON Lines logs of Claude Code and Codex, and any log of {"role", "content"} lines."""

import json
from dataclasses import replace
from typing import Any

import regex

from citewiki.convert.chats.conversations import (
    TOOL_USE,
    Turn,
    attachment_blocks,
    conversation,
    markdown_turn,
)
from citewiki.convert.files import File, Format
from citewiki.convert.inline.styled_text import gap_mark
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Block, Document

_INSERTED = regex.compile(
    r"\s*(<(environment_context|user_instructions|system-reminder|command-\w+|local-command-\w+|ide_\w+)>"
    r"|# AGENTS\.md instructions)"
)
"""The program adds these to the user's turns."""
_TEXT_TYPES = ("text", "input_text", "output_text")
_IMAGE_TYPES = ("image", "input_image", "image_url")
_FILE_TYPES = ("document", "input_file", "file")

Record = dict[str, Any]


def read(file: File) -> list[Document]:
    omissions = Omissions()
    records = _records(file, omissions)
    turns = []
    for record in records:
        message = _message(record)
        if message.get("role") in ("user", "assistant") and not record.get("isMeta"):
            turns.append(_turn(record, omissions))
        elif message.get("content") or "call_id" in message:
            omissions.add(TOOL_USE)
    title = next((record.get("summary") for record in records if record.get("type") == "summary"), None)
    return [conversation(title, turns, known_as=_log_id(records), warnings=omissions.warnings())]


def _turn(record: Record, omissions: Omissions) -> Turn:
    message = _message(record)
    content = message.get("content") or []
    texts = []
    attachments: list[Block] = []
    for piece in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if piece.get("type") in _TEXT_TYPES and not _INSERTED.match(piece["text"]):
            texts.append(piece["text"])
        elif piece.get("type") in _IMAGE_TYPES:
            texts.append(gap_mark("image"))
            omissions.add("images")
        elif piece.get("type") in _FILE_TYPES:
            attachments += _attachment(piece, omissions)
        else:
            omissions.add(TOOL_USE)
    # A side chain's "user" is the agent that started it, and a summary is a model's too.
    is_model = bool(
        message["role"] == "assistant" or record.get("isSidechain") or record.get("isCompactSummary")
    )
    speaker = "Assistant" if is_model else message.get("name") or "User"
    turn = markdown_turn(speaker, record.get("timestamp"), "\n\n".join(texts), is_model)
    return replace(turn, blocks=[*turn.blocks, *attachments])


def _attachment(piece: Record, omissions: Omissions) -> list[Block]:
    name = piece.get("title") or (piece.get("file") or piece).get("filename") or ""
    source = piece.get("source") or {}
    if source.get("type") == "text":
        return attachment_blocks(name, source.get("data") or "")
    omissions.add("contents of attached files")
    return attachment_blocks(name)


def _log_id(records: list[Record]) -> tuple[object, ...]:
    """The logs of an agent and of those that it starts share an id, so the time of the start counts too."""
    for record in records:
        is_codex_header = record.get("type") == "session_meta"
        log_id = _message(record).get("id") if is_codex_header else record.get("sessionId")
        if log_id and record.get("timestamp"):
            return ("agent log", log_id, record.get("agentId") or "main", record["timestamp"])
    return ()


def _records(file: File, omissions: Omissions) -> list[Record]:
    """A log that is still being written ends in half a line."""
    records = []
    for line in filter(str.strip, file.text.split("\n")):
        try:
            records.append(json.loads(line))
        except ValueError:
            omissions.add("broken lines")
    return [record for record in records if isinstance(record, dict)]


def _message(record: Record) -> Record:
    inner = record.get("message") or record.get("payload")
    return inner if isinstance(inner, dict) else record


def _recognises(file: File) -> bool:
    return any("role" in _message(record) for record in _records(file, Omissions()))


FORMAT = Format((".jsonl",), read, _recognises)
