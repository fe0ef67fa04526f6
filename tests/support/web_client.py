"""A client that calls the reader and the API in this process, through the check of who is asking."""

from starlette.testclient import TestClient

from citewiki import Wiki
from citewiki.interfaces.auth import Address, AuthMiddleware
from citewiki.interfaces.web.app import create_app

HOME = "http://127.0.0.1:8000"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def web_client(vault, token=None, **wiki_options):
    app = AuthMiddleware(create_app(Wiki(vault.root, **wiki_options)), vault.root, Address())
    return TestClient(app, HOME, headers=bearer(token) if token else None)
