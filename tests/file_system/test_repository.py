"""Line ends, packing, and a git that does not work."""

import os
import random
import subprocess

import pytest

from support.cli_driver import Driver
from support.sample_sources import FERRY, FUEL, assert_sound, states

USERS_RULES = "* text=auto\n*.md text eol=crlf"
WINDOWS_FERRY = FERRY.replace("\n", "\r\n")


def assert_clones_are_sound(vault):
    assert vault.git("status", "--porcelain", "--", "raw", "text", "ledger") == ""
    for autocrlf in ("true", "false"):
        clone = Driver(vault.root.with_name(f"clone-{autocrlf}"))
        clone.git("clone", "-c", f"core.autocrlf={autocrlf}", "--quiet", vault.root, ".")
        assert clone.files("raw", "text", "ledger") == vault.files("raw", "text", "ledger")
        assert set(states(clone("ingest")).values()) == {"unchanged"}
        assert_sound(clone)


def test_the_users_attributes_stay_and_clones_get_the_same_bytes(tmp_path):
    vault = Driver(tmp_path / "vault")
    vault.write(".gitattributes", USERS_RULES)
    vault("init")
    vault.write("raw/ferry.md", WINDOWS_FERRY)
    vault.write("raw/fuel.md", FUEL)
    vault("ingest")
    assert vault.read(".gitattributes") == USERS_RULES
    assert vault.git("check-attr", "merge", "wiki/log.md").endswith("union\n")
    assert_clones_are_sound(vault)


@pytest.mark.parametrize("command", [["init"], ["ingest"]])
def test_a_vault_that_was_committed_without_the_rules_is_repaired(vault, command):
    vault.write("raw/ferry.md", WINDOWS_FERRY)
    vault("ingest")
    for file in (vault.root / "raw").rglob("*"):
        os.utime(file, (1e9, 1e9))  # Git reads a file again if it is as new as the index.
    vault.write(".gitattributes", USERS_RULES)
    vault.git("add", "--renormalize", ".")
    vault.git("-c", "user.name=Tess", "-c", "user.email=tess@example.org", "commit", "-m", "Convert")
    assert "i/lf" in vault.git("ls-files", "--eol", "raw/ferry.md")
    if command == ["ingest"]:
        vault.write("raw/fuel.md", FUEL)
    vault(*command)
    assert_clones_are_sound(vault)


@pytest.mark.parametrize("program", ["#!/bin/sh\necho 'no tools' >&2\nexit 1\n", "#!/bin/sh\nexit 9\n", "\0"])
def test_a_git_that_fails_costs_only_the_history(tmp_path, monkeypatch, program):
    (tmp_path / "git").write_text(program)
    (tmp_path / "git").chmod(0o755)
    vault = Driver(tmp_path / "vault")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        assert "git failed" in vault("init")["warnings"][0]
        vault.add("ferry.md", FERRY)
        assert_sound(vault)
        assert "problem  git" in vault.plain("doctor", status=1).stdout
    vault.git("init", "--quiet")
    vault.add("fuel.md", FUEL)
    assert vault.git("status", "--porcelain") == ""


def test_objects_are_packed_and_an_erasure_reaches_them(vault):
    vault.add("secret.md", "# Secret\n\nZorvane hides qzword under the deck.\n")
    generator = random.Random(0)
    for number in range(110):
        vault.source(
            f"log-{number}.md", f"# Log {number}\n\nThe tide gauge read {generator.random()} today.\n"
        )
    vault("ingest", vault.inbox)
    counts = dict(line.split(": ") for line in vault.git("count-objects", "-v").splitlines())
    assert int(counts["count"]) < 500 < int(counts["in-pack"])

    dump_command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    assert b"qzword" in subprocess.check_output(dump_command, cwd=vault.root)
    vault("remove", "secret.md", "--erase")
    assert b"qzword" not in subprocess.check_output(dump_command, cwd=vault.root)
    vault.git("fsck", "--strict")
