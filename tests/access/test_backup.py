"""The backup script and the restore of docs/guides/server.md."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import scripted, scripted_sources
from support.web_server import serving

SCRIPT = Path(__file__).parents[2] / "examples/server/backup.py"
LETTER = "The Harbour Office reads odile@harbour.example daily."


def back_up(vault, archive):
    subprocess.run([sys.executable, SCRIPT, vault.root, archive], check=True)


def lose_and_restore(vault, archive):
    shutil.rmtree(vault.root)
    shutil.rmtree(os.environ["XDG_CONFIG_HOME"], ignore_errors=True)
    subprocess.run(["tar", "-xzf", archive, "-C", "/"], check=True, capture_output=True)


def test_a_running_server_is_restored_with_its_users_key_marks_and_pending_work(vault, add_user, tmp_path):
    def state():
        commands = [("audit", "--head"), ("users", "list"), ("config",), ("claims",)]
        unread = vault("digest", "--user", "ana")["items"]
        return vault.files(), vault.git("log"), unread, [vault(*command).json for command in commands]

    secret = add_user("ana")
    archive = tmp_path / "wiki.tar.gz"
    vault.add("trial.md", scripted_sources.TRIAL)
    vault("config", "parallel", "2")
    assert vault("digest", "--user", "ana", "--mark-read")["items"]
    vault.add("letter.md", LETTER, "--mask", "--model", "agent", status=3)
    key = Path(os.environ["XDG_CONFIG_HOME"], "citewiki/mask.key")
    before = state()
    old_key = key.read_bytes()
    with serving(vault, os.environ):
        back_up(vault, archive)
    assert archive.stat().st_mode & 0o077 == 0

    lose_and_restore(vault, archive)
    assert vault("verify")["ok"]
    assert (state(), key.read_bytes()) == (before, old_key)
    with serving(vault, os.environ) as server:
        assert server.http.get("/api/pages").status_code == 401
        assert server.http.post("/sign-in", data={"token": secret}).status_code == 303
        assert server.http.get("/api/search", params={"q": "flywheel"}).json()["hits"]
    scripted.answer_all(vault)
    assert "odile@harbour.example" in vault.page("Harbour Office")


def test_a_backup_of_an_interrupted_commit_is_finished_after_the_restore(vault, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("citewiki.store.journal.finish", lambda vault: [])
        vault.add("letter.md", LETTER)
    assert not vault.files("text")
    back_up(vault, tmp_path / "wiki.tar.gz")
    lose_and_restore(vault, tmp_path / "wiki.tar.gz")
    assert vault("verify")["ok"]
    assert LETTER in vault.read("text/letter.md")
