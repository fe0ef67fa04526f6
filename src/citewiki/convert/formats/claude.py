"""Claude's export: a document for each conversation."""

from dataclasses import replace
from typing import Any

from citewiki.convert.chats.conversations import (
    TOOL_USE,
    Turn,
    attachment_blocks,
    conversation,
    markdown_turn,
)
from citewiki.convert.files import File, Format
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Block, Document

Message = dict[str, Any]


def read(file: File) -> list[Document]:
    return [_conversation(record, number) for number, record in enumerate(file.records, 1)]


def _conversation(record: dict[str, Any], number: int) -> Document:
    omissions = Omissions()
    turns = [_turn(message, omissions) for message in record.get("chat_messages") or ()]
    return conversation(
        record.get("name"),
        turns,
        known_as=("claude", record.get("uuid")),
        part=str(record.get("uuid") or number),
        warnings=omissions.warnings(),
    )


def _turn(message: Message, omissions: Omissions) -> Turn:
    texts = []
    for piece in message.get("content") or ():
        if piece.get("type") in ("text", "voice_note"):
            texts.append(piece.get("text") or "")
        elif artifact := _artifact(piece):
            texts.append(artifact)
        else:
            omissions.add(TOOL_USE)
    text = "\n\n".join(texts) or message.get("text") or ""
    is_model = message.get("sender") == "assistant"
    turn = markdown_turn("Claude" if is_model else "User", message.get("created_at"), text, is_model)
    return replace(turn, blocks=[*turn.blocks, *_attachments(message, omissions)])


def _artifact(piece: dict[str, Any]) -> str:
    """Return the Markdown of a document that was shown beside the chat. Code counts as a tool's use."""
    details = piece.get("input") if piece.get("name") == "artifacts" else None
    if not isinstance(details, dict) or details.get("type") not in ("text/markdown", "text/plain"):
        return ""
    return str(details.get("content") or "")


def _attachments(message: Message, omissions: Omissions) -> list[Block]:
    """`attachments` come with their text. `files` are listed by name alone, and may repeat them."""
    blocks = []
    names = set()
    for attachment in message.get("attachments") or ():
        name = attachment.get("file_name") or ""
        names.add(name)
        blocks += attachment_blocks(name, attachment.get("extracted_content") or "")
    for listed_file in message.get("files") or ():
        name = listed_file.get("file_name") or ""
        if name not in names:
            blocks += attachment_blocks(name)
            omissions.add("contents of attached files")
    return blocks


FORMAT = Format((".json",), read, lambda file: file.has_records_with("chat_messages"))
