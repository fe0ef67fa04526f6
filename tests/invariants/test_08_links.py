"""8. Generated pages have no dead link, and each is reachable from index.md."""

import itertools
import re
import unicodedata

import pytest

from support import scripted
from support.markdown import tokens
from support.sample_sources import FERRY, add_as_quotes, assert_sound, states

AWKWARD_SUBJECTS = [
    "C",
    "C++",
    "C#",
    "CON",
    "nul.txt",
    "AGENTS",
    "CLAUDE.md",
    "index",
    "log",
    ".env",
    "I/O",
    "a|b: c?",
    "Node.js",
    "README.md",
    "100%%",
    "Cafe\u0301 Noir",
    "渡し船",
    "..\\..\\up",
    "Long " * 60,
    "Long " * 60 + "er",
]
AWKWARD_FILES = [
    "C.md",
    "C++.md",
    "C#.md",
    "CON.md",
    "aux .txt",
    "a/Twin.md",
    "b/twin.md",
    "c/Twin.md",
    "AGENTS.md",
    "index.md",
    "log.md",
    "d/Caf\u00e9.md",
    "e/Cafe\u0301.md",
    "[[x]] ^y|z.md",
    "-rf.md",
    "twice.md.md",
    "x" * 240 + ".md",
    "é" * 120 + ".md",
    "line\nbreak.md",
    "%%.md",
]


def assert_portable(vault):
    paths = list(vault.files("wiki", "text", "raw/_versions"))
    assert len({unicodedata.normalize("NFC", path).casefold() for path in paths}) == len(paths)
    for name in set("/".join(paths).split("/")):
        assert not re.search(r'[#|^:\[\]\\<>"?*\x00-\x1f]|%%|^\.|[. ]$', name), name
        assert not re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d) *(\.|$)|(agents|claude)\.md$", name), name
        assert len(name.encode()) <= 255


def assert_linked(vault):
    """Follow all links from the index. This uses the tests' own parser, so it does not rest on `lint`."""
    files = vault.files()
    reached = ["wiki/index.md"]
    for path in reached:
        links = [token.content for token in tokens(files[path].decode()) if token.type == "wikilink"]
        for link in links:
            target, _, block = link.partition("|")[0].partition("#")
            target = target if target in files else f"{target}.md"
            assert target in files, (path, link)
            assert not block.startswith("^") or f"{block}\n" in files[target].decode(), (path, link)
            if target not in reached and not target.startswith("raw/"):
                reached.append(target)
    assert set(vault.files("wiki", "text")) <= set(reached)


def test_subjects_with_awkward_names_each_get_a_portable_page(vault):
    text = "\n\n".join(f"this is remark number {number} of many." for number in range(len(AWKWARD_SUBJECTS)))
    read = {
        "subjects": [{"name": name, "type": "concept"} for name in AWKWARD_SUBJECTS],
        "claims": [
            {"sentences": [number], "about": [name]} for number, name in enumerate(AWKWARD_SUBJECTS, 1)
        ],
    }
    add_as_quotes(vault, "names.md", text, read=read)
    for number, name in enumerate(AWKWARD_SUBJECTS[:-2]):
        assert name in ("index", "log") or f"remark number {number} " in vault.page(name), name
    assert len(vault.titles("concept")) >= len(AWKWARD_SUBJECTS) - 1
    assert_portable(vault)
    assert_linked(vault)
    assert_sound(vault)


def test_files_with_awkward_names_are_each_a_source(vault):
    for number, name in enumerate(AWKWARD_FILES):
        vault.source(name, f"Zorvane is a ferry that carried {number + 10} sheep.\n")
    sources = vault("ingest", vault.inbox)["sources"]
    assert [source["state"] for source in sources] == ["added"] * len(AWKWARD_FILES)
    assert len({source["text_path"] for source in sources}) == len(AWKWARD_FILES)
    assert set(states(vault("ingest", vault.inbox)).values()) == {"unchanged"}
    assert vault.git("status", "--porcelain") == ""
    assert_portable(vault)
    assert_linked(vault)
    assert_sound(vault)


def test_a_new_vault_has_no_dead_link(vault):
    assert_linked(vault)
    assert vault("lint")["findings"] == []


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "reference", ["See [the notes](ferry.md).", "See [[ferry]].", "We rely on Ferry Notes From Marlock here."]
)
def test_a_source_that_names_another_links_to_it_and_back(vault, order, reference):
    ferry = FERRY.replace("Ferry notes", "Ferry Notes From Marlock")
    for name, text in [("ferry.md", ferry), ("diary.md", f"# Diary\n\n{reference}\n")][::order]:
        vault.add(name, text)
    links = {page["path"]: page["links"] for page in vault("pages", "--type", "source")["pages"]}
    assert "wiki/sources/ferry.md" in links["wiki/sources/diary.md"]
    assert "wiki/sources/diary.md" in links["wiki/sources/ferry.md"]
    assert_sound(vault)


def test_a_source_and_its_subjects_link_both_ways(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    (source,) = vault("pages", "--type", "source")["pages"]
    subjects = vault("pages", "--type", "concept")["pages"]
    assert {page["title"] for page in subjects} == {"Zorvane", "Marlock"}
    for page in subjects:
        assert page["path"] in source["links"]
        assert source["path"] in page["links"]
    assert_linked(vault)


def test_a_large_index_splits_and_every_page_stays_within_reach(new_vault):
    vault = new_vault("--no-git")
    names = ["".join(letters) + "vane" for letters in itertools.product("BCDFG", "aeiou", "bdfglmnprt")]
    tail = "is a boat with a long and winding history that fills a whole line of the index, " * 2
    text = "\n\n".join(f"{name} {tail}and more." for name in names)
    add_as_quotes(vault, "fleet.md", text)
    assert len(vault.titles("concept")) == len(names)
    assert max(map(len, vault.files("wiki").values())) < 60_000
    assert_linked(vault)
