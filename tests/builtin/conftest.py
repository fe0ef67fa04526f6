import pytest

from support.empty_vaults import init_vault


@pytest.fixture
def vault(built_once):
    """No test here looks at git, so none waits for it."""
    return built_once(init_vault, "--no-git")
