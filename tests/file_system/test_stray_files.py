"""What sync tools and file managers leave in ledger/ is reported, and never read."""

import shutil

from support.sample_sources import FERRY, FUEL, assert_sound

COPY_NAMES = ("{} (conflicted copy)", "{}.sync-conflict-20240102-K3X", "{} 2", "{}-laptop", "{}backup")


def test_conflict_copies_of_an_older_ledger_change_nothing(vault):
    vault.add("ferry.md", FERRY)
    older_ledger = vault.files("ledger")
    vault.add("ferry.md", FERRY.replace("forty", "ninety"), "--access", "crew")
    before = vault.files("wiki", "text")
    head = vault("audit", "--head")["head"]
    copies = []
    for path, data in older_ledger.items():
        file = vault.root / path
        for name in COPY_NAMES:
            copy = file.with_stem(name.format(file.stem))
            copy.write_bytes(data)
            copies.append(copy)
    paths = {copy.relative_to(vault.root).as_posix() for copy in copies}

    shutil.rmtree(vault.root / ".citewiki")
    warnings = vault("rebuild")["warnings"]
    assert {warning.partition(": ")[0] for warning in warnings} == paths
    assert (vault.files("wiki", "text"), vault("audit", "--head")["head"]) == (before, head)
    assert "crew" in vault("access", "list").stdout
    assert {problem["path"] for problem in vault("verify", status=1)["problems"]} == paths

    vault.add("fuel.md", FUEL)
    assert paths.isdisjoint(vault.git("ls-files", "-z").split("\0"))
    for copy in copies:
        copy.unlink()
    assert_sound(vault)


def test_a_copy_of_a_whole_folder_is_not_read(vault):
    vault.add("ferry.md", FERRY)
    (shard,) = (vault.root / "ledger/sources").iterdir()
    shutil.copytree(shard, shard.with_name(f"{shard.name} (1)"))
    vault("remove", "ferry.md")
    vault("rebuild")
    assert vault("claims")["claims"] == []
    assert len(vault("verify", status=1)["problems"]) == 1


def test_a_file_managers_file_is_named_and_fails_nothing(vault):
    vault.write("ledger/heads/desktop.ini", "[.ShellClassInfo]\n")
    vault.add("ferry.md", FERRY)
    assert "ledger/heads/desktop.ini" in vault.plain("verify").stdout
    assert (vault.root / "ledger/heads/desktop.ini").exists()
