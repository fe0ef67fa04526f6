"""Code repositories. All people here are fiction."""

import subprocess
import sys

import pytest

SKIP_REASONS = {
    ".env": "secrets",
    "config/secrets.py": "secrets",
    "vendor": "vendored",
    "node_modules": "vendored",
    "scratch": ".gitignore",
    "docs/draft.md": ".gitignore",
    "src/plain.py": "no comments",
    "src/__init__.py": "empty",
    "Makefile": "not read",
    "levels.csv": "data",
}
FILES = {
    "README": "Sluice opens the gates of a weir.",
    "docs/gates.md": "# Gates\n\nEach gate has two motors.",
    "docs/.gitignore": "*.md\n!gates.md\n",
    "src/gate.py": 'import os\n\n\ndef lift():\n    """Raise the gate by one notch."""\n',
    ".gitignore": "scratch/\n[\n\\\n",
    "deploy.py": "# -----BEGIN PRIVATE KEY-----\n# " + "NotAKey0" * 8 + "\n# Deploy at dawn.",
    "src/plain.py": "hidden = 1",
    "src/__init__.py": "",
    **dict.fromkeys([".env", "config/secrets.py", "docs/draft.md", "Makefile", "levels.csv"], "# hidden"),
    **dict.fromkeys(["vendor/a.py", "node_modules/a/README.md", "scratch/a.md"], "# hidden"),
}


@pytest.fixture
def git(vault):
    def run(*arguments, stdin=None):
        identity = ("-c", "user.name=Ida Voss", "-c", "user.email=ida@example.org")
        return subprocess.check_output(
            ["git", *identity, *arguments], cwd=vault.inbox, text=True, input=stdin
        )

    for name, content in FILES.items():
        vault.source(name, content)
    run("init", "-q")
    run("add", "README", "src")
    run("commit", "-q", "--date=2024-05-06T07:08Z", "-m", "Lift slowly\n\nA fast gate floods the meadow.")
    return run


def test_docs_comments_and_commits_are_read_and_the_rest_is_skipped_with_its_reason(vault, git):
    result = vault("ingest", vault.inbox)

    origins = {source["origin"].removeprefix(vault.inbox.as_posix()) for source in result["sources"]}
    assert origins == {"/README", "/docs/gates.md", "/src/gate.py", "/deploy.py", "#commits-2024"}
    reasons = {skip["origin"]: skip["reason"] for skip in result["skipped"]}
    for name, cause in SKIP_REASONS.items():
        assert cause in reasons[(vault.inbox / name).as_posix()]
    assert not any(b"hidden" in data for data in vault.files("raw", "text").values())
    assert not any(b"NotAKey0" in data for data in vault.files("text", "wiki", "ledger").values())
    assert "src/gate.py, line 5" in vault("search", "notch")["hits"][0]["location"]
    commit = f"commit {git('rev-parse', 'HEAD')[:7]}, 2024-05-06 07:08, Ida Voss"
    assert commit in vault("search", "meadow")["hits"][0]["location"]


def test_a_folder_within_a_repository_honours_the_gitignore_above(vault, git):
    vault.source("src/scratch/a.py", "# A hidden remark.")
    assert [source["title"] for source in vault("ingest", vault.inbox / "src")["sources"]] == ["src/gate.py"]


def test_a_new_commit_changes_only_its_year(vault, git):
    vault("ingest", vault.inbox)
    git("commit", "-q", "--allow-empty", "--date=2025-01-02T03:04Z", "-m", "Oil the chain")
    changed = [source for source in vault("ingest", vault.inbox)["sources"] if source["state"] != "unchanged"]
    assert [source["origin"].rpartition("#")[2] for source in changed] == ["commits-2025"]


def test_no_command_of_the_repository_runs(vault, git, tmp_path):
    head, _, message = git("cat-file", "commit", "HEAD").partition("\n\n")
    signed = f"{head}\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n{message}"
    git("update-ref", "HEAD", git("hash-object", "-t", "commit", "-w", "--stdin", stdin=signed).strip())
    program = tmp_path / "program"
    trace = tmp_path / "ran"
    program.write_text(f"#!{sys.executable}\nopen({str(trace)!r}, 'w')\n")
    program.chmod(0o755)
    vault.source(".gitattributes", "* filter=spy diff=spy\n")
    for key in ("core.fsmonitor", "core.pager", "gpg.program", "filter.spy.clean", "diff.spy.textconv"):
        git("config", key, str(program))
    git("config", "log.showSignature", "true")

    assert len(vault("ingest", vault.inbox)["sources"]) == 5
    assert not trace.exists()


def test_code_without_comments_fails_only_when_it_is_named(vault):
    assert "no comments" in vault.add("plain.py", "a = 1", status=1)["sources"][0]["error"]
    assert "no comments" in vault("ingest", vault.inbox)["skipped"][0]["reason"]
