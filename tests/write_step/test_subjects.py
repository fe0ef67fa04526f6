"""Comparisons, steering, and which names make one page. The model is scripted."""

from support import scripted
from support.scripted_sources import OFFER, TRIAL, file_under, ingest


def test_a_comparison_is_linked_both_ways_and_stays_current(vault):
    ingest(vault, TRIAL, OFFER)
    vault("compare", "flywheel", "battery", "--model", "agent", status=3)
    scripted.answer_all(vault)
    path = "wiki/comparisons/Flywheel vs Battery.md"
    assert "30 minutes.[^" in vault.read(path)
    assert path.removesuffix(".md") in vault.page("Battery")

    ingest(vault, "---\ntitle: Winter\n---\n\nThe battery lost one module in January.\n")
    assert "lost one module in January.[^" in vault.read(path)
    assert vault("compare", "battery", "flywheel")["page"] == path
    assert vault("compare", "battery", "Battery", status=2)["error"]["code"] == "not-comparable"


def test_a_standing_instruction_reaches_every_later_write_of_its_page_alone(vault):
    ingest(vault, TRIAL)
    vault("steer", "Flywheel", "lead with the failure", "--model", "agent", status=3)
    for tasks in (scripted.answer_all(vault), ingest(vault, OFFER)):
        pages = []
        for task in tasks:
            if task["kind"] == "write":
                pages += task["input"]["pages"]
        steered = {page["title"] for page in pages if page.get("instruction") == "lead with the failure"}
        assert steered == {"Flywheel"}


def test_steering_an_unknown_name_starts_a_theme_unless_it_looks_mistyped(vault):
    ingest(vault, TRIAL, OFFER)
    assert "Flywheel" in vault("steer", "Flyweel", "be brief", status=2)["error"]["message"]
    assert vault("steer", "Spare parts", "collect what was kept")["page"] == "wiki/themes/Spare parts.md"
    assert "47 days" in vault.page("Spare parts")


def test_link_joins_an_abbreviation_and_never_numbered_things(vault):
    first = "---\ntitle: One\n---\n\nDemand response frees power. Orbit 2 is a meter.\n"
    second = "---\ntitle: Two\n---\n\nDR was called nine times. Orbit 3 is a meter.\n"
    read = file_under("Demand response", "DR", "Orbit 2", "Orbit 3")
    same = [{"name": "DR", "subject": "Demand response"}, {"name": "Orbit 3", "subject": "Orbit 2"}]
    ingest(vault, first, read=read)
    ingest(vault, second, read=read, link={"same": same})
    assert len(vault.titles("concept")) == 3
    assert vault.page("DR") == vault.page("Demand response")
    assert (vault.root / "wiki/concepts/Demand response.md").exists()


def test_link_joins_a_translation(vault):
    ingest(vault, TRIAL)
    russian = "---\ntitle: Заметка\n---\n\nМаховик весит четыре тонны.\n"

    def link(task_input):
        assert "Flywheel" in task_input["subjects"]
        return {"same": [{"name": "Маховик", "subject": "Flywheel"}]}

    ingest(vault, russian, read=file_under("Маховик"), link=link)
    assert len(vault.titles("concept")) == 1
    assert "четыре тонны" in vault.page("Flywheel")


def test_a_family_gets_its_members_claims(vault):
    def read(task_input):
        reply = file_under("Orbit 2", "Orbit 3")(task_input)
        return reply | {"subjects": [subject | {"broader": "Orbit"} for subject in reply["subjects"]]}

    ingest(vault, "---\ntitle: Meters\n---\n\nOrbit 2 reads hourly. Orbit 3 reads daily.\n", read=read)
    assert vault.titles("concept") == {"Orbit", "Orbit 2", "Orbit 3"}
    assert len(vault("claims", "--page", "Orbit")["claims"]) == 2


def test_focus_and_note_steer_an_ingest(vault):
    path = vault.source("trial.md", TRIAL)
    vault("ingest", path, "--focus", "repairs", "--note", "ask about [[salt]]", "--model", "agent", status=3)
    tasks = scripted.answer_all(vault)
    assert tasks[0]["input"]["source"]["focus"] == "repairs"
    assert r"ask about \[\[salt\]\]" in vault.page("wiki/sources/trial.md")
    assert "Focus: repairs" in vault.read("wiki/log.md")
