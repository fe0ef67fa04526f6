"""Follows Word's fields. A reader sees a field's result and never its code.

Some fields store no result, since Word draws them from their code or their settings.
"""

from collections import Counter
from dataclasses import dataclass, field, replace

import regex

from citewiki.convert.inline.list_labels import format_number
from citewiki.convert.inline.styled_text import tick_box
from citewiki.convert.inline.symbol_fonts import is_symbol_font
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.page_numbers import PAGE_NUMBER
from citewiki.convert.word.equation_fields import equation_piece
from citewiki.convert.word.markup import integer, is_on, remove, value
from citewiki.convert.word.numbering import Numbering
from citewiki.convert.word.paragraphs import Gap, Piece, Text, shown_text
from citewiki.convert.word.styles import RunFormat

_NAME = regex.compile(r"\s*(\w*)\s*(.*)", regex.DOTALL)
_HYPERLINK_TARGET = regex.compile(r'\\[lot]\s*"[^"]*"|\\\w|"(?P<target>[^"]*)"|(?P<target>\S+)')
_SYMBOL_CODE = regex.compile(r"0[xX](?P<hexadecimal>[0-9a-fA-F]{1,4})|(?P<decimal>\d{1,5})|(?P<character>\S)")
_SYMBOL_FONT = regex.compile(r'\\f\s*(?|"([^"]*)"|(\S+))')
_SWITCH = regex.compile(r"\\([a-z*])(?!\s*MERGEFORMAT)\s*(\w*)")
_NUMBER_STYLES = {
    "ROMAN": "upperRoman",
    "roman": "lowerRoman",
    "ALPHABETIC": "upperLetter",
    "alphabetic": "lowerLetter",
}
_SCRIPT_SWITCHES = {"raised": "up", "lowered": "do"}


@dataclass
class _Field:
    form: Element | None
    run_format: RunFormat
    code: list[str] = field(default_factory=list)
    shown_code: list[Text] = field(default_factory=list)
    """The code in its fonts and positions, for the fields that show a part of it."""
    is_in_code: bool = True
    hides_result: bool = False


class Fields:
    """The fields that are open at one place in a text. They nest, and can span paragraphs."""

    def __init__(self, numbering: Numbering, *, is_margin: bool) -> None:
        self._numbering = numbering
        self._is_margin = is_margin
        self._open: list[_Field] = []
        self._in_code: list[_Field] = []
        self._hiding_count = 0
        self._counts: Counter[str] = Counter()

    @property
    def is_in_code(self) -> bool:
        return bool(self._in_code)

    @property
    def is_showing(self) -> bool:
        return not self._in_code and not self._hiding_count

    def page_number(self) -> Piece:
        return Text(PAGE_NUMBER) if self._is_margin else Gap("page number")

    def begin(self, form: Element | None, run_format: RunFormat) -> None:
        self._open.append(_Field(form, run_format))
        self._in_code.append(self._open[-1])

    def add_code(self, code: str, shown_code: Text) -> None:
        if self._in_code:
            self._in_code[-1].code.append(code)
            self._in_code[-1].shown_code.append(shown_code)

    def end_code(self, links: list[str], *, has_result: bool) -> list[Piece]:
        """Give what the innermost field shows in place of a stored result, and add its address to `links`."""
        if not self._open or not self._open[-1].is_in_code:
            return []
        current = self._in_code.pop()
        current.is_in_code = False
        if not self.is_showing or current.run_format.is_hidden:
            return []
        name, arguments = _split_code("".join(current.code))
        if name == "HYPERLINK":
            targets = [match["target"] for match in _HYPERLINK_TARGET.finditer(arguments) if match["target"]]
            links.extend(targets[:1])
        pieces = self._drawn(name, arguments, current)
        if pieces is None:
            return self._counted(name, arguments, has_result=has_result)
        current.hides_result = True
        self._hiding_count += 1
        return pieces

    def end(self) -> None:
        if self._open and self._open.pop().hides_result:
            self._hiding_count -= 1

    def _drawn(self, name: str, arguments: str, current: _Field) -> list[Piece] | None:
        """Give None for a field whose stored result is what it shows."""
        match name:
            case "FORMCHECKBOX":
                return [Gap("form control") if current.form is None else _tick_box(current.form)]
            case "FORMDROPDOWN":
                return _chosen_entry(current)
            case "SYMBOL":
                return _symbol(arguments, current)
            case "EQ":
                _, equation = _split_code("".join(map(_with_script_switch, current.shown_code)))
                return [equation_piece(equation)]
            case "MACROBUTTON" | "GOTOBUTTON":
                _name, *target_and_label = "".join(text.text for text in current.shown_code).split(maxsplit=2)
                return [Text(label.strip(), current.run_format.style) for label in target_and_label[1:]]
            case "SET" | "ASK":
                return []
            case "PAGE" | "NUMPAGES" | "SECTIONPAGES" if self._is_margin:
                return [self.page_number()]
        return None

    def _counted(self, name: str, arguments: str, *, has_result: bool) -> list[Piece]:
        """Give the number of a field that counts, unless the file stores it."""
        number: str | None
        switches = dict(_SWITCH.findall(arguments))
        list_name = arguments.partition("\\")[0].strip('" ')
        if name == "SEQ":
            step = 0 if "c" in switches else 1
            self._counts[list_name] = integer(switches.get("r"), self._counts[list_name] + step)
            style = _NUMBER_STYLES.get(switches.get("*", ""), "decimal")
            number = "" if "h" in switches else format_number(self._counts[list_name], style)
        elif name == "AUTONUM":
            self._counts[name] += 1
            number = f"{self._counts[name]}."
        elif name == "LISTNUM":
            start = integer(switches["s"]) if "s" in switches else None
            number = self._numbering.next_in_named_list(list_name, integer(switches.get("l"), 1) - 1, start)
        elif name in ("AUTONUMLGL", "AUTONUMOUT"):
            number = None
        else:
            return []
        if has_result:
            return []
        return [Gap("automatic number") if number is None else Text(number)]


def drop_unclosed_fields(root: Element) -> None:
    """A field that never ends would hide the rest of the document as its code."""
    open_fields = []
    for marker in root.iter("fldChar"):
        if marker.get("fldCharType") == "begin":
            open_fields.append(marker)
        elif marker.get("fldCharType") == "end" and open_fields:
            open_fields.pop()
    for marker in open_fields:
        remove(marker)


def _split_code(code: str) -> tuple[str, str]:
    _, name, arguments, _ = _NAME.split(code, maxsplit=1)
    return name.upper(), arguments.strip()


def _with_script_switch(text: Text) -> str:
    switch = _SCRIPT_SWITCHES.get(text.style.position)
    is_plain = "\\" not in text.text and text.text.count("(") == text.text.count(")")
    return f"\\s\\{switch}({text.text})" if switch and is_plain and text.text.strip() else text.text


def _tick_box(form: Element) -> Text:
    setting = "default" if form.find("checkBox/checked") is None else "checked"
    return Text(tick_box(is_on(form, f"checkBox/{setting}")))


def _chosen_entry(current: _Field) -> list[Piece] | None:
    entries = [] if current.form is None else current.form.findall("ddList/listEntry")
    index = integer(value(current.form, "ddList/result") or value(current.form, "ddList/default"))
    if not 0 <= index < len(entries):
        return None
    return [shown_text(entries[index].get("val", ""), current.run_format)]


def _symbol(arguments: str, current: _Field) -> list[Piece] | None:
    match = _SYMBOL_CODE.match(arguments)
    if match is None:
        return None
    named_font = _SYMBOL_FONT.search(arguments)
    font = named_font[1] if named_font else current.run_format.font
    if match["character"]:
        code = ord(match["character"])
    else:
        code = int(match["hexadecimal"], 16) if match["hexadecimal"] else int(match["decimal"])
    character = chr(code)
    if code < 256 and not is_symbol_font(font) and "\\u" not in arguments:
        character = bytes([code]).decode("cp1252", "replace")
    style = current.shown_code[-1].style
    symbol_format = replace(current.run_format, style=style, font=font, private_use_font=font)
    return [shown_text(character, symbol_format)]
