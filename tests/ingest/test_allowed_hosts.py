"""For a user, only allowed hosts are contacted. One loopback server under two names stands for two hosts."""

import pytest

PAGE = "# Notes\n\nZorvane is a ferry.\n"


@pytest.fixture
def fetch_as_user(vault):
    vault("users", "add", "ana", "--role", "contributor")
    return lambda address: vault("ingest", address, "--user", "ana", status=None)["sources"][0]


def test_a_host_is_fetched_only_while_it_is_allowed(vault, site, fetch_as_user):
    address = site.serve("/notes.md", PAGE, "text/markdown")
    vault("hosts", "allow", "127.0.0.1")
    assert f"hosts allow 127.0.0.1:{site.server_port}" in fetch_as_user(address)["error"]
    assert site.requested_paths == []

    vault("hosts", "allow", site.root)
    assert fetch_as_user(address)["state"] == "added"

    vault("hosts", "remove", site.root)
    assert fetch_as_user(address)["state"] == "failed"


def test_a_redirect_to_another_host_is_not_followed(vault, site, fetch_as_user):
    vault("hosts", "allow", site.root)
    other_host_address = site.serve("/inner.md", PAGE, "text/markdown").replace("127.0.0.1", "localhost")

    assert "localhost" in fetch_as_user(site.serve("/go", status=302, Location=other_host_address))["error"]
    assert site.requested_paths == ["/go"]


def test_fetching_the_address_of_a_closed_source_leaves_that_source_alone(vault, site, fetch_as_user):
    vault("hosts", "allow", site.root)
    address = site.serve("/notes.md", PAGE, "text/markdown")
    closed_source = vault("ingest", address, "--access", "hr")["sources"][0]

    users_source = fetch_as_user(address)

    assert (users_source["state"], users_source["text_path"]) == ("added", closed_source["text_path"])
    assert (
        [source["id"] for source in vault("access", "list")["sources"]]
        == [closed_source["id"]]
        != [users_source["id"]]
    )
    assert fetch_as_user(address)["state"] == "unchanged"
