"""Slack's export, whole or one day's file: a document for each thread, and one for the rest of a day."""

import html
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import regex

from citewiki.convert.archives import entry_names, open_archive, read_entry
from citewiki.convert.blocks import block
from citewiki.convert.conversations import Turn, conversation, moment, opening_words
from citewiki.convert.files import File, Format
from citewiki.convert.prose import prose_blocks
from citewiki.core.records.documents import Block, Document

_DAY_FILE = regex.compile(r"(?!__MACOSX).*/\d{4}-\d\d-\d\d\.json")
_USER_FILE = regex.compile(r"(.*/)?(org_)?users\.json")
_REFERENCE = regex.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")
_STYLED = regex.compile(r"(?<![\w*])([*_`])(?=\S)([^*_`\n]+)(?<=\S)\1(?![\w*])")
_HOUSEKEEPING = regex.compile(r"(channel|group)_(join|leave)")

Message = dict[str, Any]


def read(file: File) -> list[Document]:
    if file.extension == ".json":
        return list(_documents("", file.records, {}))
    archive = open_archive(file)
    names: dict[str, str] = {}
    channels: dict[str, list[Message]] = {}
    for entry in sorted(archive.namelist()):
        if _USER_FILE.fullmatch(entry):
            users = file.inner(entry, read_entry(archive, entry)).records
            names |= {user["id"]: _name({**user, **(user.get("profile") or {})}) for user in users}
        elif _DAY_FILE.fullmatch(entry):
            messages = file.inner(entry, read_entry(archive, entry)).records
            channels.setdefault(PurePosixPath(entry).parent.name, []).extend(messages)
    return [found for channel, messages in channels.items() for found in _documents(channel, messages, names)]


def _name(profile: dict[str, Any]) -> str:
    return str(profile.get("real_name") or profile.get("display_name") or profile.get("name") or "")


def _documents(channel: str, messages: list[Message], known: dict[str, str]) -> Iterator[Document]:
    names = {m.get("user", ""): _name(m["user_profile"]) for m in messages if m.get("user_profile")} | known
    threads: dict[str, list[Turn]] = {}
    for message in sorted((m for m in messages if "ts" in m), key=lambda message: float(message["ts"])):
        if not _HOUSEKEEPING.fullmatch(message.get("subtype") or ""):
            turn = _turn(message, names)
            threads.setdefault(message.get("thread_ts") or turn.time[:10], []).append(turn)
    for key, turns in threads.items():
        topic = key if "-" in key else opening_words(turns[0].blocks) or turns[0].time
        title = f"#{channel}: {topic}" if channel else f"Slack: {topic}"
        yield conversation(title, turns, part=f"{channel}/{key}".lstrip("/"))


def _turn(message: Message, names: dict[str, str]) -> Turn:
    user = message.get("user") or ""
    blocks = list(_blocks(message.get("text") or "", names))
    blocks += [block("paragraph", f"File: {f['name']}") for f in message.get("files") or () if f.get("name")]
    return Turn(names.get(user) or message.get("username") or user, moment(float(message["ts"])), blocks)


def _blocks(text: str, names: dict[str, str]) -> Iterator[Block]:
    def shown(found: regex.Match[str]) -> str:
        sign, target, label = found.groups()
        return sign.replace("!", "@") + (label or names.get(target) or target).lstrip("@")

    for position, piece in enumerate(text.split("```")):
        plain = _REFERENCE.sub(shown, piece)
        if position % 2:
            yield block("code", html.unescape(plain))
            continue
        links = tuple(html.unescape(found[2]) for found in _REFERENCE.finditer(piece) if not found[1])
        lines = html.unescape(_STYLED.sub(r"\2", plain)).replace("\n", "\n\n").split("\n")
        for number, found in enumerate(prose_blocks(lines, headings=False)):
            yield found if number else replace(found, links=links)


def _recognises(file: File) -> bool:
    if file.extension == ".json":
        return file.has_records_with("ts", "text")
    entries = entry_names(file)
    has_lists = any(map(_USER_FILE.fullmatch, entries)) or any(e.endswith("channels.json") for e in entries)
    return has_lists and any(map(_DAY_FILE.fullmatch, entries))


FORMAT = Format((".json", ".zip"), read, _recognises)
