"""Issues and pull requests as `gh issue` and `gh pr` print them with --json: one, or a list."""

from typing import Any

from citewiki.convert.conversations import Turn, conversation, markdown_turn
from citewiki.convert.files import File, Format
from citewiki.convert.headers import Field
from citewiki.core.records.documents import Document

_VERDICTS = {"APPROVED": "Approved.", "CHANGES_REQUESTED": "Requested changes."}


def read(file: File) -> list[Document]:
    return [_thread(record, isinstance(file.json, list)) for record in file.records]


def _thread(record: dict[str, Any], is_one_of_many: bool) -> Document:
    url = record.get("url") or ""
    replies = [
        reply for key in ("comments", "reviews") if isinstance(record.get(key), list) for reply in record[key]
    ]
    turns = [_turn(record), *sorted(map(_turn, replies), key=lambda turn: turn.time)]
    header = [
        Field("State", str(record.get("state") or "").capitalize()),
        Field("Labels", ", ".join(label["name"] for label in record.get("labels") or ())),
    ]
    return conversation(
        record.get("title"),
        turns,
        header=header,
        kind="pull request" if "/pull/" in url or "headRefName" in record or "reviews" in record else "issue",
        part=str(record.get("number") or url or record.get("title")) if is_one_of_many else "",
        status=header[0].value,
        url=url,
    )


def _turn(post: dict[str, Any]) -> Turn:
    author = post.get("author") or {}
    text = f"{_VERDICTS.get(post.get('state') or '', '')}\n\n{post.get('body') or ''}"
    return markdown_turn(author.get("login") or "", post.get("createdAt") or post.get("submittedAt"), text)


def _recognises(file: File) -> bool:
    return any(
        file.has_records_with(*keys)
        for keys in (("title", "body"), ("number", "title"), ("body", "comments"))
    )


FORMAT = Format((".json",), read, _recognises)
