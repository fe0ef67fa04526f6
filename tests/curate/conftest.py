import shutil

import pytest


@pytest.fixture
def outlives():
    """Checks that a state holds now, and after `refresh`, `rebuild` and the loss of the index."""

    def check(vault, holds):
        holds()
        vault("refresh")
        holds()
        files = vault.files("wiki", "text")
        shutil.rmtree(vault.root / ".citewiki")
        vault("rebuild")
        assert vault.files("wiki", "text") == files
        holds()
        assert [own for own in vault("lint", status=None)["findings"] if own["severity"] == "error"] == []
        assert vault("verify")["ok"]

    return check
