"""ChatGPT's export: a document for each conversation, along the branch that was last shown."""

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
from citewiki.core.records.documents import Document

# A widget in a message is its kind and its fields, between characters of Unicode's private use area.
_WIDGET = regex.compile(r"\ue200(?P<kind>[^\ue200-\ue202]*)(?:\ue202(?P<field>[^\ue200-\ue202]*))*\ue201")
_INVISIBLE_MARK = regex.compile(r"[\ue200-\ue206]|【\d+(?::\d+)?†[^】]{0,200}】")
_SEARCH_RESULT = regex.compile(r"turn\d+\w+")

Message = dict[str, Any]


def read(file: File) -> list[Document]:
    return [_conversation(record, number) for number, record in enumerate(file.records, 1)]


def _conversation(record: dict[str, Any], number: int) -> Document:
    omissions = Omissions()
    turns = []
    for message in _shown_branch(record, omissions):
        if _is_hidden(message):
            continue
        if _is_tool_use(message):
            omissions.add(TOOL_USE)
        else:
            turns.append(_turn(message, omissions))
    conversation_id = record.get("conversation_id") or record.get("id") or record.get("create_time")
    return conversation(
        record.get("title"),
        turns,
        known_as=("chatgpt", conversation_id),
        part=str(conversation_id or number),
        warnings=omissions.warnings(),
    )


def _shown_branch(record: dict[str, Any], omissions: Omissions) -> list[Message]:
    """Return the messages from the root of the conversation's tree to the node that was last shown."""
    nodes = dict(record.get("mapping") or {})
    messages = []
    current = record.get("current_node") or next(reversed(nodes), None)
    while node := nodes.pop(current, None):
        if node.get("message"):
            messages.append(node["message"])
        current = node.get("parent")
    omissions.add("messages on other branches", sum(bool(node.get("message")) for node in nodes.values()))
    return messages[::-1]


def _is_hidden(message: Message) -> bool:
    is_marked_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    return bool(is_marked_hidden or message["author"]["role"] == "system")


def _is_tool_use(message: Message) -> bool:
    has_parts = (message.get("content") or {}).get("parts") is not None
    return (
        message["author"]["role"] == "tool" or not has_parts or message.get("recipient") not in (None, "all")
    )


def _turn(message: Message, omissions: Omissions) -> Turn:
    metadata = message.get("metadata") or {}
    texts = [_part_text(part, omissions) for part in message["content"]["parts"]]
    alternatives = {}
    for reference in metadata.get("content_references") or ():
        alternatives[reference.get("matched_text")] = reference.get("alt") or ""
    text = _WIDGET.sub(lambda widget: _widget_text(widget, alternatives, omissions), "\n\n".join(texts))
    is_model = message["author"]["role"] != "user"
    speaker = "ChatGPT" if is_model else "User"
    turn = markdown_turn(speaker, message.get("create_time"), _INVISIBLE_MARK.sub("", text), is_model)
    blocks = list(turn.blocks)
    for attachment in metadata.get("attachments") or ():
        blocks += attachment_blocks(attachment.get("name") or "")
        omissions.add("contents of attached files")
    return replace(turn, blocks=blocks)


def _part_text(part: object, omissions: Omissions) -> str:
    """A part is text, the transcript of speech, or a pointer to an image or a recording."""
    if not isinstance(part, dict):
        return str(part or "")
    if part.get("content_type") == "image_asset_pointer":
        omissions.add("images")
        return gap_mark("image")
    return str(part.get("text") or "")


def _widget_text(widget: regex.Match[str], alternatives: dict[str, str], omissions: Omissions) -> str:
    """Return what a widget shows in its sentence. `alternatives` has the export's own Markdown for some."""
    kind = widget["kind"]
    fields = widget.captures("field")
    if kind.endswith("cite"):
        return ""
    if kind.endswith("entity") and (name := _entity_name(fields)):
        return name
    if kind in ("url", "link", "link_title", "video") and fields and not _SEARCH_RESULT.fullmatch(fields[0]):
        has_address = fields[-1].startswith(("http://", "https://"))
        return f"[{fields[0]}](<{fields[-1]}>)" if has_address else fields[0]
    if alternative := alternatives.get(widget[0]):
        return alternative
    omissions.add("widgets, such as maps and galleries")
    return gap_mark("widget")


def _entity_name(fields: list[str]) -> str:
    """An entity's one field is a JSON list of its type, its name and further details."""
    try:
        return str(json.loads(fields[0])[1])
    except (ValueError, LookupError, TypeError):
        return ""


FORMAT = Format((".json",), read, lambda file: file.has_records_with("mapping", "title"))
