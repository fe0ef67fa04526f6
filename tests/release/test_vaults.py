"""A vault stored by any release opens, whole, in this one."""

import json
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from citewiki.store.vault import FORMAT
from support.cli_driver import Driver
from support.sample_sources import FERRY
from support.vault_snapshot import knowledge

STORED = Path(__file__).parent / "vaults"
TOOL = Path(__file__).parents[2] / "tools/sample_vault.py"


@pytest.fixture(scope="module", params=range(1, FORMAT + 1), ids="format-{}".format)
def snapshot_file(request, tmp_path_factory):
    """The file of what a vault knows, beside its archive. Only the latest format may be unreleased."""
    name = f"format-{request.param}.json"
    if request.param < FORMAT or (STORED / name).exists():
        return STORED / name
    folder = tmp_path_factory.mktemp("unreleased")
    subprocess.run([sys.executable, TOOL, folder], check=True)
    return folder / name


def unpack(snapshot_file, folder):
    with tarfile.open(snapshot_file.with_suffix(".tar.gz")) as archive:
        archive.extractall(folder, filter="data")
    return Driver(folder / "vault")


def test_a_stored_vault_opens_whole_and_goes_on(snapshot_file, tmp_path):
    vault = unpack(snapshot_file, tmp_path)
    snapshot = json.loads(snapshot_file.read_bytes())
    assert all(snapshot.values())
    assert knowledge(vault) == snapshot
    assert vault("verify")["ok"]
    assert "salt air" in vault("search", "corroded bearing")["hits"][0]["text"]
    assert vault("undo")["operation"]
    vault("undo")
    vault("rebuild")
    assert knowledge(vault) == snapshot
    assert {source["state"] for source in vault("ingest")["sources"]} == {"unchanged"}
    vault.add("ferry.md", FERRY)
    assert "My own remark." in vault.page("Flywheel")
    assert "45 seconds" in vault.page("Flywheel").partition("## More from the sources")[0]
    assert [finding for finding in vault("lint")["findings"] if finding["severity"] == "error"] == []
    assert vault("verify")["ok"]


def test_the_top_level_keys_of_json_output_stay(snapshot_file, tmp_path):
    """The reference lists the records. These keys are the command line's own."""
    vault = unpack(snapshot_file, tmp_path)
    cases = {
        ("init",): {"vault", "created", "warnings"},
        ("pages",): {"pages"},
        ("show", "Flywheel"): {"markdown"},
        ("claims",): {"claims"},
        ("search", "bearing"): {"hits", "warnings"},
        ("conflicts",): {"conflicts"},
        ("decisions",): {"decisions"},
        ("lint",): {"findings"},
        ("config",): {"settings", "file"},
        ("audit", "--head"): {"head"},
        ("access", "list"): {"sources"},
        ("hosts", "list"): {"hosts"},
        ("users", "add", "ana"): {"user", "token"},
        ("users", "list"): {"users", "file"},
        ("users", "remove", "ana"): {"user"},
        ("tasks", "list"): {"tasks"},
        ("review", "list"): {"proposals"},
        ("doctor",): {"ok", "checks"},
    }
    for command, keys in cases.items():
        assert keys <= vault(*command).json.keys(), command
