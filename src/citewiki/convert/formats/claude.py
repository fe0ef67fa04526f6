"""Claude's export: a document for each conversation."""

from dataclasses import replace
from typing import Any

from citewiki.convert.commonmark import markdown_blocks
from citewiki.convert.conversations import Turn, conversation, left_out, markdown_turn
from citewiki.convert.files import File, Format
from citewiki.core.records.documents import Document, Place
from citewiki.text.sentences import one_line


def read(file: File) -> list[Document]:
    return [_conversation(record, number) for number, record in enumerate(file.records, 1)]


def _conversation(record: dict[str, Any], number: int) -> Document:
    messages = record.get("chat_messages") or []
    others = sum(
        piece.get("type") != "text" for message in messages for piece in message.get("content") or ()
    )
    warnings = left_out(others, "tool calls, their results and reasoning")
    part = str(record.get("uuid") or number)
    return conversation(record.get("name"), map(_turn, messages), part=part, warnings=warnings)


def _turn(message: dict[str, Any]) -> Turn:
    texts = [piece.get("text") or "" for piece in message.get("content") or () if piece.get("type") == "text"]
    is_model = message.get("sender") == "assistant"
    text = "\n\n".join(texts) or message.get("text") or ""
    turn = markdown_turn("Claude" if is_model else "User", message.get("created_at"), text, is_model)
    attached = [
        replace(block, place=Place(file=one_line(attachment.get("file_name") or "attachment")))
        for attachment in message.get("attachments") or ()
        for block in markdown_blocks(attachment.get("extracted_content") or "")
    ]
    return replace(turn, blocks=[*turn.blocks, *attached])


FORMAT = Format((".json",), read, lambda file: file.has_records_with("chat_messages"))
