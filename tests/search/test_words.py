"""Search by keywords and links, as the base install has it. All sources are fiction."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewiki import Wiki
from support import scripted
from support.empty_vaults import init_vault

SOURCES = {
    "ferry.md": "---\ndate: 2019-05-02\n---\n# Zorvane\n\nZorvane is a ferry that was built by Tilda Okonek."
    "\n\n## Winter timetable\n\nShe sails twice a day, and her café sells 1,200 buns a year.\n",
    "builder.md": "---\ndate: 2023-01-10\n---\n# Tilda Okonek\n\nTilda Okonek grew up in Vessby.\n",
    "tools.md": "# Tools\n\nSettings live in harbour_config.toml. The winch runs on C++ code.\n",
    "dogs.md": "# Dogs\n\nDogs may board a ferry. The harbour master grew up with dogs.\n",
    "zh.md": "# 渡轮\n\n这艘渡轮每天运送四十名乘客。码头在冬季关闭。\n",
    "ja.md": "# 灯台\n\nこの灯台は明治時代に建てられました。\n",
    "th.md": "# ท่าเรือ\n\nเรือข้ามฟากออกเดินทางทุกเช้า\n",
    "ko.md": "# 항구\n\n여객선은 매일 아침 항구에서 출발합니다.\n",
    "ru.md": "# Маяк\n\nСмотрители зажигали маяк на закате и не уходили до утра, как это было принято.\n",
    "de.md": "# Werft\n\nDie Werft ist alt, und die Häuser der Arbeiter stehen nicht weit von dem Ufer.\n",
}


@pytest.fixture
def harbour(built_once):
    return built_once(build_harbour)


def build_harbour(root):
    vault = init_vault(root, "--no-git")
    vault("ingest", *(vault.source(name, text) for name, text in SOURCES.items()))
    return vault


def hit_files(result):
    return [hit["origin"].rpartition("/")[2] for hit in result["hits"]]


def test_each_script_and_spelling_is_found(harbour):
    cases = {
        "sailing": "She sails",
        "cafe": "café",
        "1200": "1,200",
        "config": "harbour_config.toml",
        "c++": "C++",
        "winter timetable": "Winter timetable",
        "乘客": "四十名乘客",
        "明治": "明治時代",
        "ข้ามฟาก": "เรือข้ามฟาก",
        "여객선": "여객선은",
        "смотритель": "Смотрители",
        "Haus": "Häuser",
    }
    batch = "".join(json.dumps({"query": query}) + "\n" for query in cases)
    lines = harbour.plain("search", "--batch", "-", stdin=batch).stdout.splitlines()
    for (query, expected), line in zip(cases.items(), lines, strict=True):
        assert expected in json.loads(line)["hits"][0]["text"], query


def test_any_string_is_a_query(harbour):
    wiki = Wiki(harbour.root)

    @settings(max_examples=40)
    @given(st.text(st.characters() | st.sampled_from("\"'*^():-{}\0\ud800")))
    def check_search(text):
        hits = wiki.search(f"{text} zorvane {text}", limit=50)
        may_quote_a_phrase = not set(text).isdisjoint('"“”＂«»’」』')
        assert may_quote_a_phrase or any(hit.title == "Zorvane" for hit in hits)
        assert wiki.query(text).question == text

    check_search()
    for text in ('"', "NEAR(a b)", "title: *", "-x", "--frozen", "", "ferry " * 20_000):
        assert isinstance(harbour("search", text)["hits"], list)


def test_a_link_leads_to_the_second_hop_and_the_hit_says_so(harbour):
    result = harbour("search", "Which town is the maker of Zorvane from?", "--by", "source")
    assert hit_files(result)[:2] == ["ferry.md", "builder.md"]
    assert "words: zorvane" in result["hits"][0]["why"]
    assert any("Tilda Okonek" in reason for reason in result["hits"][1]["why"])


def test_filters_by_source_and_date(harbour):
    cases = {
        ("--source", "builder.md"): {"builder.md"},
        ("--since", "2020"): {"builder.md"},
        ("--until", "2019"): {"ferry.md"},
        ("--since", "2019-05-02", "--until", "2023-01"): {"ferry.md", "builder.md"},
        ("--type", "comparison"): set(),
    }
    for options, expected in cases.items():
        assert set(hit_files(harbour("search", "Tilda Okonek grew", *options))) == expected, options
    assert harbour("search", "x", "--since", "May", status=2)["error"]["code"] == "bad-date"
    assert harbour("search", "x", "--source", "nothing.md", status=2)["error"]["code"] == "not-found"


def test_statements_are_found_and_filtered_by_their_page(vault):
    page = "Zorvane is a vessel for passengers. [@{forty}]"
    write = scripted.writing({"Zorvane": page}, tags=[{"page": "Zorvane", "tags": ["boats"]}])
    text = "# Notes\n\nZorvane carries forty passengers. the fare for passengers is low.\n"
    scripted.ingest(vault, vault.source("ferry.md", text), write=write)
    hit = vault("search", "vessel", "--type", "concept")["hits"][0]
    assert (hit["kind"], hit["location"]) == ("statement", "wiki/concepts/Zorvane.md")
    tagged = {hit["text"] for hit in vault("search", "passengers", "--tag", "boats")["hits"]}
    assert tagged == {"Zorvane carries forty passengers.", "Zorvane is a vessel for passengers."}


def test_a_persons_words_are_found_at_once_and_after_a_rebuild(harbour):
    path = "wiki/sources/dogs.md"
    harbour.write(path, harbour.read(path) + "\nAsk about muzzles.\n")
    for _ in range(2):
        (hit,) = harbour("search", "muzzle")["hits"]
        assert (hit["kind"], hit["location"], hit["text"]) == ("note", path, "Ask about muzzles.")
        assert not harbour("query", "muzzles")["statements"]
        harbour("rebuild")


def test_a_changed_source_is_found_by_its_new_words_only(vault):
    vault.add("log.md", "The hull is green.")
    vault.add("log.md", "The hull is purple.")
    assert not vault("search", "green")["hits"]
    assert hit_files(vault("search", "purple")) == ["log.md"]


def test_common_words_and_links_bring_in_nothing_unrelated(harbour):
    assert not harbour("search", "the quasar")["hits"]
    assert set(hit_files(harbour("search", "Zorvane"))) == {"ferry.md"}
