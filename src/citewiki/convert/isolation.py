"""Runs risky conversions in one reusable process, so that a crash or a hang takes only its file.

It is a plain subprocess: multiprocessing would import the caller's script again on Windows and macOS.
"""

import atexit
import contextlib
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, cast

from citewiki.convert.files import DEFAULT_OPTIONS, File, Options, UnreadableError
from citewiki.convert.images import with_images_read
from citewiki.convert.ocr import check_ocr
from citewiki.convert.registry import formats_for, read_file
from citewiki.records.documents import Block, Document, Image

_LARGEST_UNGUARDED = 256 * 1024
"""Bytes. Odd markup can slow any parser down, which matters only in a large file."""
_WAY_OUT = "Open it in its own program and save a fresh copy."


def convert(
    name: str, data: bytes, options: Options = DEFAULT_OPTIONS, charset: str | None = None
) -> list[Document]:
    """The documents in a file, at least one, or an UnreadableError."""
    file = File(name, data, options, charset=charset)
    if any(format.isolated for format in formats_for(file)) or len(data) > _LARGEST_UNGUARDED:
        return _worker.convert(file)
    return read_file(file)


def read_images(document: Document, options: Options) -> Document:
    """OCR for images that joined a document after it was converted."""

    def ocr(image: Image) -> list[Block]:
        check_ocr()
        return [block for block in convert(image.name, image.data)[0].blocks if block.voice == "ocr"]

    return with_images_read(document, options, ocr)


class _Worker:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.turn = threading.Lock()

    def convert(self, file: File) -> list[Document]:
        with self.turn:
            if self.process is None or self.process.poll() is not None:
                self.stop()
                self.process = _start()
            try:
                reply = _ask(self.process, file)
            except BaseException:
                self.stop()
                raise
        if isinstance(reply, UnreadableError):
            raise reply
        return reply

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            process.kill()
            with contextlib.suppress(OSError), process:
                pass


def _start() -> subprocess.Popen[bytes]:
    # The working folder may be a vault, and a vault must not be able to supply a module.
    paths = [path for path in sys.path if Path(path).resolve() != Path.cwd()]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "citewiki.convert.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join([*paths, str(Path(__file__).parents[2])])},
    )


def _ask(process: subprocess.Popen[bytes], file: File) -> list[Document] | UnreadableError:
    requests, replies = cast("IO[bytes]", process.stdin), cast("IO[bytes]", process.stdout)
    seconds = file.options.patience * (1 + len(file.data) / 10e6)
    request = pickle.dumps((file.name, file.data, file.options, file.charset))
    gave_up = threading.Event()

    def give_up() -> None:
        gave_up.set()
        process.kill()

    while True:
        timer = threading.Timer(seconds, give_up)
        timer.start()
        try:
            requests.write(request)
            requests.flush()
            reply: list[Document] | UnreadableError | None = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            cause = f"gave no answer in {seconds:.0f} seconds" if gave_up.is_set() else "crashed"
            raise file.unreadable(f"its converter {cause}", _WAY_OUT) from error
        finally:
            timer.cancel()
        if reply is not None:
            return reply
        request = b""


_worker = _Worker()
stop_worker = _worker.stop
atexit.register(stop_worker)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: vars(_worker).update(vars(_Worker())))
