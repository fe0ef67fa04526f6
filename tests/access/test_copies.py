"""A copy of a restricted source is restricted too. The model is scripted, and all people are fiction."""

import io
import shutil

import docx
import pytest

from citewiki import Upload, Wiki
from support import scripted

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
FERRY = " ".join(f"The ferry number {n} leaves pier {n * 7} at dawn with {n * 3} crates." for n in range(40))
FOOTER = "This message is meant for its addressee alone. If it reached you by mistake, please delete it."
ALL = ("--access", "hr", "--mask", "--local-only")


def word_file(lines):
    document, saved = docx.Document(), io.BytesIO()
    for line in lines:
        document.add_paragraph(line)
    document.save(saved)
    return saved.getvalue()


@pytest.fixture
def firm(vault):
    vault("users", "add", "bo", "--role", "contributor")
    vault("users", "add", "ida", "--role", "contributor", "--group", "hr")
    return vault


def notes(result):
    return " ".join(warning for source in result["sources"] for warning in source["warnings"])


def closed(vault):
    return {source["origin"].rpartition("/")[2] for source in vault("access", "list")["sources"]}


def test_copies_of_every_kind_inherit_before_a_model_sees_them(firm, tmp_path):
    firm.add("pay.md", PAY, *ALL)
    copies = {
        "copy.md": PAY,
        "edited.md": EDITED,
        "page.html": "<ul>" + "".join(f"<li>{line}</li>" for line in reversed(LINES)) + "</ul>",
        "letter.docx": word_file(LINES),
        "excerpt.txt": LINES[0].upper(),
        "minutes.md": f"{FERRY}\n\n{PAY}",
    }
    paths = [firm.source(name, content) for name, content in copies.items()]
    other = firm.source("other.md", "Olga Brandt opened the new slipway of the harbour workshop on Monday.")
    result = firm("ingest", *paths, other, "--model", scripted.model(log=tmp_path / "tasks"))
    sent = str(scripted.logged(tmp_path / "tasks"))
    assert "slipway" in sent
    assert "90000" not in sent
    assert closed(firm) == {"pay.md", *copies}
    assert firm("search", "90000", "--user", "bo")["hits"] == []
    assert notes(result).count("closed to all but hr and masked and for local models only") == len(copies)


def test_an_edited_copy_in_chinese_and_a_table_sorted_anew(firm):
    text = "王芳是港口车间的负责人，年薪九万元。她的奖金取决于车间在维修。董事会将在春季审查她的合同。"
    rows = ["Olga,90000", "Ivo,71000", "Mara,64000", "Piet,58000", "Sana,83000"]
    firm.add("zh.md", text, *ALL)
    firm.add("pay.csv", "\n".join(["Name,Pay", *rows]), *ALL)
    firm.add("zh2.txt", text.replace("春季", "秋天").replace("九万", "十万"))
    firm.add("sorted.tsv", "\n".join(["Name,Pay", *sorted(rows)]).replace(",", "\t"))
    assert closed(firm) == {"zh.md", "pay.csv", "zh2.txt", "sorted.tsv"}


def test_a_source_that_was_closed_later_counts_also_in_a_clone(firm):
    firm.add("pay.md", PAY)
    firm("access", "close", "Pay", "hr")
    firm.add("edited.md", EDITED)
    shutil.rmtree(firm.root / ".citewiki")
    firm.add("excerpt.md", LINES[1])
    assert closed(firm) == {"pay.md", "edited.md", "excerpt.md"}


@pytest.mark.parametrize(("model", "status"), [("command:false", 1), ("agent", 3)])
def test_the_original_may_be_in_the_same_batch(firm, model, status):
    firm.write("raw/pay.md", PAY)
    firm("ingest", *ALL[:3], "--model", model, status=status)
    firm.write("raw/edited.md", EDITED)
    assert "It repeats raw/pay.md" in notes(firm("ingest"))
    assert closed(firm) == {"pay.md", "edited.md"}


def test_the_original_may_still_wait(firm):
    firm.add("pay.md", PAY, *ALL[:3], "--model", "agent", status=3)
    firm.add("edited.md", EDITED)
    assert closed(firm) == {"edited.md"}


def test_pasting_closed_text_into_an_open_source_closes_it(firm):
    firm.add("pay.md", PAY, *ALL)
    firm.add("ferry.md", FERRY)
    firm.add("ferry.md", f"{FERRY}\n\n{PAY}")
    assert closed(firm) == {"pay.md", "ferry.md"}


def test_a_copy_that_was_opened_stays_open_when_it_is_edited(firm):
    firm.add("pay.md", PAY, *ALL)
    firm("access", "open", firm.add("copy.md", PAY)["sources"][0]["id"])
    firm.add("copy.md", EDITED)
    assert closed(firm) == {"pay.md"}


def test_a_footer_that_open_sources_have_makes_no_copy(firm):
    firm.add("lunch.md", f"Lunch is at noon. {FOOTER}")
    firm.add("parking.md", f"The car park is shut. {FOOTER}")
    firm.add("pay.md", f"{LINES[0]} {FOOTER}", *ALL)
    firm.add("picnic.md", f"The picnic is on Friday. {FOOTER}")
    assert closed(firm) == {"pay.md"}


def test_an_outsider_learns_nothing_from_uploading_closed_text(new_vault):
    results = []
    for closed_text in (PAY, "Olga Brandt gets 70000 pounds. Her desk is new. Write soon to Olga Brandt."):
        vault = new_vault()
        vault("users", "add", "bo", "--role", "contributor")
        vault.add("closed.md", closed_text, *ALL)
        result = Wiki(vault.root, user="bo", model=scripted.model()).ingest(Upload("guess.md", PAY.encode()))
        results.append((result.sources, result.warnings, result.pages, result.usage.calls))
        assert vault("search", "90000", "--user", "bo")["hits"]
    assert results[0] == results[1]


def test_an_insiders_upload_inherits(firm):
    firm.add("pay.md", PAY, *ALL)
    (source,) = Wiki(firm.root, user="ida").ingest(Upload("mine.md", EDITED.encode())).sources
    assert "closed to all but hr" in source.warnings[0]
    assert closed(firm) == {"pay.md", "mine.md"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (Upload("pay.md", PAY.encode()), Upload("pay.md", EDITED.encode())),
        (Upload("pay.md", PAY.encode()), Upload("pay (1).md", PAY.encode())),
        (Upload("pay.docx", b"cut off"), Upload("pay.docx", word_file(LINES))),
    ],
    ids=["edited", "renamed", "unreadable"],
)
def test_a_failed_upload_stays_restricted_when_it_is_added_again(firm, tmp_path, first, second):
    wiki = Wiki(firm.root, user="ida")
    assert wiki.ingest(first, access="hr", mask=True, model="command:false").count("failed") == 1
    assert wiki.ingest(second, model=scripted.model(log=tmp_path / "tasks")).count("added") == 1
    sent = str(scripted.logged(tmp_path / "tasks"))
    assert "90000" in sent
    assert "olga@example.org" not in sent
    assert firm("search", "90000", "--user", "bo")["hits"] == []
