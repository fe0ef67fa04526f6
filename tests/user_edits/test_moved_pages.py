"""A person moves or renames a page's file, as Obsidian does."""

import posixpath
import re

import pytest

from support import scripted
from support.empty_vaults import init_vault
from support.sample_sources import FERRY, FUEL, REPAIRS, assert_sound, path_of, records

LINK_FORMS = {
    "shortest": lambda new_path, folder: posixpath.basename(new_path),
    "absolute": lambda new_path, folder: new_path,
    "relative": posixpath.relpath,
    "not updated": None,
}


def move(vault, old_path, new_path, form=LINK_FORMS["shortest"]):
    """Move a page as Obsidian does, which also renames a link's label that repeats the file's name."""
    (vault.root / new_path).parent.mkdir(exist_ok=True)
    (vault.root / old_path).rename(vault.root / new_path)
    if form is None:
        return
    old_path = old_path.removesuffix(".md")
    new_path = new_path.removesuffix(".md")
    for path in vault.files("wiki", "text"):
        target = form(new_path, posixpath.dirname(path))
        text = vault.read(path).replace(
            f"[[{old_path}|{posixpath.basename(old_path)}]]", f"[[{target}|{posixpath.basename(new_path)}]]"
        )
        vault.write(path, re.sub(rf"\[\[{re.escape(old_path)}(?=[|\]])", f"[[{target}", text))


def user_edits_by_path(vault):
    return {page["path"]: page["personal"] for page in records(vault, "pages") if page.get("personal")}


@pytest.fixture
def ferry_vault(built_once):
    return built_once(build_ferry_vault)


def build_ferry_vault(root):
    vault = init_vault(root)
    scripted.ingest(vault, vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL))
    return vault


@pytest.mark.parametrize("form", LINK_FORMS.values(), ids=LINK_FORMS)
def test_a_moved_page_goes_on_updating_and_links_follow(ferry_vault, form):
    old_path = path_of(ferry_vault, "Zorvane")
    new_path = "wiki/boats/The old ferry.md"
    ferry_vault.write(old_path, ferry_vault.read(old_path) + "\nI rode it once.\n")
    move(ferry_vault, old_path, new_path, form)
    move(ferry_vault, "wiki/sources/fuel.md", "wiki/boats/Fuel papers.md", form)

    ferry_vault.add("repairs.md", REPAIRS)

    assert "I rode it once." in ferry_vault.read(new_path)
    assert "new rudder" in ferry_vault.read(new_path)
    assert not (ferry_vault.root / old_path).exists()
    assert list(user_edits_by_path(ferry_vault)) == [new_path]
    assert "[[wiki/boats/The old ferry|Zorvane]]" in ferry_vault.read("wiki/index.md")
    assert ferry_vault.git("status", "--porcelain") == ""
    assert_sound(ferry_vault)

    ferry_vault("undo")
    assert "new rudder" not in ferry_vault.read(new_path)
    ferry_vault("remove", "fuel.md")
    assert not (ferry_vault.root / "wiki/boats/Fuel papers.md").exists()
    assert_sound(ferry_vault)


def test_two_pages_may_swap_places_and_a_copy_is_left_alone(ferry_vault):
    ferry_path = path_of(ferry_vault, "Zorvane")
    town_path = path_of(ferry_vault, "Marlock")
    move(ferry_vault, ferry_path, "Top.md")
    move(ferry_vault, town_path, ferry_path)
    copy = ferry_vault.read("wiki/sources/ferry.md")
    ferry_vault.write("wiki/copy.md", copy)
    ferry_vault("rebuild")
    assert (path_of(ferry_vault, "Zorvane"), path_of(ferry_vault, "Marlock")) == ("Top.md", ferry_path)
    assert (user_edits_by_path(ferry_vault), ferry_vault.read("wiki/copy.md")) == ({}, copy)
    ferry_vault("verify")


def test_lint_reads_a_page_that_was_moved_out_of_the_wiki_folder(ferry_vault):
    new_path = "Archive/Zorvane.md"
    move(ferry_vault, path_of(ferry_vault, "Zorvane"), new_path, None)
    ferry_vault("rebuild")
    assert [finding for finding in ferry_vault("lint")["findings"] if finding["severity"] != "hint"] == []
    ferry_vault.write(new_path, ferry_vault.read(new_path) + "\nSee [[Nowhere]].\n")
    assert [
        finding["path"] for finding in ferry_vault("lint", "--only", "dead-link", status=1)["findings"]
    ] == [new_path]
    (ferry_vault.root / new_path).unlink()
    assert ferry_vault("lint", "--fix", "--only", "missing-page")["fixed"]
    assert (ferry_vault.root / new_path).exists()


def test_a_name_that_no_link_can_hold_is_not_kept(ferry_vault):
    path = path_of(ferry_vault, "Zorvane")
    ferry_vault.write(path, ferry_vault.read(path) + "\nI rode it once.\n")
    move(ferry_vault, path, "wiki/Ferry #1.md", None)
    assert "no link can hold" in ferry_vault("rebuild")["warnings"][0]
    assert "I rode it once." in ferry_vault.read(path)
    assert_sound(ferry_vault)


def test_a_moved_page_is_not_reported_as_removed(vault):
    vault.add("mill.md", "# Ostrel Mill\n\nOstrel Mill is a mill. Ostrel Mill is red.")
    (path,) = [page["path"] for page in vault("pages", "--type", "entity")["pages"]]
    (vault.root / path).rename(vault.root / "wiki/Mine.md")
    assert vault.add("other.md", "Rye is a grain.")["pages"]["removed"] == []
