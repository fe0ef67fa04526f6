"""A copy of a restricted source is restricted too. The model is scripted, and all people are fiction."""

import io
import shutil

import docx
import pytest

from citewiki import Upload, Wiki
from support import scripted
from support.cli_driver import Driver

LINES = [
    "Olga Brandt earns 90000 euros as the head of the harbour workshop.",
    "Her bonus depends on the repairs that the workshop finishes before winter.",
    "The board will review her contract in the coming spring.",
    "Write to Olga Brandt at olga@example.org about it.",
]
PAY = "# Pay\n\n" + "\n\n".join(LINES) + "\n"
EDITED = (
    PAY.replace("# Pay", "# Wages").replace("coming spring", "autumn").replace("euros as", "euros, being")
)
FERRY = " ".join(
    f"The ferry number {number} leaves pier {number * 7} at dawn with {number * 3} crates."
    for number in range(40)
)
FOOTER = "This message is meant for its addressee alone. If it reached you by mistake, please delete it."
CLOSED_AND_MASKED = ("--access", "hr", "--mask")
ALL_RESTRICTIONS = (*CLOSED_AND_MASKED, "--local-only")


def word_file(lines):
    document = docx.Document()
    for line in lines:
        document.add_paragraph(line)
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def build_team_vault(root):
    """Ida is in the group hr, and Bo is not."""
    vault = Driver(root)
    vault("init")
    vault("users", "add", "bo", "--role", "contributor")
    vault("users", "add", "ida", "--role", "contributor", "--group", "hr")
    return vault


@pytest.fixture
def team_vault(built_once):
    return built_once(build_team_vault)


def source_warnings(result):
    warnings = []
    for source in result["sources"]:
        warnings += source["warnings"]
    return " ".join(warnings)


def closed_files(vault):
    return {source["origin"].rpartition("/")[2] for source in vault("access", "list")["sources"]}


def test_copies_of_every_kind_inherit_before_a_model_sees_them(team_vault, tmp_path):
    team_vault.add("pay.md", PAY, *ALL_RESTRICTIONS)
    copies = {
        "copy.md": PAY,
        "edited.md": EDITED,
        "page.html": "<ul>" + "".join(f"<li>{line}</li>" for line in reversed(LINES)) + "</ul>",
        "letter.docx": word_file(LINES),
        "excerpt.txt": LINES[0].upper(),
        "minutes.md": f"{FERRY}\n\n{PAY}",
    }
    paths = [team_vault.source(name, content) for name, content in copies.items()]
    other = team_vault.source(
        "other.md", "Olga Brandt opened the new slipway of the harbour workshop on Monday."
    )
    result = team_vault("ingest", *paths, other, "--model", scripted.model(log=tmp_path / "tasks"))
    sent = str(scripted.logged(tmp_path / "tasks"))
    assert "slipway" in sent
    assert "90000" not in sent
    assert closed_files(team_vault) == {"pay.md", *copies}
    assert team_vault("search", "90000", "--user", "bo")["hits"] == []
    assert source_warnings(result).count("closed to all but hr and masked and for local models only") == len(
        copies
    )


def test_an_edited_copy_in_chinese_and_a_table_sorted_anew_inherit(team_vault):
    text = "王芳是港口车间的负责人，年薪九万元。她的奖金取决于车间在维修。董事会将在春季审查她的合同。"
    rows = ["Olga,90000", "Ivo,71000", "Mara,64000", "Piet,58000", "Sana,83000"]
    team_vault.add("zh.md", text, *ALL_RESTRICTIONS)
    team_vault.add("pay.csv", "\n".join(["Name,Pay", *rows]), *ALL_RESTRICTIONS)
    team_vault.add("zh2.txt", text.replace("春季", "秋天").replace("九万", "十万"))
    team_vault.add("sorted.tsv", "\n".join(["Name,Pay", *sorted(rows)]).replace(",", "\t"))
    assert closed_files(team_vault) == {"zh.md", "pay.csv", "zh2.txt", "sorted.tsv"}


def test_a_source_that_was_closed_later_counts_also_in_a_clone(team_vault):
    team_vault.add("pay.md", PAY)
    team_vault("access", "close", "Pay", "hr")
    team_vault.add("edited.md", EDITED)
    shutil.rmtree(team_vault.root / ".citewiki")
    team_vault.add("excerpt.md", LINES[1])
    assert closed_files(team_vault) == {"pay.md", "edited.md", "excerpt.md"}


@pytest.mark.parametrize(("model", "status"), [("command:false", 1), ("agent", 3)])
def test_the_original_may_be_in_the_same_batch(team_vault, model, status):
    team_vault.write("raw/pay.md", PAY)
    team_vault("ingest", *CLOSED_AND_MASKED, "--model", model, status=status)
    team_vault.write("raw/edited.md", EDITED)
    assert "It repeats raw/pay.md" in source_warnings(team_vault("ingest"))
    assert closed_files(team_vault) == {"pay.md", "edited.md"}


def test_the_original_may_still_wait(team_vault):
    team_vault.add("pay.md", PAY, *CLOSED_AND_MASKED, "--model", "agent", status=3)
    team_vault.add("edited.md", EDITED)
    assert closed_files(team_vault) == {"edited.md"}


def test_pasting_closed_text_into_an_open_source_closes_it(team_vault):
    team_vault.add("pay.md", PAY, *ALL_RESTRICTIONS)
    team_vault.add("ferry.md", FERRY)
    team_vault.add("ferry.md", f"{FERRY}\n\n{PAY}")
    assert closed_files(team_vault) == {"pay.md", "ferry.md"}


def test_a_copy_that_was_opened_stays_open_when_it_is_edited(team_vault):
    team_vault.add("pay.md", PAY, *ALL_RESTRICTIONS)
    team_vault("access", "open", team_vault.add("copy.md", PAY)["sources"][0]["id"])
    team_vault.add("copy.md", EDITED)
    assert closed_files(team_vault) == {"pay.md"}


def test_a_footer_that_open_sources_have_makes_no_copy(team_vault):
    team_vault.add("lunch.md", f"Lunch is at noon. {FOOTER}")
    team_vault.add("parking.md", f"The car park is shut. {FOOTER}")
    team_vault.add("pay.md", f"{LINES[0]} {FOOTER}", *ALL_RESTRICTIONS)
    team_vault.add("picnic.md", f"The picnic is on Friday. {FOOTER}")
    assert closed_files(team_vault) == {"pay.md"}


def test_an_outsider_learns_nothing_from_uploading_closed_text(new_vault):
    results = []
    for closed_text in (PAY, "Olga Brandt gets 70000 pounds. Her desk is new. Write soon to Olga Brandt."):
        vault = new_vault()
        vault("users", "add", "bo", "--role", "contributor")
        vault.add("closed.md", closed_text, *ALL_RESTRICTIONS)
        result = Wiki(vault.root, user="bo", model=scripted.model()).ingest(Upload("guess.md", PAY.encode()))
        results.append((result.sources, result.warnings, result.pages, result.usage.calls))
        assert vault("search", "90000", "--user", "bo")["hits"]
    assert results[0] == results[1]


def test_an_insiders_upload_inherits(team_vault):
    team_vault.add("pay.md", PAY, *ALL_RESTRICTIONS)
    (source,) = Wiki(team_vault.root, user="ida").ingest(Upload("mine.md", EDITED.encode())).sources
    assert "closed to all but hr" in source.warnings[0]
    assert closed_files(team_vault) == {"pay.md", "mine.md"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (Upload("pay.md", PAY.encode()), Upload("pay.md", EDITED.encode())),
        (Upload("pay.md", PAY.encode()), Upload("pay (1).md", PAY.encode())),
        (Upload("pay.docx", b"cut off"), Upload("pay.docx", word_file(LINES))),
    ],
    ids=["edited", "renamed", "unreadable"],
)
def test_a_failed_upload_stays_restricted_when_it_is_added_again(team_vault, tmp_path, first, second):
    wiki = Wiki(team_vault.root, user="ida")
    assert wiki.ingest(first, access="hr", mask=True, model="command:false").count("failed") == 1
    assert wiki.ingest(second, model=scripted.model(log=tmp_path / "tasks")).count("added") == 1
    sent = str(scripted.logged(tmp_path / "tasks"))
    assert "90000" in sent
    assert "olga@example.org" not in sent
    assert team_vault("search", "90000", "--user", "bo")["hits"] == []
