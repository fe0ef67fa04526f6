"""Makes a document of a format's blocks and of what its header or its properties say."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

import regex

from citewiki.convert.blocks import finished, text_of
from citewiki.convert.dates import AmbiguousDateError, read_date
from citewiki.convert.headers import KEYS, LONGEST_HEADER, Field, is_header, read_fields
from citewiki.convert.images import with_inline_images
from citewiki.convert.language import guess_language
from citewiki.convert.series import label_of, names_in
from citewiki.core.records.documents import Block, Document, Image, Metadata
from citewiki.text.dated_names import read_dated_name
from citewiki.text.sentences import one_line, shorten

_LONGEST_TITLE = 300
_REPLACED_BY = regex.compile(r"(?i)(super[sc]eded|replaced|obsoleted) by:? (.+)")
_SURNAME_FIRST = regex.compile(r"[\w'’-]+, [\w.-]+(?: ?\p{Lu}\.)*")
_BETWEEN_NAMES = regex.compile(
    r",(?! ?(?:[JS]r|Ltd|Inc|LLC)\b)|(?:(?<!^\w+)|(?= \S+ \w+$))(?: and | & (?=\p{Lu}))|、"
)
"""One word before "and" belongs to a longer name after it, as in "Food and Drug Administration"."""
_REPLACES = regex.compile(r"(?i)\b(?:super[sc]edes|replaces|obsoletes):? ([^()]+)")


def compose(
    stem: str,
    drafts: Iterable[Block],
    header: Sequence[Field] = (),
    *,
    kind: str = "",
    part: str = "",
    warnings: Iterable[str] = (),
    images: Iterable[Image] = (),
    **properties: str | Sequence[str] | None,
) -> Document:
    """The header is part of the text. `properties`, named as a header's keys, are not, and yield to it."""
    images = list(images)
    body = [draft for draft in with_inline_images(drafts, images) if text_of(draft).strip()]
    fields = [*header, *(_property(key, value) for key, value in properties.items() if value)]
    title, heading, body = _take_title(body, _value(fields, "title"))
    under_title, body = _take_header(body) if heading or not header else ([], body)
    fields = [*header, *under_title, *fields[len(header) :], *_status_section(body)]
    title = shorten(one_line(title or _value(fields, "title") or stem), _LONGEST_TITLE)
    date, doubts = _date(fields)
    if not date and (dated := read_dated_name(stem)):
        date = dated.day
    language = _language(fields, body)
    metadata = Metadata(
        title,
        authors=_authors(fields),
        date=date,
        aliases=tuple(one_line(alias) for field in _named(fields, "aliases") for alias in _items(field)),
        url=next((one_line(f.value) for f in _named(fields, "url") if regex.match("https?://", f.value)), ""),
        kind=kind,
        language=language,
    )
    shown = [*(field.as_block() for field in (*header, *under_title) if field.value), *body] or heading
    blocks = tuple(block for draft in shown for block in finished(draft, language))
    notes = tuple(dict.fromkeys(map(one_line, (*warnings, *doubts))))
    distinct_images = tuple({image.name: image for image in images}.values())
    return Document(_with_standing(metadata, fields, stem), blocks, one_line(part), notes, distinct_images)


def _property(key: str, value: str | Sequence[str]) -> Field:
    return Field(key, value) if isinstance(value, str) else Field(key, ", ".join(value), items=tuple(value))


def _named(fields: Sequence[Field], meaning: str) -> list[Field]:
    keys = KEYS[meaning]
    named = (field for field in fields if field.name in keys and field.value.strip())
    return sorted(named, key=lambda field: keys.index(field.name))


def _value(fields: Sequence[Field], meaning: str) -> str:
    return next((one_line(field.value) for field in _named(fields, meaning)), "")


def _items(field: Field) -> Sequence[str]:
    return field.items or [item for item in field.value.split(",") if item.strip()]


def _take_title(body: list[Block], stated: str) -> tuple[str, list[Block], list[Block]]:
    """The title, its heading if the text opens with it, and the rest."""
    first = next((draft for draft in body if draft.kind == "heading"), None)
    if first is None or first.place.speaker:
        return stated, [], body
    text = one_line(text_of(first))
    if first is body[0] and stated.casefold() in ("", text.casefold()) and len(text) <= _LONGEST_TITLE:
        return stated or text, [first], body[1:]
    outranks_all = all(d is first or d.kind != "heading" or d.level > first.level for d in body)
    return stated or (text if outranks_all and first.level == 1 else ""), [], body


def _take_header(body: list[Block]) -> tuple[list[Field], list[Block]]:
    """The fields that open the text, as lines, as a list or as paragraphs."""
    groups: list[list[Field]] = []
    for draft in takewhile(lambda draft: draft.voice == "author" and not draft.place.speaker, body[:40]):
        lines = text_of(draft).split("\n") if draft.kind in ("paragraph", "item", "field", "quote") else []
        fields = read_fields(lines, draft.place.line) if len(lines) <= LONGEST_HEADER else []
        if not fields or (groups and draft.kind != "field" and len(fields[0].value) > 200):
            break
        groups.append([field._replace(place=replace(draft.place, line=field.place.line)) for field in fields])
        groups[-1][-1] = groups[-1][-1]._replace(links=draft.links)
    for count in range(len(groups), 0, -1):
        fields = [field for group in groups[:count] for field in group]
        if is_header(fields) and (is_header(groups[count - 1]) or body[count - 1].kind != "paragraph"):
            return fields, body[count:]
    return [], body


def _status_section(body: list[Block]) -> list[Field]:
    """A decision record gives its standing under a heading."""
    for position, heading in enumerate(body[:4]):
        is_own = heading.kind == "heading" and not heading.place.speaker
        if is_own and text_of(heading).strip().casefold() == "status":
            texts = [
                one_line(text_of(draft)) for draft in body[position + 1 :][:1] if draft.kind != "heading"
            ]
            return [Field("status", t) for t in texts if len(t.split()) <= 4 or _REPLACED_BY.match(t)]
    return []


def _date(fields: Sequence[Field]) -> tuple[str, list[str]]:
    for field in _named(fields, "date"):
        try:
            if date := read_date(field.value):
                return date, []
        except AmbiguousDateError as doubt:
            return doubt.year, [str(doubt)]
    return "", []


def _language(fields: Sequence[Field], body: list[Block]) -> str:
    stated = regex.fullmatch(r"([a-z]{2})([-_]\w+)*", _value(fields, "language").lower())
    prose = " ".join(text_of(draft) for draft in body if draft.kind != "code")
    return guess_language(prose) or (stated[1] if stated else "")


def _authors(fields: Sequence[Field]) -> tuple[str, ...]:
    for field in _named(fields, "authors"):
        value = regex.sub(r"<[^<>]*>|\([^()]*\)", "", field.value)
        is_one = field.name in ("author", "creator") and _SURNAME_FIRST.fullmatch(value.strip())
        names = field.items or (value.split(";") if is_one or ";" in value else _BETWEEN_NAMES.split(value))
        cleaned = (one_line(regex.sub(r"<[^<>]*>|\[\[|\]\]", "", name)).strip('"') for name in names)
        return tuple(dict.fromkeys(name for name in cleaned if name))
    return ()


def _with_standing(metadata: Metadata, fields: Sequence[Field], stem: str) -> Metadata:
    standing = _value(fields, "standing").rstrip(".")
    older = [field.value for field in _named(fields, "replaces")] + _REPLACES.findall(standing)
    newer = [field.value for field in _named(fields, "replaced_by")]
    if found := _REPLACED_BY.search(standing):
        standing, newer = found[1], [*newer, found[2]]
    standing = _REPLACES.split(standing)[0].strip(" ,;.(")
    label, spelled = label_of(fields, metadata.title, one_line(stem), bool(standing))
    return replace(
        metadata,
        standing=shorten(standing, 60),
        label=label,
        aliases=(*metadata.aliases, spelled) if spelled != label else metadata.aliases,
        replaces=tuple(name for value in older for name in names_in(_unlinked(value), label)),
        replaced_by=tuple(name for value in newer for name in names_in(_unlinked(value), label)),
    )


def _unlinked(value: str) -> str:
    return one_line(regex.sub(r"\[\[|(\|[^\[\]]*)?\]\]", "", value))
