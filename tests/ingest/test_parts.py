"""Files that hold several sources. All people here are fiction."""

import shutil

from support import scripted


def mailbox(*subjects):
    return "".join(
        f"From ida\nFrom: ida@example.org\nMessage-Id: <{subject}@example.org>\nSubject: {subject}\n\n"
        f"The {subject} gate jams.\n\n"
        for subject in subjects
    )


def states_by_title(result):
    return {source["title"]: source["state"] for source in result["sources"]}


def test_an_unchanged_file_is_not_converted_again(vault, conversions):
    vault.add("a.mbox", mailbox("Upper", "Lower"))
    longer_mailbox = mailbox("Upper", "Lower", "Middle")

    assert states_by_title(vault.add("a.mbox", longer_mailbox)) == {
        "Upper": "unchanged",
        "Lower": "unchanged",
        "Middle": "added",
    }
    assert list(states_by_title(vault.add("a.mbox", longer_mailbox)).values()) == ["unchanged"] * 3
    assert len(conversions) == 2
    shutil.rmtree(vault.root / ".citewiki")
    assert list(states_by_title(vault.add("a.mbox", longer_mailbox)).values()) == ["unchanged"] * 3


def test_a_part_that_is_gone_is_reported_and_stays(vault):
    sources = vault.add("a.mbox", mailbox("Upper", "Lower"))["sources"]
    (lower,) = [source for source in sources if source["title"] == "Lower"]

    warnings = vault.add("a.mbox", mailbox("Upper"))["warnings"]

    (warning,) = [warning for warning in warnings if "no longer" in warning]
    assert lower["origin"] in warning and "Lower" in vault.titles("source")


def test_a_moved_file_keeps_its_sources(vault):
    before = vault.add("a.mbox", mailbox("Upper", "Lower"))["sources"]
    moved = (vault.inbox / "a.mbox").rename(vault.inbox / "b.mbox")
    assert [source["id"] for source in vault("ingest", moved)["sources"]] == [
        source["id"] for source in before
    ]


def test_a_pending_file_is_stored_once(vault):
    content = mailbox("Upper", "Lower", "Middle").replace("Subject", f"X-Padding: {'x' * 30_000}\nSubject")
    vault.add("a.mbox", content, "--model", "agent", status=3)
    assert sum(map(len, vault.files(".citewiki/pending").values())) < 1.2 * len(content)

    scripted.answer_all(vault)
    assert list(vault.files("raw/_versions").values()) == [content.encode()]
    assert vault.files(".citewiki/pending") == vault.files(".citewiki/pending/board")
