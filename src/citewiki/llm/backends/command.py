"""`command:`: a program of the user's gets each task on standard input, and prints the reply."""

import base64
import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from subprocess import CompletedProcess

import anyio
from anyio.abc import ByteReceiveStream, Process

from citewiki.core.records.ids import derive_id
from citewiki.core.records.tasks import Json, ResponseSchema, Task, Usage
from citewiki.llm.backends.calls import (
    Ask,
    CallError,
    Completion,
    Correction,
    ModelUnavailableError,
    NoReplyInTimeError,
    TooLongError,
)
from citewiki.llm.backends.redaction import SHORTEST_SECRET, quote_safely
from citewiki.llm.response_schema import describe_task

CHARACTERS_PER_TOKEN = 4


def split_command(line: str) -> list[str]:
    """Quotes group words, and a backslash is an ordinary character, as in a Windows path."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split = True
    words.escape = words.commenters = ""
    return list(words)


def estimated_prompt_tokens(task: Task[ResponseSchema], correction: Correction | None) -> int:
    """A program reports no tokens, so this is what its call counts as."""
    return len(_as_line(_request(task, correction))) // CHARACTERS_PER_TOKEN


def _request(task: Task[ResponseSchema], correction: Correction | None) -> Json:
    return describe_task(task) | ({"problems": correction.problems} if correction else {})


def _as_line(request: Json) -> str:
    return json.dumps(request, ensure_ascii=False, separators=(",", ":")) + "\n"


class CommandModel:
    destination = "command"

    def __init__(self, words: list[str], timeout: float) -> None:
        # The command line may hold a secret, and the name goes into the vault.
        self.name = f"command:{derive_id(*words, length=8)}"
        self._program, *self._arguments = words
        self._timeout = timeout

    def connect(self) -> AbstractAsyncContextManager[Ask]:
        return nullcontext(self._ask)

    async def _ask(self, task: Task[ResponseSchema], correction: Correction | None) -> Completion:
        request, most_bytes = _request(task, correction), sys.maxsize
        if task.image:
            request["image_base64"] = base64.b64encode(task.image).decode()
        if task.reply_limit:
            request["max_tokens"], most_bytes = task.reply_limit, task.reply_limit * CHARACTERS_PER_TOKEN
        done = await self._run(_as_line(request), most_bytes)
        usage = Usage(1, estimated_prompt_tokens(task, correction))
        if task.reply_limit and len(done.stdout) > most_bytes:
            raise TooLongError("the reply was cut off", usage + Usage(completion_tokens=task.reply_limit))
        if done.returncode:
            said = quote_safely((done.stderr or done.stdout).decode(errors="replace"), self._secrets())
            cause = f"the program exited with status {done.returncode}" + (f" ({said})" if said else "")
            raise CallError(cause, "Mend the program, and run again.", usage)
        try:
            text = done.stdout.decode()
        except UnicodeDecodeError:
            raise CallError("the program's output is not UTF-8", "Have it print UTF-8.", usage) from None
        return Completion(text, usage + Usage(completion_tokens=len(text) // CHARACTERS_PER_TOKEN))

    async def _run(self, prompt: str, most_bytes: int) -> CompletedProcess[bytes]:
        # Windows starts a program such as `llm.cmd` only by its full name.
        program = os.path.expanduser(self._program)  # noqa: PTH111 - Path would drop a leading "./"
        command = [shutil.which(program) or program, *self._arguments]
        try:
            with anyio.fail_after(self._timeout):
                return await _communicate(command, prompt.encode(), most_bytes)
        except TimeoutError:
            raise NoReplyInTimeError(self._timeout) from None
        except OSError as error:
            raise ModelUnavailableError(
                self.name,
                f"the program '{self._program.partition('=')[0]}' cannot be started ({error.strerror})",
                "Name a program on PATH, or give its path, in quotes if it has spaces. No shell is used.",
            ) from None

    def _secrets(self) -> Iterator[str]:
        """Any argument that could be a key: a long value that is no option's name and no file."""
        for argument in self._arguments:
            for word in argument.replace("=", " ").split():
                if len(word) >= SHORTEST_SECRET and not word.startswith("-") and not os.path.lexists(word):
                    yield word


async def _communicate(command: list[str], prompt: bytes, most_bytes: int) -> CompletedProcess[bytes]:
    """Like `anyio.run_process`, which fails on a program that exits before it has read everything."""
    stdout, stderr = bytearray(), bytearray()
    async with await anyio.open_process(command) as process, anyio.create_task_group() as readers:
        assert process.stdin and process.stdout and process.stderr
        readers.start_soon(_collect, process, process.stdout, stdout, most_bytes)
        readers.start_soon(_collect, process, process.stderr, stderr, sys.maxsize)
        with suppress(anyio.BrokenResourceError, ConnectionError):
            await process.stdin.send(prompt)
            await process.stdin.aclose()
        status = await process.wait()
    return CompletedProcess(command, status, bytes(stdout), bytes(stderr))


async def _collect(process: Process, stream: ByteReceiveStream, into: bytearray, most_bytes: int) -> None:
    """Stop a program that prints more than it may, as a provider stops its model."""
    async for chunk in stream:
        into += chunk
        if len(into) > most_bytes:
            with suppress(ProcessLookupError):
                process.kill()
