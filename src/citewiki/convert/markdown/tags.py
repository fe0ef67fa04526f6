"""Telling the HTML in a note from text that only looks like it, such as `List<int>`."""

import re

_TAG = re.compile(r"<(/?)([A-Za-z][A-Za-z0-9]*)(?:\s[^<>]*+)?/?>")
VOID_TAGS = frozenset({"br", "hr", "img", "input", "wbr"})
BLOCK_TAG = re.compile(
    "address|article|aside|blockquote|center|details|div|d[dlt]|fieldset|fig(ure|caption)|footer|form|h[1-6r]"
    "|header|iframe|li|main|nav|[ou]l|p|pre|section|style|summary|table|t[dhr]|t(body|head|foot)"
)
_INLINE_TAG = re.compile(
    "[abiqsu]|abbr|audio|bd[io]|big|button|cite|code|del|dfn|em|font|ins|kbd|label|mark|math|meter|picture"
    "|progress|ruby|samp|select|small|span|strike|strong|su[bp]|svg|textarea|time|tt|var|video"
)
_HIDING = re.compile(r"(?i)\shidden\b|display\s*:\s*none|visibility\s*:\s*hidden")


def tag_at(text: str, position: int) -> re.Match[str] | None:
    """Match a tag. The first group is the slash of a closing tag, and the second is the name."""
    return _TAG.match(text, position)


def tags_between(text: str, start: int, end: int) -> list[re.Match[str]]:
    return list(_TAG.finditer(text, start, end))


def is_known_tag(name: str) -> bool:
    return name in VOID_TAGS or bool(BLOCK_TAG.fullmatch(name) or _INLINE_TAG.fullmatch(name))


def hides_content(tag: str) -> bool:
    return bool(_HIDING.search(tag))


def pair_tags(text: str) -> dict[int, tuple[int, int]]:
    """Give the start and the end of each closing tag, by the start of the tag that it closes."""
    open_tags: dict[str, list[int]] = {}
    pairs = {}
    for tag in _TAG.finditer(text):
        starts = open_tags.setdefault(tag[2].lower(), [])
        if not tag[1]:
            starts.append(tag.start())
        elif starts:
            pairs[starts.pop()] = tag.span()
    return pairs
