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
    ModelUnavailableError,
    NoReplyInTimeError,
    RejectedReply,
    TooLongError,
)
from citewiki.llm.backends.redaction import SHORTEST_SECRET, quote_safely
from citewiki.llm.response_schema import describe_task

CHARACTERS_PER_TOKEN = 4


def split_command(line: str) -> list[str]:
    """Split a command line. Quotes group words, and a backslash is ordinary, as in a Windows path."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.escape = ""
    lexer.commenters = ""
    return list(lexer)


def estimated_prompt_tokens(task: Task[ResponseSchema], rejected: RejectedReply | None) -> int:
    """Return the tokens that a call counts as, since a program reports none."""
    return len(_as_line(_request(task, rejected))) // CHARACTERS_PER_TOKEN


def _request(task: Task[ResponseSchema], rejected: RejectedReply | None) -> Json:
    request = describe_task(task)
    if rejected:
        request["problems"] = rejected.problems
    return request


def _as_line(request: Json) -> str:
    return json.dumps(request, ensure_ascii=False, separators=(",", ":")) + "\n"


class CommandModel:
    """The `LanguageModel` that starts a program for each call."""

    destination = "command"

    def __init__(self, words: list[str], timeout: float) -> None:
        # The command line may hold a secret, and the name goes into the vault.
        self.name = f"command:{derive_id(*words, length=8)}"
        self._program, *self._arguments = words
        self._timeout = timeout

    def connect(self) -> AbstractAsyncContextManager[Ask]:
        return nullcontext(self._ask)

    async def _ask(self, task: Task[ResponseSchema], rejected: RejectedReply | None) -> Completion:
        request = _request(task, rejected)
        most_bytes = sys.maxsize
        if task.image:
            request["image_base64"] = base64.b64encode(task.image).decode()
        if task.reply_limit:
            request["max_tokens"] = task.reply_limit
            most_bytes = task.reply_limit * CHARACTERS_PER_TOKEN
        process = await self._run(_as_line(request), most_bytes)

        usage = Usage(calls=1, prompt_tokens=estimated_prompt_tokens(task, rejected))
        if task.reply_limit and len(process.stdout) > most_bytes:
            raise TooLongError("the reply was cut off", usage + Usage(completion_tokens=task.reply_limit))
        if process.returncode:
            raise CallError(self._describe_exit(process), "Fix the program, and run again.", usage)
        try:
            text = process.stdout.decode()
        except UnicodeDecodeError:
            raise CallError("the program's output is not UTF-8", "Have it print UTF-8.", usage) from None
        return Completion(text, usage + Usage(completion_tokens=len(text) // CHARACTERS_PER_TOKEN))

    def _describe_exit(self, process: CompletedProcess[bytes]) -> str:
        cause = f"the program exited with status {process.returncode}"
        output = (process.stderr or process.stdout).decode(errors="replace")
        message = quote_safely(output, self._possible_secrets())
        return f"{cause} ({message})" if message else cause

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

    def _possible_secrets(self) -> Iterator[str]:
        """Yield each argument that could be a key: a long value that is no option's name and no file."""
        for argument in self._arguments:
            for word in argument.replace("=", " ").split():
                if len(word) >= SHORTEST_SECRET and not word.startswith("-") and not os.path.lexists(word):
                    yield word


async def _communicate(command: list[str], prompt: bytes, most_bytes: int) -> CompletedProcess[bytes]:
    """Run a program. `anyio.run_process` would fail on one that exits before it has read everything."""
    stdout = bytearray()
    stderr = bytearray()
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
    """Read a stream, and stop a program that prints more than it may, as a provider stops its model."""
    async for chunk in stream:
        into += chunk
        if len(into) > most_bytes:
            with suppress(ProcessLookupError):
                process.kill()
