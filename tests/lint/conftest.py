import pytest

from support import scripted
from support.sample_sources import FERRY


@pytest.fixture
def filled(vault):
    vault("config", "git", "false")
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    return vault
