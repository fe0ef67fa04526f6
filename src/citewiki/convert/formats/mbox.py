"""A mailbox: a document for each thread."""

from __future__ import annotations

from typing import TYPE_CHECKING

import regex

from citewiki.convert.files import File, Format
from citewiki.core.records.documents import Document
from citewiki.core.records.ids import sha256

if TYPE_CHECKING:
    from email.message import EmailMessage

# The standard library's reader needs a path, and starts a message at any line that opens with "From ".
_SEPARATOR = regex.compile(rb"(?m)^From [^\n]*\n(?=[\w-]+:)")


def read(file: File) -> list[Document]:
    from citewiki.convert.chats.mail import mail_bytes, parse_mails, thread_document

    pieces = (regex.sub(rb"(?m)^>(>*From )", rb"\1", piece) for piece in _SEPARATOR.split(mail_bytes(file)))
    threads = _threads(parse_mails(file, filter(bytes.strip, pieces)))
    return [thread_document(file, messages, part) for part, messages in threads.items()]


def _threads(messages: list[EmailMessage]) -> dict[str, list[EmailMessage]]:
    """Archives rewrite message ids, so a reply to an unknown one joins the thread that has its subject."""
    from citewiki.convert.chats.mail import subject_of

    threads: dict[str, list[EmailMessage]] = {}
    by_id: dict[str, str] = {}
    by_subject: dict[str, str] = {}
    for message in sorted(messages, key=_sent):
        message_ids = _ids(message, "message-id")
        parents = _ids(message, "references") + _ids(message, "in-reply-to")
        subject = " ".join(subject_of(message).casefold().split())
        is_reply = parents or subject_of(message) != str(message.get("Subject", "")).strip()
        part = next((by_id[key] for key in (*parents, *message_ids) if key in by_id), "")
        part = part or (by_subject.get(subject, "") if is_reply and subject else "")
        name = next(iter(message_ids), f"{subject}{_sent(message)}")
        part = part or sha256(name.encode(errors="replace"))[:12]
        threads.setdefault(part, []).append(message)
        by_id.update(dict.fromkeys((*parents, *message_ids), part))
        by_subject[subject] = part
    return threads


def _ids(message: EmailMessage, header: str) -> list[str]:
    values = (value for name, value in message.raw_items() if name.lower() == header)
    return regex.findall(r"<[^<>\s]+>", " ".join(values))


def _sent(message: EmailMessage) -> str:
    from citewiki.convert.chats.conversations import moment

    return moment(getattr(message.get("Date"), "datetime", None))


FORMAT = Format((".mbox",), read, isolated=True)
