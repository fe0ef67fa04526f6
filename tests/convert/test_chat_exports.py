"""Chat exports keep names, attachments and forwarded text. All people here are fiction."""

import json

import pytest

from citewiki.convert import convert


def lines(name, content):
    """Return "speaker or file: words" for each block, and the warnings."""
    (document,) = convert(name, (content if isinstance(content, str) else json.dumps(content)).encode())
    said = [
        f"{block.place.speaker or block.place.file}: {' '.join(block.sentences)}" for block in document.blocks
    ]
    return said, " ".join(document.warnings)


def widget(*fields):
    return "\ue200" + "\ue202".join(fields) + "\ue201"


def test_chatgpt_keeps_entities_links_and_the_names_of_files():
    answer = (
        f"It was built by {widget('entity', json.dumps(['people', 'Ida Brook', 0]))}"
        f"{widget('cite', 'turn0search1')}."
        f" See {widget('url', 'the register', 'https://example.org')} and {widget('map', '{}')}."
    )
    question = {
        "author": {"role": "user"},
        "content": {"parts": [{"content_type": "image_asset_pointer"}, "Who built it?"]},
        "metadata": {"attachments": [{"name": "weir.pdf"}]},
    }
    mapping = {
        "1": {"message": question},
        "2": {"parent": "1", "message": {"author": {"role": "assistant"}, "content": {"parts": [answer]}}},
    }

    said, warnings = lines("conversations.json", [{"title": "Weir", "mapping": mapping}])

    assert said == [
        "User: [image not converted]",
        "User: Who built it?",
        "User: File: weir.pdf",
        "ChatGPT: It was built by Ida Brook. See the register and [widget not converted].",
    ]
    assert all(what in warnings for what in ("images (1)", "attached files (1)", "widgets"))


def test_claude_keeps_attachments_and_written_artifacts():
    artifact = {
        "type": "tool_use",
        "name": "artifacts",
        "input": {"type": "text/markdown", "content": "Oil it."},
    }
    question = {
        "sender": "human",
        "text": "Why?",
        "attachments": [{"file_name": "log.txt", "extracted_content": "It jams."}],
        "files": [{"file_name": "log.txt"}, {"file_name": "gate.png"}],
    }
    export = [{"name": "Gate", "chat_messages": [question, {"sender": "assistant", "content": [artifact]}]}]

    said, _ = lines("conversations.json", export)

    assert said == [
        "User: Why?",
        "User: File: log.txt",
        "log.txt: It jams.",
        "User: File: gate.png",
        "Claude: Oil it.",
    ]


def test_an_agents_log_keeps_documents_and_marks_images():
    document = {"type": "document", "title": "log.txt", "source": {"type": "text", "data": "It jams."}}
    record = {"role": "user", "name": "Ida", "content": [{"type": "image"}, document]}

    said, _ = lines("log.jsonl", json.dumps(record))

    assert said == ["Ida: [image not converted]", "Ida: File: log.txt", "log.txt: It jams."]


def test_slack_keeps_cards_layouts_forwarded_messages_and_snippets():
    card = {"title": "Alarm", "text": "The pump stopped.", "fields": [{"title": "Level", "value": "4 m"}]}
    section = {"type": "section", "text": {"type": "mrkdwn", "text": "The *valve* is shut."}}
    run = {"type": "rich_text_section", "elements": [{"type": "text", "text": "Go home."}]}
    forwarded = {
        "is_share": True,
        "author_name": "Bo",
        "message_blocks": [{"message": {"blocks": [{"type": "rich_text", "elements": [run]}]}}],
    }
    messages = [
        {"username": "monitor", "text": "", "attachments": [card]},
        {"bot_profile": {"name": "valves"}, "text": "New alert", "blocks": [section]},
        {
            "user": "U1",
            "user_profile": {"real_name": "Ida"},
            "text": "At ~five~ six.",
            "attachments": [forwarded],
        },
        {"user": "U1", "text": "", "files": [{"name": "note.txt", "preview": "Keys are inside."}]},
    ]

    said, _ = lines(
        "day.json", [{"ts": f"177244560{number}.1", **post} for number, post in enumerate(messages)]
    )

    assert said == [
        "monitor: Alarm",
        "monitor: The pump stopped.",
        "monitor: Level: 4 m",
        "valves: The valve is shut.",
        "Ida: At ~~five~~ six.",
        "Bo (forwarded): Go home.",
        "Ida: File: note.txt",
        "note.txt: Keys are inside.",
    ]


@pytest.mark.parametrize(
    "opening",
    [
        "---------- Forwarded message ---------\nFrom: Bo Lind <bo@example.org>\nDate: 2 March 2026",
        "Begin forwarded message:\n\n> From: Bo Lind <bo@example.org>\n> Subject: Gates",
        "From: Bo Lind\nSent: 2 March 2026",
    ],
)
def test_forwarded_mail_keeps_its_author(opening):
    said, _ = lines(
        "a.eml", f"From: Ida <ida@example.org>\nSubject: Fwd: Gates\n\nSee this.\n\n{opening}\n\nIt jams."
    )

    assert "Ida: See this." in said
    assert said[-1] == "Bo Lind (forwarded): It jams."
