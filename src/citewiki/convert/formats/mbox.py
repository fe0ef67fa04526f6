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
_ESCAPED_FROM = regex.compile(rb"(?m)^>(>*From )")


def read(file: File) -> list[Document]:
    from citewiki.convert.chats.mail import mail_bytes, parse_mails, thread_document

    stored_messages = filter(bytes.strip, _SEPARATOR.split(mail_bytes(file)))
    unescaped_messages = (_ESCAPED_FROM.sub(rb"\1", message) for message in stored_messages)
    threads = _group_threads(parse_mails(file, unescaped_messages))
    return [thread_document(file, messages, part) for part, messages in threads.items()]


def _group_threads(messages: list[EmailMessage]) -> dict[str, list[EmailMessage]]:
    """Archives rewrite message ids, so a reply to an unknown one joins the thread that has its subject."""
    from citewiki.convert.chats.mail import subject_of

    threads: dict[str, list[EmailMessage]] = {}
    thread_of_id: dict[str, str] = {}
    thread_of_subject: dict[str, str] = {}
    for message in sorted(messages, key=_time_sent):
        message_ids = _ids_in(message, "message-id")
        parent_ids = _ids_in(message, "references") + _ids_in(message, "in-reply-to")
        related_ids = [*parent_ids, *message_ids]
        subject = " ".join(subject_of(message).casefold().split())
        is_reply = parent_ids or subject_of(message) != str(message.get("Subject", "")).strip()

        thread = next(filter(None, map(thread_of_id.get, related_ids)), "")
        if not thread and is_reply and subject:
            thread = thread_of_subject.get(subject, "")
        if not thread:
            first_id = message_ids[0] if message_ids else f"{subject}{_time_sent(message)}"
            thread = sha256(first_id.encode(errors="replace"))[:12]
        threads.setdefault(thread, []).append(message)
        thread_of_id.update(dict.fromkeys(related_ids, thread))
        thread_of_subject[subject] = thread
    return threads


def _ids_in(message: EmailMessage, header: str) -> list[str]:
    values = (value for name, value in message.raw_items() if name.lower() == header)
    return regex.findall(r"<[^<>\s]+>", " ".join(values))


def _time_sent(message: EmailMessage) -> str:
    from citewiki.convert.chats.conversations import utc_time

    return utc_time(getattr(message.get("Date"), "datetime", None))


FORMAT = Format((".mbox",), read, isolated=True)
