"""Parses RTF into nested groups of control words and text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?"
    rb"|(?P<text>[^\\{}]+)"
    rb"|(?P<brace>[{}])"
    rb"|(?P<escapes>(?:\\'[0-9a-fA-F]{2})+)"
    rb"|\\(?P<symbol>.?)",
    re.DOTALL,
)
_CHARACTERS = {
    "emdash": "—",
    "endash": "–",
    "emspace": " ",
    "enspace": " ",
    "qmspace": " ",
    "bullet": "•",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "zwj": "\N{ZERO WIDTH JOINER}",
    "zwnj": "\N{ZERO WIDTH NON-JOINER}",
    "tab": "\t",
    "line": "\n",
    "column": "\n",
    **dict.fromkeys(("pmartabql", "pmartabqc", "pmartabqr", "pindtabql", "pindtabqc", "pindtabqr"), "\t"),
    "~": "\N{NO-BREAK SPACE}",
    "_": "-",
    "-": "",
}


class Control(NamedTuple):
    name: str
    number: int | None = None


@dataclass(slots=True)
class Group:
    """Text is `bytes` in the code page of its font, or `str` where the file gives it in Unicode."""

    items: "list[Group | Control | bytes | str]" = field(default_factory=list)
    is_optional: bool = False
    """A reader that does not know the group's destination must skip it."""
    binary: bytes = b""

    @property
    def destination(self) -> str:
        """The opening control word, which can say that the group is something other than running text."""
        first = self.items[0] if self.items else None
        return first.name if isinstance(first, Control) else ""

    def groups(self, *destinations: str) -> Iterator["Group"]:
        for item in self.items:
            if isinstance(item, Group) and (not destinations or item.destination in destinations):
                yield item

    def group(self, destination: str) -> "Group":
        return next(self.groups(destination), Group())

    def controls(self) -> dict[str, int]:
        """Give the group's own control words. One without a number is a switch that is on."""
        numbers = {}
        for item in self.items:
            if isinstance(item, Control):
                numbers[item.name] = 1 if item.number is None else item.number
        return numbers


class Parser:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = data.index(b"{") + 1
        self._open_groups = [Group()]
        self._fallback_lengths = [1]
        self._fallback_left = 0
        """A Unicode character is followed by stand-ins for old programs, which are skipped."""
        self._last_paragraph = data.rfind(b"\\par")
        self.is_complete = False

    def parse(self) -> Group:
        root = self._open_groups[0]
        while not self.is_complete and (token := _TOKEN.match(self._data, self._position)):
            self._position = token.end()
            if token["word"]:
                self._add_word(token["word"].decode(), int(token["number"]) if token["number"] else None)
            elif token["text"]:
                self._add_bytes(token["text"].translate(None, b"\r\n"))
            elif token["brace"]:
                self._follow_brace(token["brace"])
            elif token["escapes"]:
                self._add_bytes(bytes.fromhex(token["escapes"].replace(b"\\'", b"").decode()))
            else:
                self._add_symbol(token["symbol"])
        return root

    def _follow_brace(self, brace: bytes) -> None:
        self._fallback_left = 0
        if brace == b"{":
            group = Group()
            self._open_groups[-1].items.append(group)
            self._open_groups.append(group)
            self._fallback_lengths.append(self._fallback_lengths[-1])
        elif len(self._open_groups) > 1:
            self._open_groups.pop()
            self._fallback_lengths.pop()
        else:
            # A brace too many must not lose the paragraphs that follow it.
            self.is_complete = self._position > self._last_paragraph

    def _add_word(self, name: str, number: int | None) -> None:
        if name == "bin":
            end = self._position + max(number or 0, 0)
            self._open_groups[-1].binary = self._data[self._position : end]
            self._position = end
        elif name == "u" and number is not None:
            self._add_code_unit(number % 0x10000)
            self._fallback_left = self._fallback_lengths[-1]
        elif name == "uc":
            self._fallback_lengths[-1] = max(number or 0, 0)
        elif self._fallback_left and name in _CHARACTERS:
            self._fallback_left -= 1
        else:
            self._fallback_left = 0
            self._open_groups[-1].items.append(_CHARACTERS.get(name, Control(name, number)))

    def _add_symbol(self, symbol: bytes) -> None:
        name = symbol.decode("latin-1")
        if name == "*":
            group = self._open_groups[-1]
            group.is_optional = group.is_optional or not group.items
        elif name in ("\r", "\n"):
            self._add_word("par", None)
        elif name in ("\\", "{", "}"):
            self._add_bytes(symbol)
        elif name in _CHARACTERS:
            self._add_word(name, None)

    def _add_code_unit(self, code: int) -> None:
        items = self._open_groups[-1].items
        previous = items[-1] if items else None
        if 0xDC00 <= code <= 0xDFFF and isinstance(previous, str) and "\ud800" <= previous <= "\udbff":
            items[-1] = (previous + chr(code)).encode("utf-16", "surrogatepass").decode("utf-16")
        else:
            items.append(chr(code))

    def _add_bytes(self, text: bytes) -> None:
        skipped = min(self._fallback_left, len(text))
        self._fallback_left -= skipped
        if skipped < len(text):
            self._open_groups[-1].items.append(text[skipped:])


def joined_items(group: Group) -> Iterator[Group | Control | bytes | str]:
    """Give the items with neighbouring bytes joined, since one character can take an escape and a letter."""
    pending: list[bytes] = []
    for item in group.items:
        if isinstance(item, bytes):
            pending.append(item)
            continue
        if pending:
            yield b"".join(pending)
            pending = []
        yield item
    if pending:
        yield b"".join(pending)
