"""`users`: roles, tokens, and where they are kept."""

import inspect
import shutil
from pathlib import Path

import pytest

from citewiki import CitewikiError, Wiki
from support.sample_sources import FERRY, records


def test_users_are_added_changed_and_removed(vault):
    vault("users", "add", " Zoë ", "--role", "contributor", "--group", "HR, legal", "--group", "hr")
    vault("users", "add", "ben")
    assert vault("users", "change", "ZOË", "--role", "reviewer")["user"]["groups"] == ["hr", "legal"]
    vault("users", "change", "ben", "--group", "sales")
    vault("users", "change", "zoe\u0308", "--no-groups")

    listed = [(user["name"], user["role"], user["groups"]) for user in vault("users", "list")["users"]]
    assert listed == [("ben", "reader", ["sales"]), ("zoë", "reviewer", [])]

    vault("users", "remove", "ben")
    assert vault("pages", "--user", "ben", status=2)["error"]["code"] == "unknown-user"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["users", "add", "Ana"], "bad-user"),
        (["users", "add", "../up"], "bad-name"),
        (["users", "add", ""], "bad-name"),
        (["users", "add", "ben", "--expires", "0"], "bad-user"),
        (["users", "add", "ben", "--expires", "nan"], "bad-user"),
        (["users", "revoke", "ana", "0000"], "bad-user"),
        (["users", "change", "ana"], "usage"),
        (["users", "token", "anna"], "unknown-user"),
        (["users", "add", "ben", "--user", "ana"], "forbidden"),
        (["pages", "--user", ""], "unknown-user"),
        (["hosts", "allow", "*"], "bad-host"),
        (["hosts", "remove", "example.org"], "bad-host"),
        (["ingest", "--access", ""], "bad-name"),
    ],
)
def test_bad_input_changes_nothing(vault, add_user, arguments, code):
    add_user("ana", "reviewer")
    before = vault.files(), vault("users", "list").json

    assert vault(*arguments, status=2)["error"]["code"] == code
    assert (vault.files(), vault("users", "list").json) == before


def test_a_token_is_stored_nowhere_and_its_hash_outside_the_vault(vault, add_user):
    secret = add_user("ana")
    shutil.rmtree(vault.root / ".citewiki")
    listed = vault("users", "list")
    file = Path(listed["file"])

    assert [user["name"] for user in listed["users"]] == ["ana"]
    assert not file.is_relative_to(vault.root)
    assert not any(secret[3:].encode() in data for data in (file.read_bytes(), *vault.files(".").values()))


def test_each_change_of_rights_is_audited(vault, add_user):
    vault.add("ferry.md", FERRY)
    add_user("ana", "admin")
    for arguments in (
        ("users", "add", "ben"),
        ("users", "change", "ben", "--role", "reviewer"),
        ("users", "change", "ben", "--role", "reviewer"),
        ("users", "token", "ben"),
        ("users", "revoke", "ben"),
        ("users", "remove", "ben"),
        ("hosts", "allow", "https://Example.org/page"),
        ("access", "close", "ferry", "hr"),
    ):
        vault(*arguments, "--user", "ana")

    verbs = []
    for entry in records(vault, "operations"):
        if entry.get("by") == "ana":
            verbs.append(entry["what"].split()[0] if entry["kind"] == "rights" else entry["kind"])
    assert sorted(verbs) == ["access", "add", "allow", "change", "issue", "remove", "revoke"]
    assert vault("hosts", "list")["hosts"] == ["example.org"]
    vault("verify")


def test_every_method_refuses_the_roles_below_its_own(vault, add_user):
    roles = ["reader", "contributor", "reviewer", "admin"]
    for role in roles:
        add_user(role, role)
    methods = []
    for name, function in inspect.getmembers(Wiki, inspect.isfunction):
        if not name.startswith("_") and "self" in inspect.signature(function).parameters:
            methods.append((name, function))

    for name, method in methods:
        for role in roles[: roles.index(method.role)]:
            with pytest.raises(CitewikiError, match=f"needs {method.role}"):
                getattr(Wiki(vault.root, user=role), name)()
    assert {method.role for _, method in methods} == set(roles)


def test_a_reader_saves_no_answer(vault, add_user):
    vault.add("ferry.md", FERRY)
    add_user("ana")
    query = ("query", "How many passengers does Zorvane carry?", "--user", "ana")

    assert vault(*query)["statements"]
    assert vault(*query, "--save", status=2)["error"]["code"] == "forbidden"
