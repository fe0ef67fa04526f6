"""`person` reports all that a vault holds about someone. The people here are fictional."""

import shlex

from support import scripted
from support.sample_sources import FERRY, MAILBOX, path_of

SOURCES = {
    "wrote.md": "---\nauthor: Odile Várga\n---\n# Tides\n\nZorvane waits for the tide.\n",
    "talk.vtt": "WEBVTT\n\n00:01.000 --> 00:04.000\n<v Odile Varga>Zorvane needs paint.\n\n"
    "00:05.000 --> 00:08.000\n<v Ben Holt>I agree with that.\n",
    "named.md": "# Crew\n\nOdile M. Varga steers Zorvane. The cook is new. Write to ov@example.org soon.\n",
    "earlier.md": "# Roster\n\nThe watch went to VARGA, Odile in May.\n",
    "removed.md": "# Gossip\n\nZorvane was late because Odile Varga overslept.\n",
    "ferry.md": FERRY + "\nOdile Vargason is someone else.\n",
}
PERSON_COMMAND = ("person", "odile varga", "--also", "ov@example.org", "--also", "ovarga")


def test_all_that_is_held_is_reported_and_the_commands_erase_it(vault):
    paths = [vault.source(name, text) for name, text in SOURCES.items()]
    scripted.ingest(vault, *paths)
    vault.add("earlier.md", "# Roster\n\nThe watch is vacant.\n")
    vault("remove", "removed.md")
    vault("users", "add", "ovarga")
    vault("query", "Who is Odile Varga?")
    vault.write("wiki/mine.md", "Lunch with Odile Varga.\n")

    report = vault(*PERSON_COMMAND).json

    sources = {source["origin"].rpartition("/")[2]: source for source in report["sources"]}
    assert {name: source["roles"] for name, source in sources.items()} == {
        "wrote.md": ["author", "named"],
        "talk.vtt": ["author", "speaker"],
        "named.md": ["named"],
        "earlier.md": ["earlier version"],
        "removed.md": ["removed"],
    }
    assert [sentence["text"] for sentence in sources["talk.vtt"]["sentences"]] == ["Zorvane needs paint."]
    assert len(sources["named.md"]["sentences"]) == 2
    assert path_of(vault, "Zorvane") in report["pages"]
    assert report["notes"] == [{"place": "wiki/mine.md", "text": "Lunch with Odile Varga."}]
    assert all(report[key] for key in ("statements", "replies", "versions", "log", "audit", "accounts"))
    assert report["commands"][0] in vault.plain(*PERSON_COMMAND).stdout
    assert vault(*PERSON_COMMAND, "--user", "ovarga", status=2)["error"]["code"] == "forbidden"
    assert vault("person", " ", status=2)["error"]["code"] == "bad-name"

    for command in report["commands"]:
        vault(*shlex.split(command)[1:])

    remaining_keys = {key for key, value in vault(*PERSON_COMMAND).json.items() if value}
    assert remaining_keys == {"names", "notes", "audit", "accounts"}


def test_of_a_mailbox_only_their_messages_count(vault):
    vault.add("post.mbox", MAILBOX)
    vault("remove", "Qztitle inquiry")
    assert [source["roles"] for source in vault("person", "Ana Lind")["sources"]] == [["removed"]]
    assert [source["title"] for source in vault("person", "Ben Holt")["sources"]] == ["Timetable"]


def test_a_name_is_found_in_each_spelling_and_case(vault):
    sentence_by_name = {
        "Lukasz Walesa": "Łukasz Wałęsa is the cook.",
        "Michał Kowalski": "To jest umowa Michała Kowalskiego.",
        "Soren Ostergard": "Søren Østergård is the pilot.",
        "AYŞE YILDIZ": "Ayşe Yıldız drives.",
        "Jürgen Müller": "Juergen Mueller welds.",
        "Peter Weber": "Peter Webers Vertrag endet bald.",
        "Иван Петров": "Премию выдали Ивану Сергеевичу Петрову.",
        "Павел Толстой": "Это письмо Павла Толстого.",
        "김민수": "김민수는 회의에 참석했다.",
        "山田 太郎": "山田太郎さんも来ました。",
    }
    others = ["Peter Weberling left.", "Иван Петровский ушёл.", "김민숙은 떠났다."]
    vault.add("staff.md", "\n\n".join(["# Staff", *sentence_by_name.values(), *others]))
    for name, sentence in sentence_by_name.items():
        (source,) = vault("person", name)["sources"]
        assert [match["text"] for match in source["sentences"]] == [sentence]
