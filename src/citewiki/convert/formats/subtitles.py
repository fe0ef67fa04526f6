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
_NAMED = regex.compile(r"(\p{Lu}[\w.'’-]*(?: [\p{Lu}\d(][\w.'’()/-]*){0,3}): +")
_CLOSED = regex.compile(r"[.!?。！？…][\"”)]?$")
_PARAGRAPH = 400
"""Characters after which a paragraph ends with its sentence."""
_PAUSE = 5


class _Line(NamedTuple):
    start: int
    end: int
    speaker: str
    text: str


def read(file: File) -> list[Document]:
    lines = list(_with_named_speakers(list(_lines(file.text + "\n"))))
    if not lines:
        raise file.unreadable("it has no timed text", "Check that it is a WebVTT or SubRip file.")
    speakers = list(dict.fromkeys(line.speaker for line in lines if line.speaker))
    return [compose(file.stem, _paragraphs(lines), kind="transcript", authors=speakers)]


def _lines(text: str) -> Iterator[_Line]:
    shown: list[str] = []
    last_end = 0
    for cue in _CUE.finditer(text):
        start, end = _seconds(*cue.group(1, 2, 3)), _seconds(*cue.group(4, 5, 6))
        written = [line for line in cue[7].split("\n") if _plain(line)]
        # Automatic captions roll: each cue repeats the line that is still on the screen.
        rolls = written and start <= last_end and [_plain(written[0])] == shown[-1:]
        speaker = ""
        for line in written[bool(rolls and not _VOICE.search(written[0])) :]:
            speaker = html.unescape(voice[1]).strip() if (voice := _VOICE.search(line)) else speaker
            yield _Line(start, end, speaker, _plain(line))
        shown, last_end = list(map(_plain, written)) or shown, end


def _plain(line: str) -> str:
    return html.unescape(_TAG.sub("", line)).strip()


def _seconds(hours: str | None, minutes: str, seconds: str) -> int:
    return int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)


def _with_named_speakers(lines: list[_Line]) -> Iterator[_Line]:
    """Zoom writes "Name: words". A lone "Note: …" among other lines is no speaker."""
    names = [None if line.speaker else _NAMED.match(line.text) for line in lines]
    is_habit = sum(map(bool, names)) >= len(lines) / 4
    speaker = ""
    for line, named in zip(lines, names, strict=True):
        if is_habit and named:
            speaker, line = named[1], line._replace(text=line.text[named.end() :])
        yield line._replace(speaker=line.speaker or speaker)


def _paragraphs(lines: Iterable[_Line]) -> Iterator[Block]:
    run: list[_Line] = []
    length = 0
    for line in lines:
        if run and _ends_before(line, run[-1], length):
            yield _paragraph(run)
            run, length = [], 0
        run.append(line)
        length += len(line.text)
    yield _paragraph(run)


def _ends_before(line: _Line, last: _Line, length: int) -> bool:
    is_full = length > _PARAGRAPH or line.start - last.end > _PAUSE
    return (
        line.speaker != last.speaker
        or length > 2 * _PARAGRAPH
        or (is_full and bool(_CLOSED.search(last.text)))
    )


def _paragraph(run: list[_Line]) -> Block:
    start = run[0].start
    place = Place(
        time=f"{start // 3600:02}:{start // 60 % 60:02}:{start % 60:02}",
        speaker=" ".join(run[0].speaker.split()),
    )
    return block("paragraph", unwrapped("\n".join(line.text for line in run)), place)


FORMAT = Format((".vtt", ".srt"), read, version=1)
