import tarfile
from pathlib import Path

import pytest

from support.cli_driver import Driver

VAULTS = Path(__file__).parent / "vaults"


@pytest.fixture
def stored_vault(tmp_path, monkeypatch):
    """Return a function that unpacks a stored vault, and commits it as it is."""
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Fictional Person")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "person@example.org")

    def unpack(name):
        with tarfile.open(VAULTS / f"{name}.tar.gz") as archive:
            archive.extractall(tmp_path, filter="data")
        vault = Driver(tmp_path / "vault")
        vault.git("init", "--quiet")
        vault.git("add", "--all")
        vault.git("commit", "--quiet", "--message", "As it was stored")
        return vault

    return unpack
