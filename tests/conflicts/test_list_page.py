"""The quotes of all answers are on one page, and other pages only link there."""

import re

import pytest

from citewiki import CitewikiError, Wiki

LIST = "wiki/more/index (conflicts).md"
FEW = "The Lumen ferry carries 240 passengers."
MANY = "The Lumen ferry carries 310 passengers."


def add_disagreement(vault, *options):
    vault.add("a.md", f"# Note 1\n\n{FEW}\n")
    vault.add("b.md", f"# Note 2\n\n{MANY}\n", *options)
    [conflict] = vault("conflicts")["conflicts"]
    return conflict["id"]


def assert_no_lint_error_and_no_drift(vault):
    assert [finding for finding in vault("lint")["findings"] if finding["severity"] == "error"] == []
    before = vault.files("wiki")
    vault("rebuild")
    assert vault.files("wiki") == before


def test_pages_link_to_the_list_and_add_no_verdict(vault):
    conflict_id = add_disagreement(vault)
    assert FEW in vault.read(LIST)
    assert MANY in vault.read(LIST)
    assert "[[wiki/more/index (conflicts)|" in vault.read("wiki/index.md")
    for page in (vault.page("Lumen"), vault.read("wiki/sources/a.md")):
        assert page.count(f"[[wiki/more/index (conflicts)#^{conflict_id}|") == 1
        assert "[!" not in page
        assert "*(" not in page
    assert MANY not in vault.read("wiki/sources/a.md")
    assert_no_lint_error_and_no_drift(vault)


@pytest.mark.parametrize(("keep", "holds", "lost"), [("a.md", "240", "310"), ("b.md", "310", "240")])
def test_no_page_shows_a_losing_quote(vault, keep, holds, lost):
    vault("conflicts", "settle", add_disagreement(vault), "--keep", keep, "--note", "We counted.")
    assert f"{holds} passengers" in vault.page("Lumen")
    for page in (vault.page("Lumen"), vault.read("wiki/index.md"), vault.read("wiki/overview.md")):
        assert f"{lost} passengers" not in page
    assert "We counted." in vault.read(LIST)
    assert_no_lint_error_and_no_drift(vault)


def test_the_list_goes_with_its_last_conflict_and_keeps_a_persons_text(vault):
    conflict_id = add_disagreement(vault)
    vault.write(LIST, vault.read(LIST) + "\nAsk the harbour master.\n")
    vault("conflicts", "dismiss", conflict_id)
    assert LIST not in vault.files("wiki")
    assert "(conflicts)" not in vault.page("Lumen")
    assert "Ask the harbour master." in vault.read("wiki/index.md")
    assert_no_lint_error_and_no_drift(vault)


def test_an_outsider_has_no_list_of_closed_conflicts(vault):
    add_disagreement(vault, "--access", "hr")
    vault("users", "add", "ana")
    outsider = Wiki(vault.root, user="ana")
    for name in ("index", "wiki/sources/a.md"):
        assert "conflicts" not in outsider.show(name)
    with pytest.raises(CitewikiError):
        outsider.show(LIST)


@pytest.mark.parametrize("kind", ["markdown", "okf", "site"])
def test_an_export_has_the_list(vault, tmp_path, kind):
    conflict_id = add_disagreement(vault)
    vault("export", kind, tmp_path / "out")
    [listing] = (tmp_path / "out").rglob("*conflicts*")
    text = listing.read_text(encoding="utf-8")
    assert re.search(rf'id="(b-)?{conflict_id}"', text)
    assert "240 passengers" in text
    assert "310 passengers" in text


def test_a_long_list_is_spread_over_pages(vault):
    def valves(pressure, numbers):
        lines = [
            f"Valve v{number}a of pump p{number}b opens at {pressure + number} bar." for number in numbers
        ]
        return "\n\n".join(lines)

    for start in range(0, 48, 4):
        for name, pressure in (("a", 1000), ("b", 2000)):
            vault.source(f"{start // 40}/{name}{start}.md", valves(pressure, range(start, start + 4)))
    for folder in ("0", "1"):
        vault("ingest", vault.inbox / folder)
    conflicts = vault("conflicts")["conflicts"]
    assert len(conflicts) == 48
    pages = [data.decode() for path, data in vault.files("wiki/more").items() if "(conflicts " in path]
    assert len(pages) == 2
    for conflict in conflicts:
        assert sum(f"^{conflict['id']}" in page for page in pages) == 1
    assert_no_lint_error_and_no_drift(vault)


def test_one_more_answer_leaves_the_other_sources_pages_alone(vault):
    for number in range(24):
        vault.source(f"note{number}.md", f"The Lumen ferry carries {101 + 7 * number} passengers.\n")
    vault("ingest", vault.inbox)
    before = vault.files("wiki/sources")
    vault.add("note99.md", "The Lumen ferry carries 999 passengers.\n")
    assert before.items() <= vault.files("wiki/sources").items()
    [conflict] = vault("conflicts")["conflicts"]
    list_pages = [data.decode() for path, data in vault.files("wiki/more").items() if "(conflicts" in path]
    list_text = "".join(list_pages)
    assert len(conflict["answers"]) == 25
    assert all(side["quote"] in list_text for side in conflict["sides"])
    assert_no_lint_error_and_no_drift(vault)
