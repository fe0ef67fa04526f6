"""The real process in a terminal and in a pipe, and on systems that are not POSIX."""

import ast
import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import citewiki
from support import scripted
from support.sample_sources import FERRY

POSIX_MODULES = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}
POSIX_NAMES = {
    "fork",
    "getuid",
    "killpg",
    "setsid",
    "mkfifo",
    "O_NOFOLLOW",
    "O_DIRECTORY",
    "SIGKILL",
    "SIGALRM",
}


def test_a_terminal_shows_progress_with_time_and_tokens_and_then_a_short_result(vault):
    screen, terminal = pty.openpty()
    command = ["-m", "citewiki", "ingest", vault.source("ferry.md", FERRY), "--model", scripted.model()]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(
        [sys.executable, *command], cwd=vault.root, stdout=subprocess.PIPE, stderr=terminal, env=environment
    ) as process:
        os.close(terminal)
        screen_output = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                screen_output += chunk
        result = process.stdout.read().decode()
    os.close(screen)
    assert process.returncode == 0
    assert b" s] " in screen_output
    assert b"tokens" in screen_output
    assert len(result.splitlines()) <= 8
    assert "tokens" in result
    assert "Next:" in result


def test_builtin_says_that_no_model_wrote_the_pages(vault):
    assert "--model" in vault.plain("ingest", vault.source("ferry.md", FERRY)).stdout
    assert "No language model" in vault.page("Zorvane")


def test_a_system_whose_encoding_is_not_utf_8_gets_the_same_vault_and_output(vault):
    environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    environment |= {"PYTHONIOENCODING": "cp1252", "PYTHONWARNDEFAULTENCODING": "1"}
    source = vault.source("ferry.md", FERRY.replace("Ferry notes", "Notes on a 渡し船"))
    output, errors = vault.spawn("ingest", source, "--json", env=environment).communicate()
    assert json.loads(output)["sources"][0]["title"] == "Notes on a 渡し船"
    assert str(Path(citewiki.__file__).parent) not in errors


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "citewiki", "--help"]
    process = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    loaded_modules = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "ingest" in process.stdout
    assert not loaded_modules & {"pydantic", "regex", "rich", "numpy", "sqlite3", "citewiki.wiki"}


def is_portability_guard(node):
    """Say whether the node is a `try`, a `suppress` or a test of the platform."""
    if isinstance(node, ast.Try):
        return bool(node.handlers)
    if isinstance(node, ast.If):
        condition = ast.unparse(node.test)
    elif isinstance(node, ast.With):
        condition = ast.unparse(node.items[0])
    else:
        return False
    return any(word in condition for word in ("platform", "os.name", "hasattr", "suppress"))


def unguarded_nodes(node):
    if is_portability_guard(node):
        return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from unguarded_nodes(child)


def posix_names_in(node):
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {getattr(node, "module", None) or alias.name for alias in node.names} & POSIX_MODULES
    if isinstance(node, ast.Attribute):
        return {node.attr} & POSIX_NAMES
    return set()


def test_the_source_needs_nothing_that_windows_lacks():
    posix_uses = []
    for file in Path(citewiki.__file__).parent.rglob("*.py"):
        code = file.read_text(encoding="utf-8")
        # Parsing is slow, and few files hold any of these words.
        if (POSIX_MODULES | POSIX_NAMES).isdisjoint(re.findall(r"\w+", code)):
            continue
        for node in unguarded_nodes(ast.parse(code)):
            for name in posix_names_in(node):
                posix_uses.append((file.name, name))
    assert posix_uses == []
