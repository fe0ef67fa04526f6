"""A received vault's symbolic links bring in no file from elsewhere."""

import pytest

from support import scripted
from support.cli_driver import Driver

SECRET = "The safe's code is Kestrel 4471."


@pytest.mark.parametrize("name", ["AGENTS.md", "schemas/extra.md"])
def test_a_linked_schema_reaches_no_model(vault, tmp_path, name):
    outside_file = tmp_path / "diary.md"
    outside_file.write_text(f"## Applies to\n\n- raw\n\n## Purpose\n\n{SECRET}\n")
    link = vault.root / name
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(outside_file)
    log = tmp_path / "tasks"

    result = vault.add("ferry.md", "The Lumen leaves at six.", "--model", scripted.model(log=log), status=2)

    assert name in result.stdout + result.stderr
    assert scripted.logged(log) == []


def test_a_linked_page_of_an_adopted_wiki_is_not_searched_or_shown(tmp_path):
    outside_file = tmp_path / "diary.md"
    outside_file.write_text(f"# Diary\n\n{SECRET}\n")
    vault = Driver(tmp_path / "vault")
    (vault.root / "wiki").mkdir()
    vault.write("wiki/Lumen.md", "# Lumen\n\nThe Lumen leaves at six.\n")
    vault("adopt", ".")
    (vault.root / "wiki/Diary.md").symlink_to(outside_file)

    assert "at six" in vault("show", "Lumen").stdout
    assert "4471" not in vault("search", "Kestrel safe code", status=None).stdout
    assert "4471" not in vault("show", "Diary", status=None).stdout
