"""A draft has one audience."""

from support import scripted

SALE = "Zorvane will be sold for 900 crowns. [@secret:1]\n"


def seen_by(vault, user, page):
    return vault("show", page, "--user", user)["markdown"]


def test_writing_needs_a_reviewer(team):
    assert (
        team.submit_to_rules(team.draft("Zorvane"), "--user", "carl", status=2)["error"]["code"]
        == "forbidden"
    )
    assert team.draft("Zorvane", "--user", "carl") == team.draft("Zorvane")


def test_a_closed_source_is_refused_as_if_it_did_not_exist(team):
    draft = team.with_keys(f"# Zorvane\n\n{SALE}")
    team("text", "secret.md", "--user", "rita", status=2)
    users = ([], ["--user", "sam"], ["--user", "rita"])
    refusals = [team.submit_to_rules(draft, *user, status=1)["problems"] for user in users]
    team("remove", "secret.md", "--yes")
    assert refusals == [team.submit_to_rules(draft, status=1)["problems"]] * 3


def test_only_a_member_writes_for_a_group(team):
    team.submit_to_rules(f"# Zorvane\n\n{SALE}", "--access", "sales", "--user", "rita", status=2)
    team("show", "Zorvane", "--draft", "--access", "sales", "--user", "rita", status=2)


def test_each_audience_keeps_its_passages(team):
    shared_draft = team.draft("Zorvane")
    team.submit_to_rules(
        team.draft("Zorvane", "--access", "sales") + f"\n## Sale\n\n{SALE}", "--access", "sales"
    )
    assert "900 crowns.[^" in seen_by(team, "sam", "Zorvane")
    assert "Sale" not in seen_by(team, "rita", "Zorvane")
    assert team.draft("Zorvane") == shared_draft
    before = team.files()
    team.submit_to_rules(team.draft("Zorvane", "--access", "sales"), "--access", "sales", "--user", "sam")
    assert team.files() == before
    team.submit_to_rules("# Zorvane\n\nZorvane was built in 1987. [@ferry:3]\n", "--user", "rita")
    assert "900 crowns.[^" in seen_by(team, "sam", "Zorvane")


def test_a_group_cannot_change_or_drop_what_is_for_everyone(team):
    draft = team.draft("Zorvane", "--access", "sales") + f"\n{SALE}"
    refusal = team.submit_to_rules(draft.replace("a ferry.", "a car ferry."), "--access", "sales", status=1)
    assert refusal["problems"][0]["text"] == "Zorvane is a ferry."
    shared_draft = team.draft("Zorvane")
    team.submit_to_rules(f"# Zorvane\n\n{SALE}", "--access", "sales")
    assert team.draft("Zorvane") == shared_draft


def test_a_groups_draft_cites_a_source_of_that_group(team):
    draft = "# Mirlow\n\nMirlow burns oil. [@light:2]\n"
    (problem,) = team.submit_to_rules(draft, "--access", "sales", status=1)["problems"]
    assert "closed to 'sales'" in problem["reason"]


def test_a_groups_new_page_is_unknown_to_others(team):
    team.submit_to_rules(
        f"# Selling price\n\n{SALE}\nZorvane is a ferry. [@ferry:1]\n", "--access", "sales", "--user", "sam"
    )
    assert "900 crowns" in seen_by(team, "sam", "Selling price")
    for command in (["pages"], ["show", "index"], ["search", "selling price"], ["changes", "--since", "1d"]):
        assert "Selling" not in team(*command, "--user", "rita").stdout


def test_a_title_that_only_a_closed_source_has_is_new_to_others(team):
    result = team.submit_to_rules(
        "# Quillon\n\nZorvane is a ferry. [@ferry:1]\n", "--user", "rita", status=None
    )
    unknown = team.submit_to_rules(
        "# Pellam\n\nZorvane is a ferry. [@ferry:1]\n", "--user", "rita", status=None
    )
    assert result.stdout.replace("Quillon", "Pellam") == unknown.stdout
    team.submit(
        "# Quillon\n\nZorvane is a ferry. [@ferry:1]\n", "--user", "rita", "--model", scripted.model()
    )
    assert "shipyard" not in seen_by(team, "rita", "Quillon")


def test_closing_a_cited_source_loses_no_passage(team):
    team.submit_to_rules("# Mirlow\n\nMirlow burns oil. [@light:2]\n\nZorvane is a ferry. [@ferry:1]\n")
    team("access", "close", "ferry.md", "sales")
    assert "burns oil.[^" in seen_by(team, "sam", "Mirlow")
    assert "is a ferry" not in seen_by(team, "rita", "Mirlow")


def test_a_local_only_source_goes_to_no_other_judge(wiki, tmp_path):
    log = tmp_path / "tasks.jsonl"
    wiki.add("secret.md", "# Memo\n\nZorvane will be sold for 900 crowns.\n", "--local-only")
    (problem,) = wiki.submit(f"# Zorvane\n\n{SALE}", "--model", scripted.model(log=log), status=1)["problems"]
    assert "local" in problem["reason"]
    assert scripted.logged(log) == []
    wiki.submit_to_rules(f"# Zorvane\n\n{SALE}")


def test_erasing_a_source_erases_the_drafts_that_wait(team):
    team.write("citewiki.toml", 'approval = ["Zorvane"]\n')
    draft = "# Zorvane\n\nZorvane gets its nightly bearings from Mirlow. [~light:3]\n"
    team.submit_to_rules(draft, "--user", "sam", status=3)
    team.submit(draft, "--model", "agent", status=3)
    team("remove", "light.md", "--erase", "--yes")
    files = [path for path in team.root.rglob("*") if path.is_file()]
    assert [path for path in files if b"nightly bearings" in path.read_bytes()] == []


def test_a_credential_in_a_draft_is_withheld(wiki):
    token = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    result = wiki.submit(
        f"# Zorvane\n\nZorvane opens with {token}. [~ferry:1]\n", "--model", scripted.model()
    )
    assert "credential" in result["warnings"][0]
    assert not any(token.encode() in data for data in wiki.files().values())


def test_a_page_that_a_group_started_is_written_for_everyone_once_an_open_source_names_it(team):
    team.submit_to_rules(f"# Crowns\n\n{SALE}", "--access", "sales")
    for name in ("one.md", "two.md"):
        text = f"# Money {name}\n\nCrowns are coins of type {name}. Crowns are round. Crowns are old.\n"
        team.add(name, text, "--model", scripted.model())
    page = seen_by(team, "rita", "Crowns")
    assert "Crowns are round.[^" in page
    assert "900" not in page
    assert "900 crowns.[^" in seen_by(team, "sam", "Crowns")
