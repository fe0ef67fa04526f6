import posixpath
import re

import pytest

from support import scripted
from support.sample_sources import FERRY, FUEL, REPAIRS, assert_sound, path_of, records

LINK_FORMS = {
    "shortest": lambda new, folder: posixpath.basename(new),
    "absolute": lambda new, folder: new,
    "relative": posixpath.relpath,
    "not updated": None,
}


def move(vault, old, new, form=LINK_FORMS["shortest"]):
    """As Obsidian does it, which also renames a label that repeats the file's name."""
    (vault.root / new).parent.mkdir(exist_ok=True)
    (vault.root / old).rename(vault.root / new)
    old, new = old.removesuffix(".md"), new.removesuffix(".md")
    for path in vault.files("wiki", "text") if form else ():
        target = form(new, posixpath.dirname(path))
        text = vault.read(path).replace(
            f"[[{old}|{posixpath.basename(old)}]]", f"[[{target}|{posixpath.basename(new)}]]"
        )
        vault.write(path, re.sub(rf"\[\[{re.escape(old)}(?=[|\]])", f"[[{target}", text))


def personal(vault):
    return {page["path"]: page["personal"] for page in records(vault, "pages") if page.get("personal")}


@pytest.fixture
def filled(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL))
    return vault


@pytest.mark.parametrize("form", LINK_FORMS.values(), ids=LINK_FORMS)
def test_a_moved_page_goes_on_updating_and_links_follow(filled, form):
    old, new = path_of(filled, "Zorvane"), "wiki/boats/The old ferry.md"
    filled.write(old, filled.read(old) + "\nI rode it once.\n")
    move(filled, old, new, form)
    move(filled, "wiki/sources/fuel.md", "wiki/boats/Fuel papers.md", form)

    filled.add("repairs.md", REPAIRS)

    assert "I rode it once." in filled.read(new)
    assert "new rudder" in filled.read(new)
    assert not (filled.root / old).exists()
    assert list(personal(filled)) == [new]
    assert "[[wiki/boats/The old ferry|Zorvane]]" in filled.read("wiki/index.md")
    assert filled.git("status", "--porcelain") == ""
    assert_sound(filled)

    filled("undo")
    assert "new rudder" not in filled.read(new)
    filled("remove", "fuel.md")
    assert not (filled.root / "wiki/boats/Fuel papers.md").exists()
    assert_sound(filled)


def test_two_pages_may_swap_places_and_a_copy_is_left_alone(filled):
    one, other = path_of(filled, "Zorvane"), path_of(filled, "Marlock")
    move(filled, one, "Top.md")
    move(filled, other, one)
    filled.write("wiki/copy.md", copy := filled.read("wiki/sources/ferry.md"))
    filled("rebuild")
    assert (path_of(filled, "Zorvane"), path_of(filled, "Marlock")) == ("Top.md", one)
    assert (personal(filled), filled.read("wiki/copy.md")) == ({}, copy)
    filled("verify")


def test_lint_reads_a_page_that_was_moved_out_of_the_wiki_folder(filled):
    move(filled, path_of(filled, "Zorvane"), new := "Archive/Zorvane.md", None)
    filled("rebuild")
    assert [own for own in filled("lint")["findings"] if own["severity"] != "hint"] == []
    filled.write(new, filled.read(new) + "\nSee [[Nowhere]].\n")
    assert [own["path"] for own in filled("lint", "--only", "dead-link", status=1)["findings"]] == [new]
    (filled.root / new).unlink()
    assert filled("lint", "--fix", "--only", "missing-page")["fixed"]
    assert (filled.root / new).exists()


def test_a_name_that_no_link_can_hold_is_not_kept(filled):
    path = path_of(filled, "Zorvane")
    filled.write(path, filled.read(path) + "\nI rode it once.\n")
    move(filled, path, "wiki/Ferry #1.md", None)
    assert "no link can hold" in filled("rebuild")["warnings"][0]
    assert "I rode it once." in filled.read(path)
    assert_sound(filled)


def test_a_moved_page_is_not_reported_as_removed(vault):
    vault.add("mill.md", "# Ostrel Mill\n\nOstrel Mill is a mill. Ostrel Mill is red.")
    (path,) = [own["path"] for own in vault("pages", "--type", "entity")["pages"]]
    (vault.root / path).rename(vault.root / "wiki/Mine.md")
    assert vault.add("other.md", "Rye is a grain.")["pages"]["removed"] == []
