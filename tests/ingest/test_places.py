"""Places and voices in text/, in search hits and on pages. All people here are fiction."""

import json

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

CHAT = {
    "uuid": "1",
    "name": "Tern Weir",
    "chat_messages": [
        {"sender": "human", "text": "How old is Tern Weir?", "created_at": "2026-01-02T03:04:00Z"},
        {"sender": "assistant", "text": "Tern Weir was built in 1902.", "created_at": "2026-01-02T03:05:00Z"},
    ],
}


def test_a_citation_opens_the_page_of_a_pdf(vault, pdf):
    (source,) = vault.add("A.PDF", pdf("Weirs", "Tern Weir was built in 1902."))["sources"]
    (copy,) = vault.files("raw/_versions")

    assert f"[[{copy}#page=2|p. 2]]*\n\nTern Weir" in vault.read(source["text_path"])
    assert f"{copy}#page=2" in vault.read("wiki/sources/A.md")
    assert "p. 2" in vault("search", "built")["hits"][0]["location"]


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.vtt", "WEBVTT\n\n01:05.000 --> 01:07.000\n<v Ida>The gate was built twice.", "1:05, Ida"),
        ("a.csv", "Levels\n\nWeir,State\nTern,built\n", "row "),
        ("a.py", "x = 1\n\n# The gate was built twice.\n", "line 3"),
        ("conversations.json", json.dumps([CHAT]), "2026-01-02 03:05"),
    ],
    ids=["vtt", "csv", "code", "chat"],
)
def test_the_place_of_a_sentence_shows_in_the_text_and_in_search(vault, name, content, place):
    (source,) = vault.add(name, content)["sources"]
    assert place in vault.read(source["text_path"])
    assert place in vault("search", "built")["hits"][0]["location"]


def test_an_assistants_words_are_marked(vault):
    (source,) = vault.add("conversations.json", json.dumps([CHAT]))["sources"]
    question, _, answer = vault.read(source["text_path"]).partition("Tern Weir?")

    assert "a model's words" in answer and "a model's words" not in question
    assert "1902.” *(a model's words)*" in vault.read("wiki/sources/Tern Weir.md")


def test_a_password_opens_a_pdf_and_is_not_stored(vault, pdf):
    locked_pdf = pdf("The gate jams.", encrypt=StandardEncryption("sesame42"))
    assert "--password" in vault.add("a.pdf", locked_pdf, status=1)["sources"][0]["error"]
    assert "wrong" in vault.add("a.pdf", locked_pdf, "--password", "open", status=1)["sources"][0]["error"]

    vault.add("a.pdf", locked_pdf, "--password", "sesame42")
    assert "The gate jams." in vault.read("text/a.md")
    assert not any(b"sesame42" in data for data in vault.files().values())
