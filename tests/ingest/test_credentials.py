"""No credential reaches a model, page, search result, export or commit. Each is made up at run time."""

import base64
import io
import json
import string
import subprocess
import textwrap
import zipfile
from email.message import EmailMessage
from random import Random

import docx
import pytest

from citewiki import Upload, Wiki
from support import scripted
from support.cli_driver import Driver
from support.web_server import serving

LETTERS = string.ascii_letters + string.digits


def random_text(length, alphabet=LETTERS):
    return "".join(Random(length).choices(alphabet, k=length))


def web_token(claims):
    parts = ({"alg": "HS256"}, claims)
    encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)
    return ".".join([*encoded, random_text(43)])


TOKEN = "ghp" + "_" + random_text(36)
KEY_LINES = textwrap.wrap(random_text(1612, LETTERS + "+/"), 64)
PRIVATE_KEY = "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----"])
CREDENTIALS = [
    ("{}", TOKEN),
    ("{}", "AKIA" + random_text(16, string.ascii_uppercase)),
    ("aws_secret_access_key = {}", random_text(40)),
    ("{}", "sk-" + "ant-api03-" + random_text(45) + "-_" + random_text(20) + "_-" + random_text(26)),
    ("`{}`", "sk-" + "proj-" + random_text(120)),
    ("{}", "xoxb" + "-2048119-7731002-" + random_text(24)),
    ("{}", "sk" + "_live_" + random_text(25)),
    ("{}", "AIza" + random_text(35)),
    ("{}", web_token({"sub": "mira", "roles": random_text(1500)})),
    ("postgres://mira:{}@db.example.org/tides", random_text(11)),
    ("[the hook](https://hooks.slack.com/services/T01AB/B02CD/{})", random_text(27)),
]
NOTE = f"# Deploy\n\nThe Harbour Office deploys on Fridays.\nThe Harbour Office uses {TOKEN} for that.\n"


def leaked_secrets(data, *secrets):
    """Return the secrets of which the text or bytes hold a recognisable part. The default is the token."""
    text = data.decode("latin-1") if isinstance(data, bytes) else str(data)
    leaks = []
    for secret in secrets or [TOKEN]:
        starts = range(0, max(len(secret) - 17, 1), 6)
        if any(secret[start : start + 18] in text for start in starts):
            leaks.append(secret)
    return leaks


def git_objects(vault):
    """Return every object, after the user has added all that git offers."""
    vault.git("add", "--all")
    return subprocess.check_output(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=vault.root)


def all_exports(vault, folder):
    for export_format in ("site", "markdown", "okf", "llms", "claims", "bibtex"):
        vault("export", export_format, folder / export_format)
    return b"\n".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def generated_files(vault):
    return b"\n".join(vault.files("wiki", "text", "ledger").values())


def source_warnings(result):
    warnings = []
    for source in result["sources"]:
        warnings += source["warnings"]
    return " ".join(warnings)


def clone_of(vault, tmp_path):
    vault.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    return Driver(tmp_path / "clone")


def test_a_note_is_ingested_without_its_credentials(vault, tmp_path):
    lines = [f"The Harbour Office uses {template.format(value)} daily." for template, value in CREDENTIALS]
    text = "\n\n".join(["# Keys", *lines, PRIVATE_KEY, f"```\n{PRIVATE_KEY}\n```", "The quay shuts at dusk."])
    vault.write("raw/keys [old].md", text)
    result = vault("ingest", "--model", scripted.model(log=tmp_path / "tasks"))
    assert "keys [old].md, line 3: a GitHub token is withheld." in source_warnings(result)
    assert "keys [old].md, line 26: a private key is withheld." in source_warnings(result)
    vault.add("later.md", "The Harbour Office has moved.")
    secrets = [*(value for _, value in CREDENTIALS), *KEY_LINES]
    assert "dusk" in vault("search", "quay")["hits"][0]["text"]
    assert "dusk" in str(scripted.logged(tmp_path / "tasks"))
    for place in (
        result.stdout,
        scripted.logged(tmp_path / "tasks"),
        generated_files(vault),
        vault("search", "Harbour Office").stdout,
        all_exports(vault, tmp_path / "out"),
        git_objects(vault),
    ):
        assert leaked_secrets(place, *secrets) == []
    assert [data.decode() for data in vault.files("raw").values()].count(text) == 2
    assert vault("verify")["ok"]
    assert {source["state"] for source in vault("ingest")["sources"]} == {"unchanged"}


def test_a_clone_reports_the_original_as_withheld(vault, tmp_path):
    vault.write("raw/deploy.md", NOTE)
    vault("ingest")
    clone = clone_of(vault, tmp_path)
    verified = clone("verify")
    assert verified["ok"]
    assert "raw/deploy.md is withheld" in verified["warnings"][0]
    assert vault("verify")["warnings"] == []
    assert clone("lint")["findings"] == vault("lint")["findings"]


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def word_file():
    document = docx.Document()
    buffer = io.BytesIO()
    paragraph = document.add_paragraph(f"Deploy on Fridays with {TOKEN[:9]}")
    paragraph.add_run(TOKEN[9:])
    document.save(buffer)
    return buffer.getvalue()


def mail():
    message = EmailMessage()
    message["From"] = "mira@example.org"
    message["Subject"] = "Deploy"
    message.set_content("We deploy on Fridays.")
    message.add_attachment(TOKEN.encode(), "application", "octet-stream", filename="deploy.cfg")
    return bytes(message)


FILES = {
    "code.py": (lambda: f'"""We deploy on Fridays."""\n\nTOKEN = "{TOKEN}"\n', "code.py, line 3"),
    "title.md": (lambda: f"---\ntitle: {'a' * 275}={TOKEN}\nauthor: {TOKEN}\n---\nOn Fridays.", "line 2"),
    "wide.txt": (lambda: NOTE.encode("utf-16"), "wide.txt, line 4"),
    "link.html": (lambda: f'<p>We deploy <a href="https://ci.example/?t={TOKEN}">on Fridays</a>.', "line 1"),
    "rows.csv": (lambda: f"Day,Key\nFridays,{TOKEN}\n", "rows.csv, line 2"),
    "runs.docx": (word_file, "runs.docx"),
    "mail.eml": (mail, "deploy.cfg in mail.eml, line 1"),
    "read.zip": (lambda: zipped({"a.md": "Tides turn.", "b.md": NOTE}), "b.md in read.zip, line 4"),
    "unread.zip": (lambda: zipped({"a.md": "On Fridays.", ".env": TOKEN}), ".env in unread.zip, line 1"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_credential_is_withheld_from_each_kind_of_file(vault, name):
    content, place = FILES[name]
    (vault.root / "raw" / name).write_bytes(vault.source(name, content()).read_bytes())
    assert f"{place}: a GitHub token is withheld" in source_warnings(vault("ingest"))
    assert vault("search", "Fridays")["hits"]
    assert leaked_secrets(git_objects(vault)) == []
    assert vault.git("ls-files", "raw") == "raw/.gitkeep\n"


def test_a_credential_is_withheld_from_addresses_uploads_memory_notes_and_questions(
    vault, site, pdf, tmp_path
):
    model = ("--model", scripted.model(log=tmp_path / "tasks"))
    address = site.serve(f"/tides?auth={TOKEN}", "<p>The Harbour Office lists the tides.</p>")
    vault("ingest", address, "--note", f"Use {TOKEN}", "--focus", TOKEN, *model)
    upload = Upload(f"{TOKEN}.pdf", pdf("A cover.", f"The Harbour Office uses {TOKEN}."))
    assert "p. 2: a GitHub token" in str(Wiki(vault.root).ingest(upload, model=model[1]).sources[0].warnings)
    remembered = vault("remember", f"The Harbour Office {'now ' * 8}has:{TOKEN} as its key.")
    assert "a GitHub token is withheld" in remembered["warnings"][0]
    vault("query", f"Does the Harbour Office use {TOKEN}?", "--save", *model, status=None)
    vault("refresh", *model)
    assert len(site.requested_paths) == 1
    for place in (
        remembered.stdout,
        scripted.logged(tmp_path / "tasks"),
        generated_files(vault),
        git_objects(vault),
    ):
        assert leaked_secrets(place) == []


def test_a_credential_is_withheld_from_work_that_waits_for_an_agent(vault):
    vault.write("raw/deploy.md", NOTE)
    assert "line 4" in source_warnings(vault("ingest", "--model", "agent", status=3))
    assert leaked_secrets(git_objects(vault)) == []
    assert leaked_secrets(scripted.answer_all(vault)) == []
    assert leaked_secrets(git_objects(vault)) == []


def test_a_credential_that_a_model_reads_in_an_image_is_withheld(vault, photo, without_ocr):
    (vault.root / "raw/screen.png").write_bytes(photo())
    scripted.ingest(vault, describe={"description": f"A terminal shows {TOKEN} in green."})
    assert "green" in vault("search", "terminal")["hits"][0]["text"]
    assert leaked_secrets(git_objects(vault)) == []
    assert vault.git("ls-files", "raw") == "raw/.gitkeep\n"
    assert vault("verify")["ok"]


def test_a_file_leaves_git_while_it_holds_a_credential(vault):
    for text, is_tracked in ((NOTE.replace(TOKEN, "a key"), True), (NOTE, False), ("On Mondays.", True)):
        vault.write("raw/deploy.md", text)
        vault("ingest")
        assert ("raw/deploy.md" in vault.git("ls-tree", "-r", "HEAD")) == is_tracked
        assert leaked_secrets(git_objects(vault)) == []


def test_a_credential_stays_out_of_a_repository_that_is_made_later(new_vault):
    vault = new_vault("--no-git")
    vault.write("raw/deploy.md", NOTE)
    vault("ingest")
    vault.git("init", "--quiet")
    vault.write("citewiki.toml", "git = true\n")
    vault.add("later.md", "The Harbour Office has moved.")
    assert "text/deploy.md" in vault.git("ls-tree", "-r", "HEAD")
    assert leaked_secrets(git_objects(vault)) == []


def test_the_reader_does_not_serve_the_original(vault):
    vault.write("raw/deploy.txt", NOTE)
    vault("ingest")
    originals = [path for path, data in vault.files("raw").items() if leaked_secrets(data)]
    with serving(vault, None) as server:
        assert [server.http.get(f"/files/{path}").status_code for path in originals] == [404, 404]
        text = server.http.get("/text/deploy").text
        page = server.http.get("/wiki/sources/deploy").raise_for_status().text
    assert "(credential withheld)" in text
    assert "/files/raw" not in text + page


def test_erasing_takes_the_withheld_original_too(vault):
    vault.write("raw/deploy.md", NOTE)
    vault("ingest")
    vault("remove", "raw/deploy.md")
    vault("remove", "raw/deploy.md", "--erase", "--yes")
    assert [
        path for path, data in vault.files(".").items() if leaked_secrets(data) or b"deploy.md" in data
    ] == []


def test_examples_and_hashes_are_no_credentials(vault):
    harmless = [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
        "ghp" + "_" + "x" * 36,
        "sk-" + "ant-api03-your-key-goes-in-this-place",
        web_token({"sub": "1234567890", "name": "John Doe", "iat": 1516239022}),
        "postgres://user:password@localhost/db and amqp://app:${BROKER_PASSWORD}@queue",
        "-----BEGIN PRIVATE" + " KEY----- opens such a file, and -----END PRIVATE KEY----- ends it",
        random_text(40, "0123456789abcdef"),
        "sha512-" + random_text(86) + "==",
        "123e4567-e89b-12d3-a456-426614174000",
        "task-" + random_text(40),
    ]
    vault.write("raw/manual.md", "```\n" + "\n".join(harmless) + "\n```\n")
    assert source_warnings(vault("ingest")) == ""
    assert [value for value in harmless if value not in vault.read("text/manual.md")] == []
    assert "raw/manual.md" in vault.git("ls-tree", "-r", "HEAD")


@pytest.mark.parametrize("first_command", [("search", "Fridays"), ("rebuild",)])
def test_a_credential_that_an_older_vault_holds_is_withheld_when_the_vault_is_opened(
    vault, tmp_path, monkeypatch, first_command
):
    """With no forms to look for, an ingest stores what the release did."""
    vault.write("raw/deploy.md", NOTE.replace(TOKEN, "a key"))
    vault("ingest")
    vault.write("raw/deploy.md", f"{NOTE}\n{PRIVATE_KEY}\n")
    vault.write("raw/code.py", f'"""Lift the gate."""\nTOKEN = "{TOKEN}"\n')
    vault.write("raw/removed.md", f"The old key was {TOKEN} until May.")
    vault.write("raw/title.md", f"# Key {TOKEN}\n\nThe Harbour Office has a safe.\n")
    with monkeypatch.context() as patch:
        patch.setattr("citewiki.text.secrets.credential_forms._FORMS", ())
        vault("remember", f"Use {TOKEN} at the gate.")
        scripted.ingest(vault)
        vault("remove", "raw/removed.md")
    (vault.root / ".citewiki/credentials-checked").unlink()
    page = next(path for path in vault.files("wiki") if path.endswith("Harbour Office.md"))
    assert leaked_secrets(vault.read(page))
    vault.write(page, vault.read(page) + "\nMy own remark.\n")

    output = "".join(vault.spawn(*first_command).communicate())
    assert "line 4: a GitHub token is withheld" in output
    assert "My own remark." in vault.read(page)
    assert "deploys on Fridays" in vault.read(page)
    clone = clone_of(vault, tmp_path)
    cloned = b"\n".join(clone.files().values())
    for place in (
        output,
        list(vault.files()),
        generated_files(vault),
        all_exports(vault, tmp_path / "out"),
        cloned,
    ):
        assert leaked_secrets(place, TOKEN, *KEY_LINES) == []
    assert leaked_secrets(vault.read("raw/deploy.md"))
    assert vault("verify")["ok"]
    assert len(clone("verify")["warnings"]) == 4
    assert {source["state"] for source in vault("ingest")["sources"]} == {"unchanged"}
