"""Redirects to local addresses. All servers are on loopback, and 127.0.0.2 plays a public address."""

import os
import socket

import pytest

from citewiki.operations.ingest.fetch import redirects

PUBLIC = "127.0.0.2"
LOCAL = "127.0.0.1"
PAGE = "<title>Weirs</title><p>The Elbe has forty weirs.</p>"


@pytest.fixture(autouse=True)
def dns_answers(monkeypatch, site):
    """For each name, the answers to its look-ups in turn. The last one stays, and None is a failure."""
    answers = {"news.test": [PUBLIC], "mirror.test": [PUBLIC], "inner.test": [LOCAL]}
    answers |= {PUBLIC: [PUBLIC], LOCAL: [LOCAL]}

    def look_up(host, port, *_, **__):
        addresses = answers.get(host.decode() if isinstance(host, bytes) else host, [None])
        address = addresses.pop(0) if len(addresses) > 1 else addresses[0]
        if address is None:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (address, port or 0))]

    for variable in list(os.environ):
        if variable.lower().endswith("_proxy"):
            monkeypatch.delenv(variable)
    real_is_local = redirects.is_local_address
    monkeypatch.setattr(
        redirects, "is_local_address", lambda address: address != PUBLIC and real_is_local(address)
    )
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return answers


def url_at(name, server, path):
    return f"http://{name}:{server.server_port}{path}"


def ingest_address(vault, address):
    return vault("ingest", address, status=None)["sources"][0]


@pytest.mark.parametrize("answers", [[LOCAL], [PUBLIC, LOCAL], [None, LOCAL]])
def test_a_public_server_cannot_redirect_to_a_name_that_connects_locally(
    vault, site, second_site, dns_answers, answers
):
    dns_answers["inner.test"] = list(answers)
    site.serve("/page", PAGE)
    second_site.serve("/go", status=302, Location=url_at("inner.test", site, "/page"))

    assert (
        "local address inner.test" in ingest_address(vault, url_at("news.test", second_site, "/go"))["error"]
    )
    assert site.requested_paths == []


def test_a_local_start_does_not_let_a_public_server_redirect_back(vault, site, second_site):
    second_site.serve("/back", status=302, Location=site.serve("/page", PAGE))
    start = site.serve("/out", status=302, Location=url_at("news.test", second_site, "/back"))

    assert "local address" in ingest_address(vault, start)["error"]
    assert site.requested_paths == ["/out"]


def test_redirects_between_public_servers_and_between_local_ones_are_followed(vault, site, second_site):
    for server, first, second in ((second_site, "news.test", "mirror.test"), (site, "inner.test", LOCAL)):
        server.serve("/page", PAGE)
        server.serve("/go", status=302, Location=url_at(second, server, "/page"))
        assert ingest_address(vault, url_at(first, server, "/go"))["state"] == "added"


def test_a_local_proxy_is_not_taken_for_the_server(vault, site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.root)
    site.serve("http://mirror.test/page", PAGE)
    site.serve("http://news.test/on", status=302, Location="http://mirror.test/page")
    site.serve("http://news.test/in", status=302, Location="http://inner.test/page")

    assert ingest_address(vault, "http://news.test/on")["state"] == "added"
    assert "local address" in ingest_address(vault, "http://news.test/in")["error"]
    assert "http://inner.test/page" not in site.requested_paths


@pytest.mark.parametrize(
    "address", ["127.0.0.1", "::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"]
)
def test_each_form_of_the_loopback_address_is_local(address):
    assert redirects.is_local_address(address)
