"""ChatGPT's export: a document for each conversation, along the branch that was last shown."""

from typing import Any

import regex

from citewiki.convert.conversations import Turn, conversation, left_out, markdown_turn
from citewiki.convert.files import File, Format
from citewiki.core.records.documents import Document

_CITATION = regex.compile(r"\ue200[^\ue201]{0,500}\ue201|【\d+(:\d+)?†[^】]{0,200}】")


def read(file: File) -> list[Document]:
    return [_conversation(record, number) for number, record in enumerate(file.records, 1)]


def _conversation(record: dict[str, Any], number: int) -> Document:
    nodes = dict(record.get("mapping") or {})
    messages = []
    current = record.get("current_node") or next(reversed(nodes), None)
    while node := nodes.pop(current, None):
        messages.append(node.get("message"))
        current = node.get("parent")
    turns = [_turn(message) for message in reversed(messages) if message and not _is_hidden(message)]
    warnings = left_out(turns.count(None), "tool calls, their results and reasoning")
    warnings += left_out(
        sum(bool(node.get("message")) for node in nodes.values()), "messages on other branches"
    )
    part = str(record.get("conversation_id") or record.get("id") or record.get("create_time") or number)
    return conversation(record.get("title"), filter(None, turns), part=part, warnings=warnings)


def _is_hidden(message: dict[str, Any]) -> bool:
    hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    return bool(hidden or message["author"]["role"] == "system")


def _turn(message: dict[str, Any]) -> Turn | None:
    role, parts = message["author"]["role"], (message.get("content") or {}).get("parts")
    if role == "tool" or parts is None or message.get("recipient") not in (None, "all"):
        return None
    text = "\n\n".join(part if isinstance(part, str) else (part or {}).get("text", "") for part in parts)
    speaker = "User" if role == "user" else "ChatGPT"
    return markdown_turn(speaker, message.get("create_time"), _CITATION.sub("", text), role != "user")


FORMAT = Format((".json",), read, lambda file: file.has_records_with("mapping", "title"))
