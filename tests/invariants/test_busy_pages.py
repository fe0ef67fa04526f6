"""A page with very many sources, and a large index, go on in parts that keep every invariant."""

import re
import shutil

import pytest

from support import scripted
from support.cli_driver import Driver
from support.sample_sources import assert_sound

REPORTS = 170


def report(number, crates=None):
    crates = crates or 3 * number
    return (
        f"# Quay report {number}\n\n"
        f"The crew of Zorvane Works unloaded {crates} crates of cargo{number} at berth{number} before noon. "
        f"Later that day Zorvane Works sent invoice{number} to the keeper of warehouse{number}, "
        "who filed it with the other papers of that long and busy week.\n"
    )


def build_busy_vault(root):
    vault = Driver(root)
    vault("init", "--no-git")
    (vault.root / "raw").mkdir(exist_ok=True)
    for number in range(1, REPORTS + 1):
        vault.write(f"raw/{number:03}.md", report(number))
    vault("ingest")
    return vault


@pytest.fixture
def busy_vault(built_once):
    return built_once(build_busy_vault)


def parts(vault):
    files = vault.files("wiki").items()
    return {path: data.decode() for path, data in files if "Zorvane Works (from " in path}


def part_with(vault, words):
    (path,) = (path for path, text in parts(vault).items() if words in text)
    return path


def test_one_more_source_rewrites_one_part_and_no_quote_is_lost(busy_vault):
    before = parts(busy_vault)
    busy_vault.write("raw/100b.md", report(999))
    busy_vault("ingest")
    after = parts(busy_vault)

    assert len(before) > 1
    assert sum(after.get(path) != text for path, text in before.items()) == 1
    all_text = "".join(
        data.decode() for path, data in busy_vault.files("wiki").items() if "Zorvane Works" in path
    )
    assert [number for number in (*range(1, REPORTS + 1), 999) if f"cargo{number} " not in all_text] == []
    assert_sound(busy_vault)


def test_parts_follow_edits_and_removals_and_keep_a_persons_text(busy_vault):
    path = part_with(busy_vault, "cargo150 ")
    busy_vault.write(path, busy_vault.read(path) + "\nMy own remark.\n")
    shutil.rmtree(busy_vault.root / ".citewiki")
    busy_vault.write("raw/150.md", report(150, crates=777))
    busy_vault("ingest")
    busy_vault("remove", "raw/090.md")

    assert "777 crates" in busy_vault.read(part_with(busy_vault, "cargo150 "))
    assert part_with(busy_vault, "My own remark.") == path
    assert "cargo90 " not in "".join(parts(busy_vault).values())
    assert_sound(busy_vault)


def log_book(first, last):
    lines = (f"Zorvane carried cargo{number} to berth{number}." for number in range(first, last))
    return f"# log {first}\n\n" + "\n\n".join(lines)


def test_long_prose_goes_on_in_parts_and_a_long_backlog_waits_for_refresh(new_vault):
    vault = new_vault("--no-git")
    scripted.ingest(vault, vault.source("old.md", log_book(0, 230)))
    tasks = scripted.ingest(vault, vault.source("new.md", log_book(500, 502)))
    offered = []
    for task in tasks:
        if task["kind"] == "write":
            offered += scripted.sentences(task["input"]).values()
    assert [quote for quote in offered if "cargo500 " in quote]
    assert not [quote for quote in offered if "cargo229 " in quote]

    vault("refresh", "--model", "agent", status=3)
    scripted.answer_all(vault)
    texts = {path: data.decode() for path, data in vault.files("wiki").items() if "Zorvane" in path}
    paths_by_berth = {}
    for path, text in texts.items():
        for berth in re.findall(r"to berth(\d+)\.\[\^", text):
            paths_by_berth[int(berth)] = path
    assert paths_by_berth.keys() >= set(range(230))
    assert max(map(len, texts.values())) < 40_000
    path = paths_by_berth[229]
    assert "(text " in path

    vault.write(path, vault.read(path).replace("to berth229.[^", "to berth229, they say.[^"))
    vault("rebuild")
    assert "to berth229.[^" not in vault.read(path)
    assert_sound(vault)
    vault("remove", "old.md")
    assert "they say." in vault.page("Zorvane")
    assert_sound(vault)
