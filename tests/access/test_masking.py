"""Invariant 13, local-only sources and the list of providers. All people and numbers here are fiction."""

import json
import re

import pytest
from PIL import Image

from support import scripted
from support.scripted_sources import TRIAL, file_under

PERSONAL = [
    ("Write to {} about it.", "odile.varga+grid@harbour.example"),
    ("Write to {}.", "jörg@hafen.example"),
    ("Her line is {} today.", "+44 20 7946 0958"),
    ("Try {} after noon.", "(202) 555-0143"),
    ("Try {}.", "030 901820"),
    ("She has a line ({}) too.", "0171 2345678"),
    ("Try 020 7946 0958/{}.", "020 7946 0959"),
    ("Try {} 2021 or later.", "０３-１２３４-５６７８"),
    ("Try {}.", "89605137663"),
    ("Pay into {} by May.", "DE89 3704 0044 0532 0130 00"),
    ("Pay into {} by May.", "GB82WEST12345698765432"),
    ("It was charged to {} 12/27.", "4111 1111 1111 1111"),
    ("It was charged to {}.", "3782-822463-10005"),
    ("The account number is {} there.", "00442871"),
    ("The key {} still works.", "AKIA" + "QWERTYUIOPASDFGH"),
    ("The key {} still works.", "sk-" + "ant-api03-abcdefghijklmnop"),
    ("The password is {} for now.", "tide4Table!"),
    ("It logs in at postgres://admin:{}@db.example/x daily.", "hunter2"),
]
HARMLESS = (
    "The flywheel ran from 2019-2021, was checked on 03.04.2021, cost 1,250,000 and spun at 0.12345678."
)
LETTER = "---\ntitle: Letter\n---\n\n" + "\n\n".join(
    [*(f"The flywheel is fine. {frame.format(value)}" for frame, value in PERSONAL), HARMLESS]
)
READ = file_under("Flywheel")


def ingest_as_agent(vault, name, text, *options):
    """Ingest a source in agent mode, and return all that the agent was sent."""
    vault.add(name, text, *options, "--model", "agent", status=3)
    return json.dumps([task["input"] for task in scripted.answer_all(vault, read=READ)], ensure_ascii=False)


def add_settings(vault, text):
    vault.write("citewiki.toml", f"{text}\n{vault.read('citewiki.toml')}")


def test_no_task_holds_personal_data_and_the_page_has_the_real_words(vault):
    sent = ingest_as_agent(vault, "letter.md", LETTER, "--mask")
    sent += ingest_as_agent(vault, "trial.md", TRIAL)
    assert [value for _, value in PERSONAL if value in sent] == []
    assert HARMLESS in sent
    assert len(set(re.findall(r"EMAIL_\w+", sent))) == 2
    page = vault.page("Flywheel")
    assert "Her line is +44 20 7946 0958 today.[^" in page
    assert "EMAIL_" not in str(vault.files())
    assert vault("verify")["ok"]


def test_code_marks_in_or_around_a_value_do_not_hide_it_from_masking(vault):
    text = "The flywheel account number is `00442871` there. Ask `ines.roca`@example.org about the flywheel."
    sent = ingest_as_agent(vault, "letter.md", text, "--mask")
    assert "`[" in sent
    assert [value for value in ("00442871", "ines.roca") if value in sent] == []


def test_a_source_that_waits_keeps_its_mark_when_a_plain_ingest_goes_on(vault):
    vault.write("raw/letter.md", LETTER)
    vault("ingest", "--mask", "--model", "agent", status=3)
    vault.write("raw/letter.md", f"{LETTER}\n\nThe flywheel is still fine.")
    vault("ingest", "--model", "agent", status=3)
    sent = str(vault("tasks", "next")["task"]["input"])
    assert "still fine" in sent
    assert "harbour.example" not in sent


def test_the_setting_masks_all_sources_and_questions_for_a_program(vault, tmp_path):
    add_settings(vault, 'mask = true\nmask-names = ["Odile Varga"]')
    model = ("--model", scripted.model(log=tmp_path / "log"))
    note = "# Keys\n\nOdile Varga keeps the Harbour Office keys. The Harbour Office gave Varga's desk away.\n"
    vault.add("odile-varga.md", note, *model)
    answer = vault("query", "Which keys does Odile Varga keep?", *model)
    assert "Odile Varga keeps" in answer["statements"][0]["text"]
    assert not re.search("odile|varga", (tmp_path / "log").read_text("utf-8"), re.IGNORECASE)


def test_the_recogniser_masks_names_that_no_list_has(vault, monkeypatch):
    monkeypatch.delenv("CITEWIKI_LOCAL")
    add_settings(vault, "recognise-names = true")
    vault.add(
        "a.md", "# Visit\n\nMargaret Ellison tested the flywheel.\n", "--mask", "--model", "agent", status=3
    )
    text = vault("tasks", "next")["task"]["input"]["sentences"][0]["text"]
    assert re.fullmatch(r"\[NAME_\w+\] tested the flywheel\.", text)


def test_a_masked_sources_image_is_never_sent(vault, tmp_path):
    Image.effect_noise((200, 200), 60).save(vault.inbox / "scan.png")
    log = tmp_path / "log"
    result = vault.add(
        "a.md", "# Scan\n\nSee this.\n\n![A form](scan.png)\n", "--mask", "--model", scripted.model(log=log)
    )
    assert "not described" in result["sources"][0]["warnings"][0]
    assert "describe" not in {task["kind"] for task in scripted.logged(log)}


def test_a_local_only_source_reaches_no_agent_and_is_still_in_the_wiki(vault):
    diary = "# Flywheel\n\nThe flywheel is a machine that zebrafish dislike.\n"
    vault.add("diary.md", diary, "--local-only", "--model", "agent")
    assert "zebrafish" not in ingest_as_agent(vault, "trial.md", TRIAL)
    assert "zebrafish" in vault.page("Flywheel")
    assert "45 seconds.[^" in vault.page("Flywheel")


@pytest.mark.parametrize("model", ["agent", "command"])
def test_a_provider_that_is_not_listed_gets_nothing(vault, tmp_path, model):
    add_settings(vault, 'providers = ["localhost"]')
    model = model if model == "agent" else scripted.model(log=tmp_path / "log")
    error = vault.add("trial.md", TRIAL, "--model", model, status=2)["error"]
    assert error["code"] == "provider-not-allowed"
    assert not (tmp_path / "log").exists()
    vault.add("trial.md", TRIAL)


def test_a_mistyped_setting_stops_the_run_and_names_itself(vault):
    add_settings(vault, 'mask = "yes"')
    assert "mask must be true or false" in vault.add("trial.md", TRIAL, status=2)["error"]["message"]


def masked_sentences(vault, sentences):
    """Return each sentence as a model gets it, with only the kind of each placeholder."""
    vault.add("a.md", "\n\n".join(["# Notes", *sentences]), "--mask", "--model", "agent", status=3)
    sent = vault("tasks", "next")["task"]["input"]["sentences"]
    return [re.sub(r"\[([A-Z]+)_[A-Z]{6}\]", r"\1", sentence["text"]) for sentence in sent]


def test_a_value_is_masked_whole_and_alone_whatever_touches_it(vault):
    cases = {
        "卡号是4111111111111111请查收。": "卡号是CARD请查收。",
        "请汇款到DE89370400440532013000谢谢。": "请汇款到ACCOUNT谢谢。",
        "連絡は090-1234-5678まで。": "連絡はPHONEまで。",
        "저에게+821012345678로 주세요.": "저에게PHONE로 주세요.",
        "บัตร4111111111111111ครับ": "บัตรCARDครับ",
        "我的邮箱是zhang.wei@example.com请明天回复。": "我的邮箱是EMAIL请明天回复。",
        "我的密码是tide4Table请保密。": "我的密码是SECRET请保密。",
        "Try 0171/1234567,0172/7654321 tomorrow.": "Try PHONE,PHONE tomorrow.",
        "Anna,4111111111111111,5500000000000004": "Anna,CARD,CARD",
        "Password: correct horse battery staple, as before.": "Password: SECRET, as before.",
        'The passphrase is "correct horse" for now.': 'The passphrase is "SECRET" for now.',
        "Set DB_PASS=tide PGPASSWORD=ebb SECRET_KEY_BASE=neap first.": (
            "Set DB_PASS=SECRET PGPASSWORD=SECRET SECRET_KEY_BASE=SECRET first."
        ),
    }
    harmless = ["The first pass: sort_key=len.", "It cost 0,01712345678 or 1,089,605,137.", "共有1250000人。"]
    assert masked_sentences(vault, [*cases, *harmless]) == [*cases.values(), *harmless]


def test_a_listed_name_is_masked_in_each_spelling_and_case(vault):
    names = ["Siobhán O'Brien", "Rose Varga", "José Núñez", "Иван Петров", "김민수", "山田 太郎"]
    add_settings(vault, f"mask-names = {json.dumps(names)}")
    cases = {
        "Siobhán O’Brien agreed with O’BRIEN.": "NAME agreed with NAME.",
        "Ms VARGA picked a rose.": "Ms NAME picked a rose.",
        "The ﬁrst Straße is Jose Nunez's.": "The ﬁrst Straße is NAME's.",
        "Премию выдали Ивану Петрову.": "Премию выдали NAME.",
        "김민수는 회의에 참석했다.": "NAME는 회의에 참석했다.",
        "昨日は山田太郎さんと山田さんが来た。": "昨日はNAMEさんとNAMEさんが来た。",
    }
    assert masked_sentences(vault, cases) == list(cases.values())


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("masks = true", "mask"),
        ("Masking = true", "mask"),
        ('mask_names = ["Odile Varga"]', "mask-names"),
        ('provider = ["localhost"]', "providers"),
        ('aproval = "all"', "approval"),
        ("privacy.mask = true", "mask"),
    ],
)
def test_a_near_miss_of_a_protection_stops_the_run(vault, tmp_path, line, meant):
    add_settings(vault, line)
    head = vault.git("rev-parse", "HEAD")
    log = tmp_path / "log"
    message = vault.add("trial.md", TRIAL, "--model", scripted.model(log=log), status=2)["error"]["message"]
    assert "citewiki.toml" in message
    assert f"Did you mean '{meant}'" in message
    assert not log.exists()
    assert vault.git("rev-parse", "HEAD") == head
    (finding,) = vault("lint", "--only", "ignored-setting")["findings"]
    assert f"Did you mean '{meant}'" in finding["advice"]


def test_other_unknown_settings_are_tolerated(vault):
    add_settings(vault, 'model = "x"\ntask = 1\napproval-timeout = 5\nplugin.provider = "x"')
    vault.add("trial.md", TRIAL)
