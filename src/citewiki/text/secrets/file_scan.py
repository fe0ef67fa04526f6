"""Finding credentials, and where they stand, in a file's bytes and in the text that was made of them."""

import codecs
import email
import io
import lzma
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from zipfile import BadZipFile, ZipFile

from citewiki.core.records.documents import Block
from citewiki.text.secrets.credential_forms import find_credentials
from citewiki.text.secrets.redaction import joined_text

_DEEPEST_NESTING = 5
_MOST_UNPACKED = 1 << 30
_CHUNK = 32 << 20
_CHUNK_OVERLAP = 16 << 10
_MAIL = (".eml", ".mbox", ".mht", ".mhtml")
_UNREADABLE_MEMBER = (BadZipFile, RuntimeError, EOFError, OSError, ValueError, zlib.error, lzma.LZMAError)
_LONG_WORD = 200


@dataclass(frozen=True)
class Credential:
    """A credential that a file holds."""

    kind: str
    value: str
    place: str
    """The file, and the line or page in it."""


def credentials_in_file(name: str, data: bytes) -> list[Credential]:
    """Search all of a file, also what no converter reads, such as code or an archive's other members."""
    return list(_FileScan().scan(name, data, depth=0))


def credentials_in_blocks(name: str, blocks: Sequence[Block]) -> list[Credential]:
    """Search the text that a converter made of a file."""
    text = joined_text(blocks)
    spans = find_credentials(text)
    credentials = []
    end = 0
    for block in blocks:
        for number, sentence in enumerate(block.sentences):
            end += len(sentence) + 1
            while spans and spans[0].start < end:
                span = spans.pop(0)
                place = ", ".join(filter(None, (name, str(block.place_of(number)))))
                credentials.append(Credential(span.kind, text[span.start : span.end], place))
        # A very long token is cut into several sentences.
        if len(block.sentences) > 1 and any(len(word) > _LONG_WORD for word in joined_text([block]).split()):
            credentials += _in_text(name, "".join(block.sentences), has_lines=False)
    return credentials


class _FileScan:
    """A search through one file and what is packed in it, up to a limit on the unpacked size."""

    def __init__(self) -> None:
        self._unpacked = 0

    def scan(self, name: str, data: bytes, depth: int) -> Iterator[Credential]:
        if data.startswith(b"PK\x03\x04"):
            members = self._archive_members(data)
        else:
            members = _mail_parts(data) if name.lower().endswith(_MAIL) else iter(())
            yield from _in_bytes(name, data)
        if depth >= _DEEPEST_NESTING:
            return
        for member, content in members:
            yield from self.scan(f"{member} in {name}", content, depth + 1)

    def _archive_members(self, data: bytes) -> Iterator[tuple[str, bytes]]:
        """What cannot be unpacked here, as without its password, is no plain text in the file either."""
        with suppress(*_UNREADABLE_MEMBER), ZipFile(io.BytesIO(data)) as archive:
            yield "the names of files", "\n".join(archive.namelist()).encode(errors="replace")
            for entry in archive.infolist():
                with suppress(*_UNREADABLE_MEMBER), archive.open(entry) as member:
                    content = member.read(_CHUNK)
                    while content and self._unpacked < _MOST_UNPACKED:
                        self._unpacked += len(content)
                        yield entry.filename, content
                        more = member.read(_CHUNK)
                        content = content[-_CHUNK_OVERLAP:] + more if more else b""


def _mail_parts(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Return the parts of a mail or a mailbox that a transfer encoding hides."""
    for message in data.replace(b"\nFrom ", b"\n\0From ").split(b"\0"):
        with suppress(RecursionError):
            for part in email.message_from_bytes(message).walk():
                body = part.get_payload(decode=True) if part["Content-Transfer-Encoding"] else None
                if isinstance(body, bytes):
                    yield part.get_filename() or "a message", body


def _in_bytes(name: str, data: bytes) -> Iterator[Credential]:
    """Credentials are ASCII, so Latin-1 serves for every encoding but UTF-16."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "latin-1", errors="replace")
    return _in_text(name, text, has_lines="\0" not in text and not text.startswith("%PDF"))


def _in_text(name: str, text: str, *, has_lines: bool) -> Iterator[Credential]:
    line = 1
    counted_to = 0
    for span in find_credentials(text):
        line += text.count("\n", counted_to, span.start)
        counted_to = span.start
        yield Credential(
            span.kind, text[span.start : span.end], f"{name}, line {line}" if has_lines else name
        )
