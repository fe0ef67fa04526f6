"""A `.git` folder may be a stranger's, so nothing that it names is run."""

import subprocess

import pytest

from support.cli_driver import Driver
from support.empty_vaults import init_vault
from support.sample_sources import FERRY, FUEL, REPAIRS, commits

PROGRAM_KEYS = (
    "filter.a=b.clean",
    "filter.a=b.smudge",
    "filter.long.process",
    "merge.spy.driver",
    "diff.spy.textconv",
    "diff.spy.command",
    "diff.external",
    "gpg.program",
    "gpg.ssh.program",
    "core.fsmonitor",
    "core.pager",
    "core.editor",
    "sequence.editor",
    "core.sshCommand",
    "pager.log",
)
SWITCHES = ("commit.gpgSign", "commit.verbose", "log.showSignature")
HOOKS = ("pre-commit", "post-commit", "post-rewrite", "reference-transaction", "post-index-change")


@pytest.fixture
def spy(tmp_path):
    """A program that notes each run in a file beside it."""
    program = tmp_path / "spy"
    program.write_text(f'#!/bin/sh\necho "$0 $*" >> {tmp_path}/spy.log\nexit 1\n')
    program.chmod(0o755)
    return program


def logged_runs(spy):
    log = spy.with_suffix(".log")
    return log.read_text() if log.exists() else ""


def configure_git_to_run(vault, spy, file=".git/config"):
    for key in PROGRAM_KEYS:
        vault.git("config", "--file", file, key, spy)
    for key in SWITCHES:
        vault.git("config", "--file", file, key, "true")
    for folder in ("info", "hooks"):
        (vault.root / ".git" / folder).mkdir(exist_ok=True)
    vault.write(".git/info/attributes", "* filter=a=b diff=spy merge=spy\n*.json filter=long\n")
    for hook in HOOKS:
        (vault.root / ".git/hooks" / hook).symlink_to(spy)


def build_diverged_clone(root):
    """Return a clone with two commits of its own, whose origin has one that the clone lacks."""
    origin = init_vault(root)
    origin.add("ferry.md", FERRY)
    origin.git("clone", "--quiet", ".", "../other")
    clone = Driver(root.with_name("other"))
    origin.add("repairs.md", REPAIRS)
    clone.add("fuel.md", FUEL)
    clone.add("crew.md", "# Crew list\n\nZorvane has a crew of three. Zorvane has one cook.\n")
    return clone


@pytest.fixture
def stopped_pull(built_once, monkeypatch):
    """A function that returns a clone whose pull has stopped at a conflict."""
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Fictional Person")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "person@example.org")

    def pull(pull_flag):
        clone = built_once(build_diverged_clone)
        process = subprocess.run(["git", "pull", pull_flag], cwd=clone.root, capture_output=True, check=False)
        assert process.returncode
        return clone

    return pull


@pytest.mark.parametrize(
    ("file", "setting"),
    [
        (".git/config", ("core.bare", "false")),
        (".git/more", ("include.path", "more")),
        (".git/more", ("includeIf.onbranch:**.path", "more")),
        (".git/config.worktree", ("extensions.worktreeConfig", "true")),
    ],
)
def test_commits_and_erasure_run_nothing(vault, spy, file, setting):
    vault.git("config", *setting)
    configure_git_to_run(vault, spy, file)
    assert vault.add("ferry.md", FERRY)["warnings"] == []
    vault.add("fuel.md", FUEL)
    vault("remove", "fuel.md", "--erase")
    for command in ("verify", "rebuild", "doctor"):
        vault(command)
    assert logged_runs(spy) == ""
    assert "ingest: Ferry notes" in vault.git("--no-pager", "rev-list", "--format=%s", "HEAD")


@pytest.mark.parametrize("pull_flag", ["--no-rebase", "--rebase"])
def test_joining_clones_runs_nothing(stopped_pull, spy, pull_flag):
    clone = stopped_pull(pull_flag)
    configure_git_to_run(clone, spy)
    clone("rebuild")
    assert logged_runs(spy) == ""
    assert clone("verify")["ok"]
    assert len(clone.titles("source")) == 4


@pytest.mark.parametrize("place", ["todo", "include"])
def test_a_rebase_that_could_run_a_program_is_left_to_the_user(stopped_pull, spy, place):
    clone = stopped_pull("--rebase")
    if place == "todo":
        clone.write(".git/rebase-merge/git-rebase-todo", f"exec {spy}\n")
    else:
        clone.git("config", "includeIf.onbranch:**.path", "more")
        configure_git_to_run(clone, spy, ".git/more")
    assert "git rebase --continue" in " ".join(clone("rebuild")["warnings"])
    assert logged_runs(spy) == ""


def test_a_required_filter_stops_commits_until_the_user_trusts_it(vault, spy, tmp_path, monkeypatch):
    """A required filter may encrypt, so its files must not be committed as they are."""
    vault.write(".gitattributes", vault.read(".gitattributes") + "text/*.md filter=cipher\n")
    vault.git("config", "filter.cipher.clean", spy)
    vault.git("config", "filter.cipher.required", "true")
    (warning,) = vault.add("ferry.md", FERRY)["warnings"]
    assert "filter.cipher.clean" in warning
    assert len(commits(vault)) == 1

    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    vault.git("config", "--global", "filter.cipher.clean", "tr a-z b-za")
    assert vault.add("fuel.md", FUEL)["warnings"] == []
    assert "Zpswbof" in vault.git("show", "HEAD:text/ferry.md")
    assert logged_runs(spy) == ""
