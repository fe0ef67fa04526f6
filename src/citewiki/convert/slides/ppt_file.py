"""Opens a binary PowerPoint file: its current records, its lists of slides, and its pictures."""

import io
import struct
from dataclasses import dataclass, field

import olefile

from citewiki.convert.files import SPLIT_IT, ExpansionError, File
from citewiki.convert.office.office_art import stored_pictures
from citewiki.convert.slides.ppt_records import MISSING, TAG_DATA, Kind, Record, record_at
from citewiki.convert.slides.ppt_text import StoredText

_SLIDES = 0
_MASTERS = 1
_NOTES = 2
_LOCKED_EDIT_SIZE = 32


@dataclass(slots=True, eq=False)
class Sheet:
    """A slide, a master or a notes page."""

    record: Record
    outline: list[StoredText] = field(default_factory=list)
    """The texts of its placeholders, which lie apart from their shapes."""


class PptFile:
    def __init__(self, file: File) -> None:
        with olefile.OleFileIO(io.BytesIO(file.data)) as storage:
            if not storage.exists("PowerPoint Document"):
                raise file.unreadable(
                    "it holds no presentation from PowerPoint 97 or later", "Save it as PPTX."
                )
            self._stream = memoryview(storage.openstream("PowerPoint Document").read())
            current_user = (
                storage.openstream("Current User").read() if storage.exists("Current User") else b""
            )
            has_pictures = storage.exists("Pictures")
            picture_stream = storage.openstream("Pictures").read() if has_pictures else b""
            if storage.exists("Header") and storage.exists("PersistentStorage Directory"):
                raise file.unreadable("it is from PowerPoint 95", "Save it as PPTX.")
        edit = record_at(self._stream, struct.unpack_from("<I", current_user, 16)[0])
        if edit.kind != Kind.USER_EDIT:
            raise ValueError("its last edit is missing")
        if len(edit.data) >= _LOCKED_EDIT_SIZE:
            raise file.unreadable("it is locked with a password", "Save a copy without the password.")
        # Records do not overlap in a sound file, so no more is read than the stream holds.
        self._bytes_left = 4 * len(self._stream)
        self._offsets = self._read_directory(edit)
        self.document = self._record(edit.number("I", 16))
        self.slides = self._sheets(_SLIDES)
        self.masters = self._sheets(_MASTERS)
        self.notes = self._sheets(_NOTES)
        self._attach_outline_numbering()
        store = self.document.find(Kind.DRAWING_GROUP, Kind.ART_GROUP_ROOT, Kind.PICTURE_STORE)
        self.pictures = stored_pictures(store.data, picture_stream) if store else []

    def fonts(self) -> dict[int, str]:
        records = self.document.find_all(Kind.ENVIRONMENT, Kind.FONT_COLLECTION, Kind.FONT)
        return {record.instance: record.text()[:32] for record in records}

    def hyperlinks(self) -> dict[int, str]:
        addresses = {}
        for link in self.document.find_all(Kind.OBJECT_LIST, Kind.HYPERLINK):
            atom = link.find(Kind.HYPERLINK_ATOM)
            for string in link.find_all(Kind.STRING):
                if atom and string.instance == 1:
                    addresses[atom.number("I")] = string.text()
        return addresses

    def _read_directory(self, edit: Record) -> dict[int, int]:
        """Each save appends the records that changed, so the newest offset of each one counts."""
        offsets: dict[int, int] = {}
        seen_edits = set()
        while True:
            previous_edit, directory_offset = edit.numbers("II", 8)
            directory = self._counted(record_at(self._stream, directory_offset))
            words = iter(directory.numbers(f"{len(directory.data) // 4}I"))
            for word in words:
                first_id = word & 0xFFFFF
                for record_id, offset in zip(range(first_id, first_id + (word >> 20)), words, strict=False):
                    offsets.setdefault(record_id, offset)
            if not previous_edit or previous_edit in seen_edits:
                return offsets
            seen_edits.add(previous_edit)
            edit = record_at(self._stream, previous_edit)

    def _record(self, record_id: int) -> Record:
        if record_id not in self._offsets:
            return MISSING
        return self._counted(record_at(self._stream, self._offsets[record_id]))

    def _counted(self, record: Record) -> Record:
        self._bytes_left -= len(record.data)
        if self._bytes_left < 0:
            raise ExpansionError("it repeats its records many times over", SPLIT_IT)
        return record

    def _sheets(self, list_instance: int) -> dict[int, Sheet]:
        """The sheets of one list by their ids, in order."""
        sheets = {}
        for listing in self.document.find_all(Kind.SLIDE_LIST):
            if listing.instance != list_instance:
                continue
            outline: list[StoredText] = []
            for record in listing.children():
                if record.kind == Kind.SLIDE_PERSIST:
                    outline = []
                    sheets[record.number("I", 12)] = Sheet(self._record(record.number("I")), outline)
                elif record.kind == Kind.TEXT_HEADER:
                    outline.append(StoredText([record]))
                elif outline:
                    outline[-1].records.append(record)
        return sheets

    def _attach_outline_numbering(self) -> None:
        for listing in self.document.find_all(Kind.INFO_LIST, *TAG_DATA, Kind.OUTLINE_NUMBERING):
            text = None
            for record in listing.children():
                if record.kind == Kind.OUTLINE_NUMBERING_HEADER:
                    slide = self.slides.get(record.number("I"))
                    is_known = slide and record.instance < len(slide.outline)
                    text = slide.outline[record.instance] if slide and is_known else None
                elif record.kind == Kind.NUMBERING and text:
                    text.numbering = record
