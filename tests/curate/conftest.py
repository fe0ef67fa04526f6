import shutil

import pytest

from support.empty_vaults import init_vault


@pytest.fixture
def vault(built_once):
    """No test here looks at git, so none waits for it."""
    return built_once(init_vault, "--no-git")


@pytest.fixture
def assert_lasts():
    """Return a function that runs a check now, after `refresh`, and after a rebuild with no index."""

    def run_checks(vault, check):
        check()
        vault("refresh")
        check()
        files = vault.files("wiki", "text")
        shutil.rmtree(vault.root / ".citewiki")
        vault("rebuild")
        assert vault.files("wiki", "text") == files
        check()
        findings = vault("lint", status=None)["findings"]
        assert [finding for finding in findings if finding["severity"] == "error"] == []
        assert vault("verify")["ok"]

    return run_checks
