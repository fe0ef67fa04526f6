"""A vault that has had users is not served until they are restored, replaced or reset."""

import os
import shutil
from pathlib import Path

import pytest

from citewiki import CitewikiError
from support.cli_driver import Driver
from support.web_client import bearer, web_client

PAY = "# Pay\n\nThe harbour master earns 4711 crowns.\n"


def move(vault):
    return Driver(vault.root.rename(vault.root.with_name("moved")))


def copy(vault):
    return Driver(shutil.copytree(vault.root, vault.root.with_name("copied")))


def clone(vault):
    vault.git("clone", "--quiet", ".", "../cloned")
    return Driver(vault.root.with_name("cloned"))


def users_check(vault):
    return next(check for check in vault("doctor", status=None)["checks"] if check["name"] == "users")


def assert_refused(vault):
    with pytest.raises(CitewikiError, match="users restore"):
        web_client(vault)
    assert users_check(vault)["state"] == "problem"


@pytest.mark.parametrize("relocate", [move, copy, clone])
def test_a_relocated_vault_is_not_served_until_its_users_are_restored(vault, add_user, relocate):
    vault.add("pay.md", PAY, "--access", "hr")
    outsider = bearer(add_user("ana"))
    old_file = Path(vault("users", "list")["file"])
    other = relocate(vault)
    other("hosts", "allow", "example.org")
    assert_refused(other)
    assert other("users", "restore", "nowhere", status=2)["error"]["code"] == "bad-user"

    assert [user["name"] for user in other("users", "restore", vault.root)["users"]] == ["ana"]

    client = web_client(other)
    assert client.get("/api/search?q=crowns").status_code == 401
    assert client.get("/api/search?q=crowns", headers=outsider).json()["hits"] == []
    assert users_check(other)["state"] == "ok"
    assert old_file.exists() == vault.root.exists()


@pytest.mark.parametrize("command", [["serve"], ["mcp", "--http"]])
def test_neither_server_starts_in_a_moved_vault(vault, add_user, command):
    add_user("ana")
    with move(vault).spawn(*command, "--port", 0, "--json") as process:
        first_line = process.stdout.readline()
        process.kill()
    assert "users-missing" in first_line


def test_users_come_from_the_file_of_another_machine(vault, add_user, tmp_path):
    add_user("ana")
    saved = shutil.copy(vault("users", "list")["file"], tmp_path / "users.json")
    shutil.rmtree(os.environ["XDG_CONFIG_HOME"])
    assert_refused(vault)
    vault("users", "restore", saved)
    assert web_client(vault).get("/api/pages").status_code == 401
    for words in (["restore", saved], ["reset"]):
        assert vault("users", *words, status=2)["error"]["code"] == "bad-user"


def test_a_reset_opens_one_clone_and_only_until_users_are_added(vault, add_user):
    add_user("ana")
    other = clone(vault)
    other("users", "reset")
    client = web_client(other)
    assert client.get("/api/pages").status_code == 200
    assert_refused(copy(other))

    add_user("ben")
    other.git("pull", "--quiet")
    assert client.get("/api/pages").status_code == 401
    assert_refused(other)


def test_removing_the_last_user_opens_nothing(vault, add_user):
    add_user("ana")
    vault("users", "remove", "ana")
    with pytest.raises(CitewikiError, match="users reset"):
        web_client(vault)
    assert users_check(vault)["state"] == "note"
    vault("users", "reset")
    assert web_client(vault).get("/api/pages").status_code == 200


def test_a_vault_that_never_had_users_moves_freely(vault):
    vault("hosts", "allow", "example.org")
    assert web_client(move(vault)).get("/api/pages").status_code == 200
