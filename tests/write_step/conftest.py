import pytest

from support.scripted_provider import scripted_provider


@pytest.fixture
def model(monkeypatch, own_home):
    with scripted_provider(monkeypatch) as provider:
        yield provider
