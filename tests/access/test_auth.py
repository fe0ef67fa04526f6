"""The check before every server. Requests go straight to the app, so no test here opens a socket."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from starlette.responses import JSONResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from citewiki import CitewikiError
from citewiki.interfaces.auth import Address, AuthMiddleware, user_of
from support.web_client import HOME, bearer

PUBLIC = "https://wiki.example.org"


async def echo_user(scope, receive, send):
    await JSONResponse({"user": user_of(scope)})(scope, receive, send)


def client_of(vault, url=HOME, **address):
    return TestClient(AuthMiddleware(echo_user, vault.root, Address(**address)), url, follow_redirects=False)


def test_with_no_users_a_loopback_server_is_the_owners_until_one_is_added(vault, add_user):
    client = client_of(vault)
    assert client.post("/any").json() == {"user": None}
    assert client.get("/any", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 403

    secret = add_user("ana")
    assert client.get("/any").status_code == 401
    assert client.get("/any", headers=bearer(secret)).json() == {"user": "ana"}
    assert client.get("/any", headers=bearer(secret)).headers["cache-control"] == "no-store"
    assert client.get("/health").json() == {"ok": True}
    with pytest.raises(WebSocketDisconnect), client.websocket_connect("/any"):
        pass


@pytest.mark.parametrize(
    "address",
    [{"host": "0.0.0.0"}, {"host": "::"}, {"host": ""}, {"host": "wiki.test"}, {"public_url": PUBLIC}],
)
def test_others_cannot_reach_a_server_until_users_exist(vault, add_user, address):
    with pytest.raises(CitewikiError, match="no users"):
        client_of(vault, **address)
    add_user("ana")
    assert client_of(vault, **address).get("/").status_code == 401


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("GET", {"Host": "localhost:8000"}, 200),
        ("GET", {"Host": "[::1]:8000"}, 200),
        ("GET", {"Host": "stranger.test:8000"}, 403),
        ("GET", {"Host": "127.0.0.1.stranger.test"}, 403),
        ("GET", {"Host": "stranger.test@127.0.0.1"}, 403),
        ("GET", {"Host": "["}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site"}, 200),
        ("GET", {"Origin": "http://stranger.test"}, 403),
        ("POST", {"Origin": HOME}, 200),
        ("POST", {"Origin": "null", "Sec-Fetch-Site": "same-origin"}, 200),
        ("POST", {"Origin": "null"}, 403),
        ("POST", {"Origin": "http://127.0.0.1:9000", "Sec-Fetch-Site": "same-site"}, 403),
        ("DELETE", {"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_a_strangers_page_gets_nothing(vault, method, headers, status):
    assert client_of(vault).request(method, "/any", headers=headers).status_code == status


def test_a_browser_signs_in_and_out_behind_a_tls_proxy(vault, add_user):
    secret = add_user("ana")
    client = client_of(vault, PUBLIC, public_url=PUBLIC)
    sign_in_url = client.get("/wiki/A b?x=1", headers={"Accept": "text/html"}).headers["location"]
    assert 'value="/wiki/A%20b?x=1"' in client.get(sign_in_url).text

    signed_in = client.post(
        "/sign-in", data={"token": f" {secret}\n", "next": "/wiki/A"}, headers={"Origin": PUBLIC}
    )
    cookie = signed_in.headers["set-cookie"]
    assert signed_in.headers["location"] == "/wiki/A"
    assert all(part in cookie for part in ("__Host-", "HttpOnly", "Secure", "SameSite=lax"))
    assert secret not in cookie
    assert client.get("/any").json() == {"user": "ana"}

    client.post("/sign-out")
    assert client.get("/any", headers={"Cookie": cookie.partition(";")[0]}).status_code == 401
    for elsewhere in ("//stranger.test", "/\\stranger.test", "/\t/stranger.test", "https://stranger.test"):
        assert client.post("/sign-in", data={"token": secret, "next": elsewhere}).headers["location"] == "/"
    assert client.post("/sign-in", data={"token": "x" * 100_000}).status_code == 413


def users_file(vault):
    return Path(vault("users", "list")["file"])


@pytest.mark.parametrize(
    ("end_access", "status"),
    [
        (lambda vault: vault("users", "revoke", "ana"), 401),
        (lambda vault: vault("users", "remove", "ana"), 401),
        (lambda vault: users_file(vault).unlink(), 401),
        (lambda vault: users_file(vault).write_text("{"), 503),
    ],
)
def test_access_ends_with_the_next_request_and_the_server_stays_closed(vault, add_user, end_access, status):
    secret = add_user("ana")
    client = client_of(vault)
    client.post("/sign-in", data={"token": secret})
    shutil.rmtree(vault.root / ".citewiki")
    assert client.get("/any").json() == {"user": "ana"}

    end_access(vault)

    assert client.get("/any").status_code == status
    assert client.get("/any", headers=bearer(secret)).status_code == status


def test_one_token_expires_or_is_revoked_and_another_goes_on(vault, add_user):
    expired = add_user("ana", expires=1e-9)
    revoked = vault("users", "token", "ana", "--expires", 1)
    lasting = vault("users", "token", "ana", "--expires", 1)
    vault("users", "revoke", "ana", revoked["user"]["tokens"][-1]["id"])
    client = client_of(vault)

    assert client.get("/", headers=bearer(expired)).status_code == 401
    assert client.get("/", headers=bearer(revoked["token"])).status_code == 401
    assert client.get("/", headers=bearer(lasting["token"])).status_code == 200


def test_wrong_tokens_are_limited_for_each_client(vault, add_user, monkeypatch):
    monkeypatch.setattr("citewiki.interfaces.auth.rate_limit.time", SimpleNamespace(monotonic=lambda: 0))
    used_token = add_user("ana")
    unused_token = add_user("ben")
    client = client_of(vault)
    client.get("/", headers=bearer(used_token))

    statuses = []
    for number in range(11):
        statuses.append(client.post("/sign-in", data={"token": f"guess {number}"}).status_code)

    assert statuses == [401] * 10 + [429]
    assert int(client.get("/", headers=bearer(unused_token)).headers["retry-after"]) > 0
    assert client.get("/", headers=bearer(used_token)).status_code == 200
    other_client = TestClient(client.app, HOME, client=("other", 1))
    assert other_client.get("/", headers=bearer(unused_token)).status_code == 200
