r"""Reads EQ fields, Word's oldest formulas, in which \f(1,8) is an eighth."""

from dataclasses import dataclass

import regex

from citewiki.convert.formulas.omml import text_to_latex
from citewiki.convert.word.paragraphs import Formula, Gap, Piece, Text

_TOKEN = regex.compile(
    r"(?P<ignored>\\\*\s*(?:\"[^\"]*\"|[^\s\\]+)\s*)"
    r"|\\(?P<switch>lc|rc|bc|fc|vc)\s*\\?(?P<setting>.)\s*"
    r"|\\(?P<switch>[a-z]+)\s*(?P<setting>-?\d*)\s*"
    r"|\\(?P<literal>.)|(?P<character>.)",
    regex.IGNORECASE | regex.DOTALL,
)
_PHONETIC_GUIDE = regex.compile(r"(?i)\\o\s*\\a[cdlr]\s*\(\\s\s*\\up\s*\d*\s*\(([^()]*)\)[,;]([^()]*)\)$")
_CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}", "<": ">"}


@dataclass
class _Parser:
    tokens: list[regex.Match[str]]
    separator: str
    position: int = 0

    def expression(self, *, is_argument: bool) -> str:
        """Read up to the end, or for an argument up to its separator or its closing bracket."""
        pieces = []
        switches: dict[str, str] = {}
        open_brackets = 0
        while self.position < len(self.tokens):
            token = self.tokens[self.position]
            character = token["character"]
            if is_argument and not open_brackets and character in (")", self.separator):
                break
            self.position += 1
            if token["switch"]:
                switches[token["switch"].lower()] = token["setting"]
            elif character == "(" and switches:
                pieces.append(_structure(switches, self._arguments()))
                switches = {}
            elif not token["ignored"]:
                open_brackets += {"(": 1, ")": -1}.get(character, 0)
                pieces.append(text_to_latex(character or token["literal"]))
        return "".join(pieces)

    def _arguments(self) -> list[str]:
        arguments = []
        while True:
            arguments.append(self.expression(is_argument=True))
            if self.position >= len(self.tokens):
                raise ValueError("A bracket is not closed.")
            self.position += 1
            if self.tokens[self.position - 1]["character"] == ")":
                return arguments


def equation_piece(code: str) -> Piece:
    if guide := _PHONETIC_GUIDE.search(code):
        return Text(f"{guide[2]}({guide[1]})")
    # Where the comma is the decimal sign, arguments are separated by semicolons.
    parser = _Parser(list(_TOKEN.finditer(code)), separator=";" if ";" in code else ",")
    try:
        return Formula(parser.expression(is_argument=False))
    except ValueError:
        return Gap("formula")


def _structure(switches: dict[str, str], arguments: list[str]) -> str:
    """The first switch names the structure, and the others are its options."""
    content = ",".join(arguments)
    match next(iter(switches)), arguments:
        case "f", [numerator, denominator]:
            return f"\\frac{{{numerator}}}{{{denominator}}}"
        case "r", [*degree, radicand]:
            return f"\\sqrt[{degree[0]}]{{{radicand}}}" if any(degree) else f"\\sqrt{{{radicand}}}"
        case "i", [lower, upper, integrand]:
            return f"{_operator(switches)}_{{{lower}}}^{{{upper}}} {integrand}"
        case (("s" | "up" | "do"), _):
            return _scripts(switches, arguments)
        case "b", _:
            return _bracketed(switches, content)
        case "a", _:
            return _array(arguments, columns=max(int(switches.get("co") or 1), 1))
        case "x", _:
            return f"\\overline{{{content}}}" if switches.keys() == {"x", "to"} else f"\\boxed{{{content}}}"
        case "o", [base, overlay]:
            return f"\\overset{{{overlay}}}{{{base}}}"
        case (("l" | "d"), _):
            return content
    raise ValueError("The switch is unknown, or has the wrong number of arguments.")


def _operator(switches: dict[str, str]) -> str:
    if "su" in switches:
        return "\\sum"
    if "pr" in switches:
        return "\\prod"
    return text_to_latex(switches.get("fc") or switches.get("vc") or "∫")


def _scripts(switches: dict[str, str], arguments: list[str]) -> str:
    if len(arguments) == 2:
        return f"{{}}^{{{arguments[0]}}}_{{{arguments[1]}}}"
    operator = "_" if "do" in switches else "^"
    return f"{{}}{operator}{{{','.join(arguments)}}}"


def _bracketed(switches: dict[str, str], content: str) -> str:
    opening = switches.get("lc", "")
    closing = switches.get("rc", "")
    if not opening and not closing:
        opening = switches.get("bc", "(")
        closing = _CLOSING_BRACKETS.get(opening, opening)
    return f"\\left{text_to_latex(opening) or '.'}{content}\\right{text_to_latex(closing) or '.'}"


def _array(cells: list[str], columns: int) -> str:
    rows = [" & ".join(cells[start : start + columns]) for start in range(0, len(cells), columns)]
    return "\\begin{matrix}" + " \\\\ ".join(rows) + "\\end{matrix}"
