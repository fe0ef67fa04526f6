"""Drives the command line as a user would."""

import contextlib
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner


def isolate(monkeypatch, home):
    """No test sees the user's config, keys or git identity."""
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL")) or name.startswith(("CITEWIKI_", "AZURE_", "GIT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CITEWIKI_LOCAL", "off")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    def __getitem__(self, key):
        return self.json[key]


class Driver:
    """A vault, and an inbox beside it for sources."""

    def __init__(self, root: Path):
        self.root = root
        self.inbox = root.with_name(root.name + "-inbox")
        self.inbox.mkdir(parents=True, exist_ok=True)
        root.mkdir(exist_ok=True)

    def __call__(self, *arguments, status=0):
        """Run a command with --json, and check its exit status unless that is None."""
        return self.plain(*arguments, "--json", status=status)

    def plain(self, *arguments, status=0, stdin=None):
        from citewiki.interfaces.cli import main

        with contextlib.chdir(self.root):
            done = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
        assert status in (None, done.exit_code), done.output
        return Result(done.exit_code, done.stdout, done.stderr)

    def spawn(self, *arguments, **options):
        """Start the real process."""
        return subprocess.Popen(
            [sys.executable, "-m", "citewiki", *map(str, arguments)],
            cwd=self.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )

    def source(self, name, content):
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def add(self, name, content, *arguments, status=0):
        return self("ingest", self.source(name, content), *arguments, status=status)

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def write(self, path, text):
        (self.root / path).write_text(text, encoding="utf-8", newline="")

    def page(self, name):
        return self("show", name)["markdown"]

    def titles(self, *types):
        return {page["title"] for page in self("pages")["pages"] if not types or page["type"] in types}

    def files(self, *folders):
        """The bytes of every file in these folders, or in all that the vault holds for good."""
        return {
            path.relative_to(self.root).as_posix(): path.read_bytes()
            for folder in folders or ("raw", "text", "wiki", "ledger")
            for path in (self.root / folder).rglob("*")
            if path.is_file()
        }

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.root, encoding="utf-8")
