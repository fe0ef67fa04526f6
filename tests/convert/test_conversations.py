"""Mail, transcripts and chat exports. All people here are fiction."""

import json
from dataclasses import replace
from email.message import EmailMessage

import pytest

from citewiki.convert import convert
from citewiki.text.sentences import join_sentences


def said(name, content):
    """Return who said what, and in whose voice, for each document."""
    documents = convert(name, content if isinstance(content, bytes) else content.encode())
    conversations = []
    for document in documents:
        turns = []
        for block in document.blocks:
            if block.place.speaker:
                turns.append((block.place.speaker, block.voice, join_sentences(block.sentences)))
        conversations.append(turns)
    return conversations


def mail(sender, subject, body, number, reply_to=None):
    parent = f"In-Reply-To: <{reply_to}@example.org>\n" if reply_to else ""
    return (
        f"From x Mon Mar 2 2026\nFrom: {sender} <x@example.org>\nSubject: {subject}\n{parent}"
        f"Date: {number} Mar 2026 10:00 +0000\nMessage-ID: <{number}@example.org>\n\n{body}\n\n"
    )


MAILBOX = (
    mail("Ida", "Gates", "The gate jams.\nFrom now on we grease it.", 1)
    + mail("Cy", "Lunch", "> Soup again?\n\nYes.", 2)
    + mail("Bo", "Re: Gates", "> The gate jams.\n\nI can fix it.", 3, reply_to=1)
)


def test_a_mailbox_has_a_source_for_each_thread(vault, where):
    sources = vault.add("list.mbox", MAILBOX)["sources"]
    assert len({source["origin"].partition("#")[2] for source in sources}) == 2
    assert "Bo" in where("fix")


def test_quoted_words_are_not_the_senders():
    gates, lunch = said("list.mbox", MAILBOX)
    assert [words for speaker, _, words in gates if speaker == "Bo"] == ["I can fix it."]
    assert "From now on" in " ".join(words for _, _, words in gates)
    assert lunch == [("quoted by Cy", "author", "Soup again?"), ("Cy", "author", "Yes.")]


def test_mail_with_attachments(vault, pdf):
    message = EmailMessage()
    message["From"] = "Zoë <z@example.org>"
    message["Subject"] = "Re: Écluse"
    message.set_content("Voilà le relevé.", charset="iso-8859-1")
    message.add_alternative("<p>Voilà le relevé.</p>", subtype="html")
    message.add_attachment(
        pdf([(72, 700, "The level is four metres.")]), "application", "pdf", filename="l.pdf"
    )
    message.add_attachment(b"\0\1", "application", "octet-stream", filename="gauge.bin")
    (source,) = vault.add("a.eml", message.as_bytes())["sources"]
    found = vault.read(source["text_path"])
    assert found.count("Voilà le relevé.") == 1
    assert "# Écluse" in found
    assert "four metres" in found
    assert "gauge.bin" in source["warnings"][0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.vtt",
            "WEBVTT\n\nNOTE hidden\n\nid-1\n00:01.000 --> 00:02.000\n<v Ida>The gate</v>\n\n"
            "00:02.000 --> 00:03.000\n<v Ida><i>jams</i>.</v>\n\n"
            "01:05.000 --> 01:06.000\n<v Bo>Grease it.</v>",
        ),
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\nIda: The gate\njams.\n\n"
            "2\n00:01:05,000 --> 00:01:06,000\nBo: Grease it.",
        ),
    ],
)
def test_a_transcript_is_cited_by_time_and_speaker(text, where, name, content):
    assert "The gate jams." in text(name, content)
    assert "00:01:05, Bo" in where("grease")


def test_rolling_captions_say_each_line_once(text):
    cues = ["the gate", "the gate\njams<00:02.500><c> often</c>", "jams often\nin frost"]
    content = ""
    for second, cue in enumerate(cues):
        content += f"00:0{second}.000 --> 00:0{second + 1}.000\n{cue}\n\n"
    assert "the gate jams often in frost" in text("a.vtt", "WEBVTT\n\n" + content)


def node(parent, role, words):
    return {"parent": parent, "message": {"author": {"role": role}, "content": {"parts": [words]}}}


CHATGPT = {
    "id": "c1",
    "title": "Gates",
    "current_node": "3",
    "mapping": {
        "0": {"parent": None, "message": None},
        "1": node("0", "user", "Why?"),
        "2": node("1", "assistant", "Frost."),
        "3": node("1", "assistant", "**Rust**."),
    },
}
CLAUDE = {
    "uuid": "c1",
    "name": "Gates",
    "chat_messages": [
        {"sender": "human", "text": "Why?"},
        {"sender": "assistant", "content": [{"type": "thinking"}, {"type": "text", "text": "Rust."}]},
    ],
}
CLAUDE_CODE = [
    {"type": "user", "message": {"role": "user", "content": "Why?"}},
    {"type": "user", "message": {"role": "user", "content": [{"type": "tool_result", "content": "x"}]}},
    {"type": "assistant", "message": {"role": "assistant", "content": [{"type": "text", "text": "Rust."}]}},
]
CODEX = [
    {"type": "response_item", "payload": {"role": role, "content": [{"type": kind, "text": words}]}}
    for role, kind, words in [
        ("user", "input_text", "<environment_context>x</environment_context>"),
        ("user", "input_text", "Why?"),
        ("assistant", "output_text", "Rust."),
    ]
]


@pytest.mark.parametrize(
    ("name", "content", "assistant"),
    [
        ("conversations.json", json.dumps([CHATGPT]), "ChatGPT"),
        ("conversations.json", json.dumps([CLAUDE]), "Claude"),
        ("a.jsonl", "\n".join(map(json.dumps, CLAUDE_CODE)) + '\n{"type": "us', "Assistant"),
        ("a.jsonl", "\n".join(map(json.dumps, CODEX)), "Assistant"),
    ],
    ids=["chatgpt", "claude", "claude code", "codex"],
)
def test_an_assistants_words_are_a_models(vault, name, content, assistant):
    assert said(name, content) == [[("User", "author", "Why?"), (assistant, "model", "Rust.")]]
    assert "Left out" in vault.add(name, content)["sources"][0]["warnings"][0]


def test_a_chat_export_is_read_once(texts, zipped):
    export = zipped(
        {"conversations.json": json.dumps([CHATGPT]), "chat.html": "<p>Rust.</p>", "user.json": "{}"}
    )
    assert len(texts("export.zip", export)) == 1


def test_slack(zipped):
    day = [
        {
            "ts": "1772445600.1",
            "thread_ts": "1772445600.1",
            "user": "U1",
            "text": "<@U2> it *jams* &amp; sticks",
        },
        {"ts": "1772445700.1", "user": "U2", "text": "Lunch?"},
        {"ts": "1772445800.1", "user": "U2", "text": "joined", "subtype": "channel_join"},
    ]
    reply = {
        "ts": "1772532000.1",
        "thread_ts": "1772445600.1",
        "user": "U2",
        "text": "See <https://example.org|this>.",
    }
    users = [{"id": "U1", "real_name": "Ida"}, {"id": "U2", "profile": {"real_name": "Bo"}}]
    entries = {"users.json": users, "weir/2026-03-02.json": day, "weir/2026-03-03.json": [reply]}
    assert said("slack.zip", zipped({name: json.dumps(value) for name, value in entries.items()})) == [
        [("Ida", "author", "@Bo it jams & sticks"), ("Bo", "author", "See this.")],
        [("Bo", "author", "Lunch?")],
    ]


def test_a_pull_request(text, where):
    request = {
        "number": 4,
        "title": "Grease the gate",
        "state": "MERGED",
        "author": {"login": "ida"},
        "body": "It jams.",
        "comments": [{"author": {"login": "bo"}, "body": "Use tallow.", "createdAt": "2026-03-02T10:00:00Z"}],
        "reviews": [{"author": None, "body": "", "state": "APPROVED", "submittedAt": "2026-03-03T10:00:00Z"}],
    }
    found = text("pr.json", json.dumps(request))
    assert found.index("State: Merged") < found.index("tallow") < found.index("Approved.")
    assert "2026-03-02 10:00, bo" in where("tallow")


@pytest.mark.parametrize("name", ["a.eml", "a.mbox", "a.mhtml"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_mail_that_an_editor_saved_is_the_clean_mail(name, encoding):
    mail = (
        "Subject: 水門の点検について\r\nContent-Type: text/html\r\n\r\n"
        "<p>この水門は春の洪水のあとに修理され、いまも毎朝点検されています。\r\n"
    )
    (document,) = convert(name, mail.encode(encoding))
    assert [replace(document, warnings=())] == convert(name, mail.encode())
