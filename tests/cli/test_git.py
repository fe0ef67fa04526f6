"""One commit for each operation, with citewiki's own changes and no others."""

from support import scripted
from support.cli_driver import Driver
from support.sample_sources import FERRY, FUEL, REPAIRS, assert_sound, commits, states

GIT_IDENTITY = ("-c", "user.name=Reader", "-c", "user.email=reader@example.org")


def clone(vault):
    copy = Driver(vault.root.with_name("clone"))
    copy.git("clone", "-c", "core.autocrlf=true", "--quiet", vault.root, ".")
    return copy


def test_each_operation_that_changes_the_wiki_is_one_commit_with_no_identity_set(vault):
    vault.add("ferry.md", FERRY)
    for arguments in (["lint"], ["query", "What is Zorvane?"], ["rebuild"], ["ingest", vault.inbox]):
        vault(*arguments)
    assert len(commits(vault)) == 2
    vault("ingest", vault.source("fuel.md", FUEL), vault.source("repairs.md", REPAIRS))
    assert commits(vault)[:2] == ["ingest: 2 sources", "ingest: Ferry notes"]
    assert "What is Zorvane?" in vault.git("show", "HEAD:wiki/log.md")
    assert vault.git("status", "--porcelain") == ""


def test_the_users_identity_is_used_and_their_hooks_and_signing_are_no_obstacle(vault):
    for key, value in (("user.name", "Reader"), ("user.email", "r@example.org"), ("commit.gpgsign", "true")):
        vault.git("config", key, value)
    (vault.root / ".git/hooks").mkdir(exist_ok=True)
    for hook in ("pre-commit", "reference-transaction"):
        vault.write(f".git/hooks/{hook}", "#!/bin/sh\nexit 1\n")
        (vault.root / ".git/hooks" / hook).chmod(0o755)
    vault.add("ferry.md", FERRY)
    assert vault.git("log", "-1", "--format=%an %s") == "Reader ingest: Ferry notes\n"


def test_the_users_staged_changed_and_untracked_work_is_left_as_it_is(vault):
    vault.write("staged.md", "one")
    vault.git("add", "staged.md")
    vault.write("staged.md", "two")
    vault.write("AGENTS.md", vault.read("AGENTS.md") + "\n")
    vault.write("wiki/draft.md", "mine")
    vault.write("raw/later.md", FUEL)
    status = vault.git("status", "--porcelain")
    vault.write("raw/ferry.md", FERRY)
    vault("ingest", "raw/ferry.md")
    assert vault.git("status", "--porcelain") == status
    assert vault.git("show", ":staged.md") == "one"
    assert vault.git("show", "HEAD:raw/ferry.md") == FERRY


def test_what_the_user_ignores_is_not_committed(vault):
    vault.write(".gitignore", vault.read(".gitignore") + "raw/\n")
    assert vault.add("ferry.md", FERRY)["warnings"] == []
    assert vault.git("ls-files", "raw") == "raw/.gitkeep\n"


def test_a_vault_inside_another_repository_makes_no_commit(tmp_path):
    project = Driver(tmp_path / "project")
    project.git("init", "--quiet")
    project.git(*GIT_IDENTITY, "commit", "--allow-empty", "-m", "Start")
    assert "another git repository" in project.plain("init", "docs").stdout
    Driver(project.root / "docs").add("ferry.md", FERRY)
    assert not (project.root / "docs/.git").exists()
    assert (commits(project), project.git("ls-files")) == (["Start"], "")


def test_git_can_be_left_out_or_turned_off_and_catches_up_when_turned_on(new_vault):
    assert not (new_vault("--no-git").root / ".git").exists()
    vault = new_vault()
    vault("config", "git", "false")
    vault.add("ferry.md", FERRY)
    assert len(commits(vault)) == 1
    vault("config", "git", "true")
    vault.add("fuel.md", FUEL)
    assert vault.git("status", "--porcelain") == ""
    assert_sound(clone(vault))


def test_without_git_all_works_and_a_later_repository_gets_everything(tmp_path, monkeypatch):
    vault = Driver(tmp_path / "vault")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path / "nothing"))
        assert "git is not installed" in vault.plain("init").stdout
        vault.add("ferry.md", FERRY)
    vault.git("init", "--quiet")
    vault.add("fuel.md", FUEL)
    assert vault.git("status", "--porcelain") == ""


def test_a_failing_git_is_reported_and_the_next_commit_holds_what_it_missed(vault, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path / "nothing"))
        assert "git failed" in vault.plain("ingest", vault.source("ferry.md", FERRY)).stdout
    vault.write(".git/index.lock", "")
    assert "index.lock" in vault.add("fuel.md", FUEL)["warnings"][0]
    (vault.root / ".git/index.lock").unlink()
    vault.add("repairs.md", REPAIRS)
    assert vault.git("status", "--porcelain") == ""


def test_a_fresh_clone_needs_no_model_call(vault, tmp_path):
    vault.write("raw/ferry.md", FERRY.replace("\n", "\r\n"))
    scripted.ingest(vault)
    copy = clone(vault)
    log = tmp_path / "tasks"
    assert states(copy("ingest", "--model", scripted.model(log=log))) == {"ferry.md": "unchanged"}
    assert copy("pages").json == vault("pages").json
    assert (copy.git("status", "--porcelain"), scripted.logged(log)) == ("", [])
    assert_sound(copy)


def test_commands_follow_a_checkout_of_an_older_commit(vault):
    vault.add("ferry.md", FERRY)
    vault.add("fuel.md", FUEL)
    vault.git("reset", "--hard", "HEAD~")
    assert "diesel" not in vault("claims").stdout
    assert states(vault.add("fuel.md", FUEL)) == {"fuel.md": "added"}
    assert_sound(vault)
