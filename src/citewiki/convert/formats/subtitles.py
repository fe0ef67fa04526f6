"""WebVTT and SubRip. Cues are joined into paragraphs, each with the time at which it starts."""

import html
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from citewiki.convert.blocks import block
from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.prose import unwrapped
from citewiki.core.records.documents import Block, Document, Place

_TIME = r"(?:(\d+):)?(\d\d?):(\d\d?)(?:[.,]\d+)?"
_TIMING = rf"[ \t]*{_TIME} *--> *{_TIME}.*"
_CUE = regex.compile(rf"(?m)^{_TIMING}\n((?:(?!(?:\d+[ \t]*\n)?{_TIMING}).+\n)*)")
_TAG = regex.compile(r"(?i)</?(?:[biucv]|font|lang|ruby|rt)(?:[. ][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}")
_VOICE = regex.compile(r"<v(?:\.[^\s>]*)? ([^<>]+)>")
_SPEAKER_PREFIX = regex.compile(r"(\p{Lu}[\w.'’-]*(?: [\p{Lu}\d(][\w.'’()/-]*){0,3}): +")
_SENTENCE_END = regex.compile(r"[.!?。！？…][\"”)]?$")
_PARAGRAPH_LENGTH = 400
"""Characters after which a paragraph ends with its sentence."""
_PAUSE = 5
"""Seconds of silence after which it does so too."""


class _Line(NamedTuple):
    start: int
    end: int
    speaker: str
    text: str


def read(file: File) -> list[Document]:
    lines = list(_with_named_speakers(list(_read_lines(file.text + "\n"))))
    if not lines:
        raise file.unreadable("it has no timed text", "Check that it is a WebVTT or SubRip file.")
    speakers = list(dict.fromkeys(line.speaker for line in lines if line.speaker))
    return [compose(file.stem, _paragraphs(lines), kind="transcript", authors=speakers)]


def _read_lines(text: str) -> Iterator[_Line]:
    last_shown_line = None
    last_end = 0
    for cue in _CUE.finditer(text):
        start = _seconds(*cue.group(1, 2, 3))
        end = _seconds(*cue.group(4, 5, 6))
        cue_lines = [line for line in cue[7].split("\n") if _without_tags(line)]
        if cue_lines:
            # Automatic captions roll: each cue repeats the line that is still on the screen.
            repeats_line = start <= last_end and _without_tags(cue_lines[0]) == last_shown_line
            last_shown_line = _without_tags(cue_lines[-1])
            if repeats_line and not _VOICE.search(cue_lines[0]):
                del cue_lines[0]
        speaker = ""
        for line in cue_lines:
            if voice := _VOICE.search(line):
                speaker = html.unescape(voice[1]).strip()
            yield _Line(start, end, speaker, _without_tags(line))
        last_end = end


def _without_tags(line: str) -> str:
    return html.unescape(_TAG.sub("", line)).strip()


def _seconds(hours: str | None, minutes: str, seconds: str) -> int:
    return int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)


def _with_named_speakers(lines: list[_Line]) -> Iterator[_Line]:
    """Zoom writes "Name: words". A lone "Note: …" among other lines is no speaker."""
    prefixes = [None if line.speaker else _SPEAKER_PREFIX.match(line.text) for line in lines]
    names_speakers = sum(map(bool, prefixes)) >= len(lines) / 4
    speaker = ""
    for line, prefix in zip(lines, prefixes, strict=True):
        text = line.text
        if names_speakers and prefix:
            speaker = prefix[1]
            text = text[prefix.end() :]
        yield line._replace(speaker=line.speaker or speaker, text=text)


def _paragraphs(lines: Iterable[_Line]) -> Iterator[Block]:
    paragraph_lines: list[_Line] = []
    length = 0
    for line in lines:
        if paragraph_lines and _starts_paragraph(line, paragraph_lines[-1], length):
            yield _as_paragraph(paragraph_lines)
            paragraph_lines = []
            length = 0
        paragraph_lines.append(line)
        length += len(line.text)
    yield _as_paragraph(paragraph_lines)


def _starts_paragraph(line: _Line, previous: _Line, length: int) -> bool:
    """`length` counts the characters of the paragraph so far."""
    if line.speaker != previous.speaker or length > 2 * _PARAGRAPH_LENGTH:
        return True
    is_due = length > _PARAGRAPH_LENGTH or line.start - previous.end > _PAUSE
    return is_due and bool(_SENTENCE_END.search(previous.text))


def _as_paragraph(lines: list[_Line]) -> Block:
    start = lines[0].start
    place = Place(
        time=f"{start // 3600:02}:{start // 60 % 60:02}:{start % 60:02}",
        speaker=" ".join(lines[0].speaker.split()),
    )
    return block("paragraph", unwrapped("\n".join(line.text for line in lines)), place)


FORMAT = Format((".vtt", ".srt"), read, version=1)
