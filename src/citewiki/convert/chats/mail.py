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
from citewiki.convert.chats.conversations import Turn, conversation, utc_time
from citewiki.convert.files import SAVE_AGAIN, ArchiveLimitError, File, UnreadableError
from citewiki.convert.html.page import PageSource
from citewiki.convert.html.paragraph import PageBlock
from citewiki.convert.html.parsing import parse_html
from citewiki.convert.html.reader import read_html
from citewiki.convert.metadata.headers import Field
from citewiki.convert.omissions import Omissions
from citewiki.convert.prose import prose_blocks
from citewiki.convert.registry import read_file
from citewiki.core.records.documents import Block, Document, Image, Place
from citewiki.text.decoding import decode_text

_REPLY_PREFIX = regex.compile(r"(?i)^((re|aw|sv|fwd?|wg)(\[\d+\])?: *)+")
_OLDER_MAIL = regex.compile(
    r"(?i)-+ ?(original|forwarded) message ?-+|begin forwarded message:|from: .*\n(sent|date): "
)
_FORWARD_PREFIX = regex.compile(r"(?i)(fwd?|wg|tr|rv|enc|doorst):")
_FORWARD_LINE = regex.compile(r"(?i)-+ ?forwarded message|begin forwarded message:")
_FROM_LINE = regex.compile(
    r"""(?im)(?:^|--\ )\*?(?:from|von|de|van)\ ?:\*?\ +"?(?P<name>[^<\[\n"]{1,80}?)"?
        \ *(?:[<\[]|$|\ (?:sent|date|subject):)""",
    regex.VERBOSE,
)
_USUAL_HEADERS = ("From", "Subject", "Date", "To", "Content-Type")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
_WORD = regex.compile(r"\p{L}+|\d+")
_ADDRESS = regex.compile(r"(?:://|@|cid:)\S*|\[image:[^\]\n]{0,200}\]")
_FEW_WORDS = 3
"""Two versions of one mail differ by a few words, where a program wrote them from one text."""


def mail_bytes(file: File) -> bytes:
    """Each part of a mail names its own charset, so the file is text only if an editor has marked it so."""
    _, marked_as = EncodingDetector.strip_byte_order_mark(file.data)
    return file.text.encode() if marked_as else file.data


def parse_mails(file: File, mails: Iterable[bytes]) -> list[EmailMessage]:
    # The library parses a header anew each time that it is looked at.
    remembering = policy.default.clone(header_factory=lru_cache(64)(_header))
    messages = [message_from_bytes(data, policy=remembering) for data in mails]
    for message in messages:
        if not any(name in message for name in _USUAL_HEADERS):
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
    turns = [thread.read_message(message) for message in messages]
    first = messages[0]
    header = [Field("Subject", subject_of(first))]
    header += [Field(name, str(first.get(name, ""))) for name in ("To", "Cc")]
    return conversation(
        subject_of(first) or file.stem,
        turns,
        known_as=("mail", part, turns[0].time or "undated", turns[0].speaker or "unsigned"),
        header=header,
        kind="mail",
        part=part,
        warnings=[*thread.warnings, *thread.omissions.warnings()],
        images=thread.images,
    )


@dataclass
class _Content:
    """The text that a mail program shows for a part, and the files that it offers beside it."""

    body: list[PageBlock] = field(default_factory=list)
    attachments: list[EmailMessage] = field(default_factory=list)

    @property
    def words(self) -> set[str]:
        text = " ".join(text_of(page_block.block) for page_block in self.body)
        return set(_WORD.findall(_ADDRESS.sub(" ", text).casefold()))


@dataclass
class _Thread:
    file: File
    warnings: list[str] = field(default_factory=list)
    omissions: Omissions = field(default_factory=Omissions)
    images: list[Image] = field(default_factory=list)
    phrases: set[tuple[str, ...]] = field(default_factory=set)
    """All that has been said so far, in runs of words."""

    def read_message(self, message: EmailMessage) -> Turn:
        sender = _sender(message)
        content = self._read_part(message)
        is_forward = bool(_FORWARD_PREFIX.match(str(message.get("Subject", ""))))
        blocks = list(self._without_repeats(content.body, sender, is_forward=is_forward))
        for attachment in content.attachments:
            blocks += self._read_attachment(attachment)
        sent = getattr(message.get("Date"), "datetime", None)
        return Turn(sender, utc_time(sent), blocks)

    def _read_part(self, part: EmailMessage) -> _Content:
        if part.get_content_maintype() == "multipart" and part.is_multipart():
            return self._read_multipart(part)
        if part.get_content_type() in _SIGNATURES:
            return _Content()
        if part.get_content_type() in ("text/plain", "text/html") and not part.get_filename():
            return _Content(body=self._read_text(part))
        return _Content(attachments=[part])

    def _read_multipart(self, part: EmailMessage) -> _Content:
        contents = [self._read_part(cast("EmailMessage", inner)) for inner in part.iter_parts()]
        is_alternative = part.get_content_subtype() == "alternative"
        joined = _Content()
        for content in contents:
            joined.body += content.body
            for attachment in content.attachments:
                is_twin = attachment.get_content_maintype() == "text" and not attachment.get_filename()
                if not (is_alternative and is_twin):
                    joined.attachments.append(attachment)
        if is_alternative:
            joined.body = self._choose_alternative(contents)
        return joined

    def _choose_alternative(self, contents: list[_Content]) -> list[PageBlock]:
        """A mail program shows the last alternative, the richest. One without text is passed over."""
        with_text = []
        for content in contents:
            if any(page_block.block.kind != "image" for page_block in content.body):
                with_text.append(content)
        if not with_text:
            return contents[-1].body if contents else []
        shown = with_text[-1]
        shown_words = shown.words
        for other in with_text[:-1]:
            if len(other.words - shown_words) > _FEW_WORDS:
                self.omissions.add("plain-text versions that say more than the mail shows")
        return shown.body

    def _read_text(self, part: MIMEPart) -> list[PageBlock]:
        text = File(self.file.name, _bytes(part), charset=part.get_content_charset()).text
        if part.get_content_subtype() == "html":
            return read_html(parse_html(text), PageSource(self.omissions))
        if str(part.get_param("delsp", "")).lower() == "yes":
            # The sender wrapped its lines anywhere, also within a number, and marked each such place.
            text = regex.sub(r"(?<!^--) \n(?:>+ ?)?", "", text, flags=regex.MULTILINE)
        text = regex.sub(r"(?m)^(> ?)+", "> ", regex.sub(r"(?m)^[> ]+$", "", text))
        drafts = prose_blocks(text.split("\n"), headings=False)
        return [PageBlock(draft, is_quoted=draft.kind == "quote") for draft in drafts]

    def _without_repeats(self, body: list[PageBlock], sender: str, *, is_forward: bool) -> Iterator[Block]:
        """A quotation is someone else's words: dropped if the thread has them already, else marked."""
        is_in_older_mail = False
        other_speaker = f"quoted by {sender or 'the sender'}"
        texts = [text_of(page_block.block) for page_block in body]
        for page_block, text, next_text in zip(body, texts, [*texts[1:], ""], strict=False):
            draft = page_block.block
            is_forward = is_forward or bool(_FORWARD_LINE.match(text))
            # The lines of an older mail's header may be blocks of their own.
            is_in_older_mail = is_in_older_mail or bool(_OLDER_MAIL.match(f"{text}\n{next_text}"))
            from_line = _FROM_LINE.search(text) if is_forward else None
            if from_line and (is_in_older_mail or from_line.start() == 0):
                is_in_older_mail = True
                other_speaker = f"{from_line['name']} (forwarded)"
            words = text.split()
            phrases = {tuple(words[start : start + 3]) for start in range(max(len(words) - 2, 1))}
            if not page_block.is_quoted and not is_in_older_mail:
                yield draft
            elif not phrases <= self.phrases:
                yield replace(draft, place=Place(speaker=other_speaker))
            self.phrases |= phrases

    def _read_attachment(self, part: EmailMessage) -> list[Block]:
        name = part.get_filename() or f"attachment.{part.get_content_subtype().replace('rfc822', 'eml')}"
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
            for block in (heading, *document.blocks):
                blocks.append(replace(block, place=replace(block.place, file=" ".join(name.split()))))
        return blocks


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
