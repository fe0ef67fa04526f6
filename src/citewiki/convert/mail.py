"""Mail messages as a conversation, with what their attachments say."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from email import message_from_bytes, policy, utils
from email.headerregistry import BaseHeader
from email.message import EmailMessage, MIMEPart
from functools import lru_cache
from typing import cast

import regex
from bs4.dammit import EncodingDetector

from citewiki.convert.blocks import text_of
from citewiki.convert.conversations import Turn, conversation, moment
from citewiki.convert.files import SAVE_AGAIN, ArchiveLimitError, File, UnreadableError
from citewiki.convert.headers import Field
from citewiki.convert.html_blocks import html_blocks, parse_html
from citewiki.convert.prose import prose_blocks
from citewiki.convert.registry import read_file
from citewiki.core.records.documents import Block, Document, Image, Place
from citewiki.text.decoding import decode_text

_REPLY_PREFIX = regex.compile(r"(?i)^((re|aw|sv|fwd?|wg)(\[\d+\])?: *)+")
_OLDER_MAIL = regex.compile(r"(?i)-+ ?(original|forwarded) message ?-+|from: .*\n(sent|date): ")
_USUAL_HEADERS = ("From", "Subject", "Date", "To", "Content-Type")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")


def mail_bytes(file: File) -> bytes:
    """Each part of a mail names its own charset, so the file is text only if an editor has marked it so."""
    _, marked_as = EncodingDetector.strip_byte_order_mark(file.data)
    return file.text.encode() if marked_as else file.data


def parse_mails(file: File, mails: Iterable[bytes]) -> list[EmailMessage]:
    # The library parses a header anew each time that it is looked at.
    remembering = policy.default.clone(header_factory=lru_cache(64)(_header))
    messages = [message_from_bytes(data, policy=remembering) for data in mails]
    if not all(any(name in message for name in _USUAL_HEADERS) for message in messages):
        raise file.unreadable("it has no mail headers", SAVE_AGAIN)
    return messages


def _header(name: str, written: str) -> BaseHeader:
    """Some programs write a header in their code page. The library hands those bytes on as surrogates."""
    text = decode_text(written.encode(errors="surrogateescape"))
    return cast("BaseHeader", policy.default.header_factory(name, text))


def subject_of(message: EmailMessage) -> str:
    return _REPLY_PREFIX.sub("", str(message.get("Subject", ""))).strip()


def thread_document(file: File, messages: Sequence[EmailMessage], part: str = "") -> Document:
    thread = _Thread(file)
    turns = [thread.turn(message) for message in messages]
    first = messages[0]
    header = [Field("Subject", subject_of(first)), *(Field(n, str(first.get(n, ""))) for n in ("To", "Cc"))]
    found = {"warnings": thread.warnings, "images": thread.images}
    return conversation(subject_of(first) or file.stem, turns, header=header, kind="mail", part=part, **found)


@dataclass
class _Thread:
    file: File
    warnings: list[str] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    phrases: set[tuple[str, ...]] = field(default_factory=set)
    """All that has been said so far, in runs of words."""

    def turn(self, message: EmailMessage) -> Turn:
        sender = _sender(message)
        body = message.get_body(("plain", "html"))
        own = self._text(body) if body else []
        if not own and (body := message.get_body(("html",))):
            own = self._text(body)
        blocks = list(self._without_repeats(own, sender))
        for part in _other_parts(message, body):
            blocks += self._attached(part)
        sent = getattr(message.get("Date"), "datetime", None)
        return Turn(sender, moment(sent), blocks)

    def _text(self, part: MIMEPart) -> list[Block]:
        text = File(self.file.name, _bytes(part), charset=part.get_content_charset()).text
        if part.get_content_subtype() == "html":
            return html_blocks(parse_html(text))
        text = regex.sub(r"(?m)^(> ?)+", "> ", regex.sub(r"(?m)^[> ]+$", "", text))
        return prose_blocks(text.split("\n"), headings=False)

    def _without_repeats(self, blocks: list[Block], sender: str) -> Iterator[Block]:
        """A quotation is someone else's words: dropped if the thread has them already, else marked."""
        in_older_mail = False
        for block in blocks:
            in_older_mail = in_older_mail or bool(_OLDER_MAIL.match(text_of(block)))
            words = text_of(block).split()
            phrases = {tuple(words[start : start + 3]) for start in range(max(len(words) - 2, 1))}
            if block.kind != "quote" and not in_older_mail:
                yield block
            elif not phrases <= self.phrases:
                yield replace(block, place=Place(speaker=f"quoted by {sender or 'the sender'}"))
            self.phrases |= phrases

    def _attached(self, part: EmailMessage) -> list[Block]:
        name = part.get_filename()
        if not name and part.get_content_type() in ("text/plain", "text/html"):
            return self._text(part)
        name = name or f"attachment.{part.get_content_subtype().replace('rfc822', 'eml')}"
        try:
            documents = read_file(self.file.inner(name, _bytes(part), part.get_content_charset()))
        except ArchiveLimitError:
            raise
        except UnreadableError as error:
            self.warnings.append(f"An attachment was left out. {error}")
            return []
        blocks = []
        for document in documents:
            self.images += document.images
            self.warnings += [f"{name}: {warning}" for warning in document.warnings]
            heading = Block("heading", (f"Attachment: {document.metadata.title}",), level=2)
            blocks += [
                replace(b, place=replace(b.place, file=" ".join(name.split())))
                for b in (heading, *document.blocks)
            ]
        return blocks


def _other_parts(part: EmailMessage, body: object) -> Iterator[EmailMessage]:
    """All but the body and its twins in other formats."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for inner in cast("Iterator[EmailMessage]", part.iter_parts()):
            for found in _other_parts(inner, body):
                is_twin = part.get_content_subtype() == "alternative" and not found.get_filename()
                if not (is_twin and found.get_content_maintype() == "text"):
                    yield found
    elif part is not body and part.get_content_type() not in _SIGNATURES:
        yield part


def _bytes(part: MIMEPart) -> bytes:
    if part.is_multipart():
        return cast("EmailMessage", part.get_payload(0)).as_bytes()
    return cast("bytes", part.get_payload(decode=True) or b"")


def _sender(message: EmailMessage) -> str:
    # List archives write "name at host (Name)", which is no address, so the header is read as written.
    written = next((value for name, value in message.raw_items() if name.lower() == "from"), "")
    decoded = str(message.policy.header_fetch_parse("Comments", written))
    if named := regex.fullmatch(r"[^<(]*(?:@| at )[^<(]*\((.+)\)|\"?(.+?)\"? *<.*>", decoded.strip()):
        return named[1] or named[2]
    return utils.parseaddr(decoded)[1] or decoded
