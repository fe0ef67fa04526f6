import pytest

from support.empty_vaults import init_vault
from support.scripted_provider import scripted_provider


@pytest.fixture
def vault(built_once):
    """No test here looks at git, so none waits for it."""
    return built_once(init_vault, "--no-git")


@pytest.fixture
def model(monkeypatch, own_home):
    with scripted_provider(monkeypatch) as provider:
        yield provider
