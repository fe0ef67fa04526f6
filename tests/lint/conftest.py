import pytest

from support import scripted
from support.empty_vaults import init_vault
from support.sample_sources import FERRY


@pytest.fixture
def vault(built_once):
    """No test here looks at git, so none waits for it."""
    return built_once(init_vault, "--no-git")


@pytest.fixture
def ferry_vault(built_once):
    """The scripted model has written pages on the ferry and its town."""
    return built_once(build_ferry_vault)


def build_ferry_vault(root):
    vault = init_vault(root, "--no-git")
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    return vault
