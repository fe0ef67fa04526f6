"""Runs risky conversions in a reusable process, so that a crash or a hang takes only its file."""

import atexit
import os
import sys
from functools import partial

from citewiki.convert.files import DEFAULT_OPTIONS, File, Options
from citewiki.convert.images import with_images_read
from citewiki.convert.pdf.ocr import check_ocr
from citewiki.convert.registry import formats_for, read_file
from citewiki.core.records.documents import Block, Document, Image
from citewiki.core.workers import WorkerLostError
from citewiki.core.workers.child import report_progress
from citewiki.core.workers.processes import Processes

_LARGEST_IN_PROCESS = 256 * 1024
"""Bytes. Odd markup can slow any parser down, which matters only in a large file."""
_WAY_OUT = "Open it in its own program and save a fresh copy."


def convert(
    name: str, data: bytes, options: Options = DEFAULT_OPTIONS, charset: str | None = None
) -> list[Document]:
    """Return the documents in a file, at least one, or raise an UnreadableError."""
    file = File(name, data, options, charset=charset)
    if any(format.isolated for format in formats_for(file)) or len(data) > _LARGEST_IN_PROCESS:
        return _read_in_worker(file)
    return read_file(file)


def read_images(document: Document, options: Options) -> Document:
    """Read by OCR the images that were attached to a document after it was converted."""

    def ocr(image: Image) -> list[Block]:
        check_ocr()
        return [block for block in convert(image.name, image.data)[0].blocks if block.voice == "ocr"]

    return with_images_read(document, options, ocr)


def _read_in_worker(file: File) -> list[Document]:
    seconds = file.options.patience * (1 + len(file.data) / 10e6)
    try:
        return _processes.call(partial(_read, file.name, file.data, file.options, file.charset), seconds)
    except WorkerLostError as error:
        raise file.unreadable(f"its converter {error}", _WAY_OUT) from error


def _read(name: str, data: bytes, options: Options, charset: str | None) -> list[Document]:
    sys.setrecursionlimit(3000)
    return read_file(File(name, data, options, report_progress=report_progress, charset=charset))


_processes = Processes()
stop_worker = _processes.stop
atexit.register(stop_worker)
if hasattr(os, "register_at_fork"):
    # A forked process must not talk to its parent's worker.
    os.register_at_fork(after_in_child=lambda: vars(_processes).update(vars(Processes())))
