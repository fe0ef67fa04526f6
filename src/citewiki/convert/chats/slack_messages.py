"""What Slack shows for one message: its text, layout blocks, attachments, forwarded messages and files."""

import html
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import regex

from citewiki.convert.blocks import block, table
from citewiki.convert.chats.conversations import attachment_blocks
from citewiki.convert.inline.styled_text import gap_mark, struck
from citewiki.convert.omissions import Omissions
from citewiki.convert.prose import prose_blocks
from citewiki.core.records.documents import Block, Place

_REFERENCE = regex.compile(r"<(?P<sign>[@#!]?)(?P<target>[^<>|]+)(?:\|(?P<label>[^<>]*))?>")
_STYLED = regex.compile(r"(?<![\w*])([*_`])(?=\S)([^*_`\n]+)(?<=\S)\1(?![\w*])")
_STRUCK = regex.compile(r"(?<![\w~])~(?=[^\s~])([^~\n]+)(?<=\S)~(?![\w~])")
_MENTION_IDS = {"user": "<@{user_id}>", "channel": "<#{channel_id}>", "usergroup": "<@{usergroup_id}>"}

Json = dict[str, Any]


class MessageReader:
    """`names` has the names of users and channels by their ids."""

    def __init__(self, names: Mapping[str, str], omissions: Omissions) -> None:
        self._names = names
        self._omissions = omissions

    def blocks(self, message: Json) -> list[Block]:
        blocks = self._body(message)
        for attachment in message.get("attachments") or ():
            blocks += self._attachment(attachment)
        for file in message.get("files") or ():
            blocks += self._file(file)
        return blocks

    def _body(self, message: Json) -> list[Block]:
        """A person's `text` repeats the rich text in `blocks`. An app's is only for notifications."""
        layout = message.get("blocks") or []
        text = message.get("text") or ""
        if text and all(part.get("type") == "rich_text" for part in layout):
            return self._markup(text)
        return self._layout(layout) or self._markup(text)

    def _layout(self, layout: Iterable[Json]) -> list[Block]:
        blocks = []
        for part in layout:
            if part.get("type") == "table":
                blocks.append(self._table(part.get("rows") or []))
            elif part.get("type") == "image":
                blocks.append(block("paragraph", f"{gap_mark('image')} {part.get('alt_text') or ''}"))
                self._omissions.add("images")
            elif part.get("type") != "actions":
                blocks += self._markup(_markup_of(part))
        return blocks

    def _table(self, rows: list[list[Json | None]]) -> Block:
        cells = []
        for row in rows:
            cells.append([self._plain(_markup_of(cell or {})) for cell in row])
        return table(cells)

    def _attachment(self, attachment: Json) -> list[Block]:
        """An attachment is an app's card, a link's preview or a forwarded message."""
        title = attachment.get("title") or ""
        if title and attachment.get("title_link"):
            title = f"<{attachment['title_link']}|{title}>"
        lines = [attachment.get("pretext"), title, attachment.get("text")]
        for field in attachment.get("fields") or ():
            lines.append(": ".join(str(field[key]) for key in ("title", "value") if field.get(key)))
        blocks = self._markup("\n".join(filter(None, lines))) + self._layout(attachment.get("blocks") or ())
        for forwarded in () if blocks else attachment.get("message_blocks") or ():
            blocks += self._body(forwarded.get("message") or {})
        for file in attachment.get("files") or ():
            blocks += self._file(file)
        blocks = blocks or self._markup(attachment.get("fallback") or "")
        if speaker := self._other_speaker(attachment):
            place = Place(speaker=speaker)
            return [draft if draft.place.file else replace(draft, place=place) for draft in blocks]
        return blocks + self._markup(attachment.get("footer") or "")

    def _other_speaker(self, attachment: Json) -> str:
        """Return whose words an attachment holds, if they are not those of the message's sender."""
        if attachment.get("is_share") or attachment.get("is_msg_unfurl"):
            author = self._names.get(attachment.get("author_id") or "") or attachment.get("author_name")
            return f"{author} (forwarded)" if author else "forwarded"
        if attachment.get("from_url") or attachment.get("original_url"):
            return f"{attachment.get('service_name') or 'linked page'} (preview)"
        return str(attachment.get("author_name") or "")

    def _file(self, file: Json) -> list[Block]:
        """An export holds the text of a shared mail and the start of a snippet, and links to all else."""
        name = file.get("name") or file.get("title") or ""
        text = file.get("plain_text") or file.get("preview_plain_text") or file.get("preview") or ""
        if not file.get("plain_text") and (
            not text or file.get("preview_is_truncated") or file.get("lines_more")
        ):
            self._omissions.add("contents of attached files")
        if not name:
            return []
        (label,) = attachment_blocks(name)
        place = Place(file=" ".join(name.split()))
        contents = prose_blocks(str(text).splitlines(), headings=False)
        return [label, *(replace(draft, place=place) for draft in contents)]

    def _markup(self, text: str) -> list[Block]:
        """Read Slack's own markup, which it calls mrkdwn."""
        blocks = []
        for position, piece in enumerate(text.split("```")):
            if position % 2:
                blocks.append(block("code", html.unescape(_REFERENCE.sub(self._shown, piece))))
                continue
            paragraphs = prose_blocks(self._plain(piece).replace("\n", "\n\n").split("\n"), headings=False)
            if paragraphs:
                addresses = [match["target"] for match in _REFERENCE.finditer(piece) if not match["sign"]]
                paragraphs[0] = replace(paragraphs[0], links=tuple(map(html.unescape, addresses)))
            blocks += paragraphs
        return blocks

    def _plain(self, text: str) -> str:
        text = _STYLED.sub(r"\2", _REFERENCE.sub(self._shown, text))
        return html.unescape(_STRUCK.sub(lambda match: struck(match[1]), text))

    def _shown(self, reference: regex.Match[str]) -> str:
        """Return the words of a link, a mention or a date."""
        target = reference["target"]
        sign = "" if target.startswith("date^") else reference["sign"].replace("!", "@")
        name = self._names.get(target) if reference["sign"] == "@" else None
        return sign + (name or reference["label"] or self._names.get(target) or target).lstrip("@")


def _markup_of(element: Json) -> str:
    """Write a layout block, or an element in one, as Slack's markup."""
    kind = element.get("type") or ""
    text = element.get("text")
    if kind in _MENTION_IDS:
        return _MENTION_IDS[kind].format_map(element)
    if kind == "link":
        return f"<{element.get('url')}|{html.escape(text or '', quote=False)}>"
    if kind == "emoji":
        return f":{element.get('name')}:"
    if kind == "broadcast":
        return f"@{element.get('range')}"
    if isinstance(text, str):
        text = text if kind == "mrkdwn" else html.escape(text, quote=False)
        style = element.get("style")
        return struck(text) if isinstance(style, dict) and style.get("strike") else text
    children = [*filter(None, [text]), *(element.get("fields") or ()), *(element.get("elements") or ())]
    pieces = [_markup_of(child) for child in children]
    if kind == "rich_text_list":
        is_ordered = element.get("style") == "ordered"
        numbered = enumerate(pieces, 1 + (element.get("offset") or 0))
        return "\n".join(f"{number}. {item}" if is_ordered else f"• {item}" for number, item in numbered)
    if kind == "rich_text_preformatted":
        return f"```{''.join(pieces)}```"
    return ("" if kind.startswith("rich_text_") else "\n").join(pieces) or str(element.get("fallback") or "")
