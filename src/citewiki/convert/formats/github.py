"""Issues and pull requests as `gh issue` and `gh pr` print them with --json: one, or a list."""

from typing import Any

from citewiki.convert.chats.conversations import Turn, conversation, markdown_turn
from citewiki.convert.files import File, Format
from citewiki.convert.metadata.headers import Field
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Document

_VERDICTS = {"APPROVED": "Approved.", "CHANGES_REQUESTED": "Requested changes."}
_TELLING_KEYS = (("title", "body"), ("number", "title"), ("body", "comments"))

Post = dict[str, Any]


def read(file: File) -> list[Document]:
    return [_thread(record, is_one_of_many=isinstance(file.json, list)) for record in file.records]


def _thread(record: Post, *, is_one_of_many: bool) -> Document:
    omissions = Omissions()
    replies = []
    for key in ("comments", "reviews"):
        for reply in record[key] if isinstance(record.get(key), list) else ():
            if reply.get("isMinimized"):
                omissions.add("hidden comments")
            else:
                replies.append(_turn(reply))
    url = record.get("url") or ""
    state = str(record.get("state") or "").capitalize()
    labels = ", ".join(label["name"] for label in record.get("labels") or ())
    is_pull_request = "/pull/" in url or "headRefName" in record or "reviews" in record
    return conversation(
        record.get("title"),
        [_turn(record), *sorted(replies, key=lambda turn: turn.time)],
        known_as=_thread_id(record),
        header=[Field("State", state), Field("Labels", labels)],
        kind="pull request" if is_pull_request else "issue",
        part=str(record.get("number") or url or record.get("title")) if is_one_of_many else "",
        warnings=omissions.warnings(),
        status=state,
        url=url,
    )


def _thread_id(record: Post) -> tuple[object, ...]:
    """The user chooses the fields of an export. A number alone is not unique among repositories."""
    if url := record.get("url"):
        return ("github", url)
    return (
        "github",
        record.get("number"),
        record.get("createdAt") or record.get("id") or record.get("title"),
    )


def _turn(post: Post) -> Turn:
    author = post.get("author") or {}
    text = f"{_VERDICTS.get(post.get('state') or '', '')}\n\n{post.get('body') or ''}"
    return markdown_turn(author.get("login") or "", post.get("createdAt") or post.get("submittedAt"), text)


def _recognises(file: File) -> bool:
    return any(file.has_records_with(*keys) for keys in _TELLING_KEYS)


FORMAT = Format((".json",), read, _recognises)
