"""4. Pages are a function of the ledger: after any operations, `rebuild` changes no byte."""

import shutil

from hypothesis import given
from hypothesis import strategies as st

from invariants.histories import examples, files, texts
from support import scripted
from support.sample_sources import FERRY, FUEL, assert_rebuild_changes_nothing, assert_sound, path_of

steps = st.one_of(
    st.tuples(st.just("ingest"), files, texts),
    st.tuples(st.just("ingest with a model"), files, texts),
    st.tuples(st.just("move"), files, files),
    st.tuples(st.sampled_from(["add a paragraph", "edit a line"]), st.integers(0, 30), st.integers(0, 30)),
    st.tuples(st.just("delete the cache"), st.none(), st.none()),
)


def move(vault, old_name, new_name):
    old_path = vault.inbox / old_name
    new_path = vault.inbox / "moved" / new_name
    if old_path.exists() and not new_path.exists():
        new_path.parent.mkdir(parents=True, exist_ok=True)
        vault("ingest", old_path.rename(new_path))


def edit_page(vault, step, page_number, line_number, remark):
    pages = sorted(set(vault.files("wiki")) - {"wiki/log.md"})
    path = pages[page_number % len(pages)]
    frontmatter, body = vault.read(path).split("\n---\n", 1)
    lines = body.split("\n")
    positions = [position for position, line in enumerate(lines) if line.strip()]
    position = positions[line_number % len(positions)]
    lines[position] += f" {remark}" if step == "edit a line" else f"\n\n{remark}\n"
    vault.write(path, f"{frontmatter}\n---\n" + "\n".join(lines))
    if line_number % 2:  # The other edits stay unrecorded until a later step.
        vault("rebuild")


@examples(10)
@given(first=texts, history=st.lists(steps, min_size=4, max_size=8))
def test_rebuild_changes_no_byte_after_any_history(new_vault, first, history):
    vault = new_vault("--no-git")
    vault.add("alpha.md", first)
    remarks = []
    for number, (step, *arguments) in enumerate(history):
        if step == "ingest":
            vault.add(*arguments)
        elif step == "ingest with a model":
            scripted.ingest(vault, vault.source(*arguments))
        elif step == "move":
            move(vault, *arguments)
        elif step == "delete the cache":
            shutil.rmtree(vault.root / ".citewiki", ignore_errors=True)
        else:
            remarks.append(f"Scribble{number}.")
            edit_page(vault, step, *arguments, remarks[-1])
    if remarks:  # An edit is no operation: the next write of its page records it.
        vault("rebuild")
    assert_sound(vault)
    shutil.rmtree(vault.root / ".citewiki")
    assert_rebuild_changes_nothing(vault)
    all_pages = b"".join(vault.files("wiki").values()).decode()
    assert [all_pages.count(remark) for remark in remarks] == [1] * len(remarks)


def test_deleting_the_cache_loses_nothing_and_calls_no_model(vault, tmp_path, monkeypatch):
    log = tmp_path / "tasks"
    monkeypatch.setenv("CITEWIKI_MODEL", scripted.model(log=log))
    vault.add("ferry.md", FERRY)
    vault.add("fuel.md", FUEL)
    tasks = scripted.logged(log)
    commands = (("pages",), ("claims",), ("search", "diesel"), ("status",))
    outputs = [vault(*command).json for command in commands]
    shutil.rmtree(vault.root / ".citewiki")
    assert [vault(*command).json for command in commands] == outputs
    assert vault("ingest", vault.inbox)["usage"]["calls"] == 0
    assert_rebuild_changes_nothing(vault)
    assert scripted.logged(log) == tasks != []


def test_a_statement_that_cites_indented_code_outlives_a_rebuild(vault):
    source = vault.source("code.html", "<p>Zorvane is started so:</p><pre>    start(Zorvane)\n  wait()</pre>")
    write = scripted.writing({"Zorvane": "Zorvane is started. [@{started so}, {start(Zorvane)}]"})
    scripted.ingest(vault, source, write=write)
    assert "Zorvane is started." in vault.page("Zorvane")
    assert_sound(vault)


def test_a_damaged_cache_is_made_anew(vault):
    vault.add("ferry.md", FERRY)
    pages = vault("pages").json
    (vault.root / ".citewiki/index.sqlite").write_bytes(b"not a database" * 500)
    assert vault("pages").json == pages


def test_a_cache_that_is_damaged_inside_names_the_way_out(vault):
    vault.add("ferry.md", FERRY)
    pages = vault("pages").json
    index = vault.root / ".citewiki/index.sqlite"
    data = index.read_bytes()
    index.write_bytes(data[:12_288] + b"\xff" * 60_000 + data[72_288:])
    result = vault("claims", status=None)
    assert result.status == 0 or "citewiki rebuild" in result["error"]["message"]
    vault("rebuild")
    assert vault("pages").json == pages


def test_rebuild_restores_pages_and_text_with_what_a_person_wrote(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    path = path_of(vault, "Zorvane")
    vault.write(path, vault.read(path) + "\nMy own remark.\n")
    vault("rebuild")
    before = vault.files("wiki", "text")
    shutil.rmtree(vault.root / "text")
    for page_path in set(vault.files("wiki")) - {"wiki/log.md"}:
        (vault.root / page_path).unlink()
    assert path in vault("rebuild")["pages"]["created"]
    assert vault.files("wiki", "text") == before


def test_rebuild_on_a_later_day_changes_no_byte(vault, monkeypatch):
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    monkeypatch.setattr("citewiki.store.history.log.today", lambda: "2099-01-01")
    assert_rebuild_changes_nothing(vault)
