"""Slack's export, whole or one day's file: a document for each thread, and one for the rest of a day."""

from collections import ChainMap
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import regex

from citewiki.convert.archives import entry_names, open_archive, read_entry
from citewiki.convert.chats.conversations import Turn, conversation, opening_words, utc_time
from citewiki.convert.chats.slack_messages import MessageReader
from citewiki.convert.files import File, Format
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Document

DAY_FILE = regex.compile(r"(?!__MACOSX).*/\d{4}-\d\d-\d\d\.json")
NAME_LIST = regex.compile(r"(?!__MACOSX)(.*/)?(org_users|users|channels|groups)\.json")
"""These list the users and the channels, each with its id and its name."""
_HOUSEKEEPING = regex.compile(r"(channel|group)_(join|leave)")

Message = dict[str, Any]


def read(file: File) -> list[Document]:
    if file.extension == ".json":
        return list(_documents("", file.records, {}))
    archive = open_archive(file)
    names: dict[str, str] = {}
    channels: dict[str, list[Message]] = {}
    for entry in sorted(archive.namelist()):
        if NAME_LIST.fullmatch(entry):
            for record in file.inner(entry, read_entry(archive, entry)).records:
                names[record.get("id") or ""] = _name({**record, **(record.get("profile") or {})})
        elif DAY_FILE.fullmatch(entry):
            messages = file.inner(entry, read_entry(archive, entry)).records
            channels.setdefault(PurePosixPath(entry).parent.name, []).extend(messages)
    documents: list[Document] = []
    for channel, messages in channels.items():
        documents += _documents(channel, messages, names)
    return documents


def _name(profile: dict[str, Any]) -> str:
    return str(profile.get("real_name") or profile.get("display_name") or profile.get("name") or "")


def _documents(channel: str, messages: list[Message], listed_names: dict[str, str]) -> Iterator[Document]:
    profile_names = {}
    for message in messages:
        if message.get("user") and message.get("user_profile"):
            profile_names[message["user"]] = _name(message["user_profile"])
    names = ChainMap(listed_names, profile_names)
    channel_id = next((key for key, name in listed_names.items() if name == channel and key[:1] in "CG"), "")
    for key, thread in _threads(messages).items():
        omissions = Omissions()
        reader = MessageReader(names, omissions)
        turns = [Turn(_sender(message, names), _time(message), reader.blocks(message)) for message in thread]
        is_day = "-" in key
        topic = key if is_day else opening_words(turns[0].blocks) or turns[0].time
        # A day's first message leaves it for a thread when it gets a reply, so its channel is the better key.
        first = thread[0]
        opening = f"{first['ts']} {first.get('user') or first.get('bot_id')}"
        yield conversation(
            f"#{channel}: {topic}" if channel else f"Slack: {topic}",
            turns,
            known_as=("slack", key, channel_id if is_day and channel_id else opening),
            part=f"{channel}/{key}".lstrip("/"),
            warnings=omissions.warnings(),
        )


def _threads(messages: list[Message]) -> dict[str, list[Message]]:
    """Group messages by their thread's time stamp, and those outside threads by their day."""
    threads: dict[str, list[Message]] = {}
    stamped = [message for message in messages if "ts" in message]
    for message in sorted(stamped, key=lambda message: float(message["ts"])):
        if not _HOUSEKEEPING.fullmatch(message.get("subtype") or ""):
            threads.setdefault(message.get("thread_ts") or _time(message)[:10], []).append(message)
    return threads


def _time(message: Message) -> str:
    return utc_time(float(message["ts"]))


def _sender(message: Message, names: ChainMap[str, str]) -> str:
    user = message.get("user") or ""
    app = (message.get("bot_profile") or {}).get("name")
    return str(
        (user and names.get(user)) or message.get("username") or app or user or message.get("bot_id") or ""
    )


def _recognises(file: File) -> bool:
    if file.extension == ".json":
        return file.has_records_with("ts", "text") or file.has_records_with("ts", "type")
    entries = entry_names(file)
    return any(map(NAME_LIST.fullmatch, entries)) and any(map(DAY_FILE.fullmatch, entries))


FORMAT = Format((".json", ".zip"), read, _recognises)
