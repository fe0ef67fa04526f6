"""Turning Office's formulas (OMML) into LaTeX.

Elements are matched by their local names, so the transitional and the strict namespace are both read.
"""

import unicodedata
from collections.abc import Callable
from itertools import groupby
from typing import Any

import regex

from citewiki.convert.inline.symbol_fonts import decode_symbols

Element = Any

_GREEK = (
    "αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu "
    "µmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega "
    "ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega"
)
_OPERATORS = (
    "±pm ∓mp ×times ÷div ⋅cdot ·cdot ∙cdot ∘circ ≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim ≅cong ∝propto ≪ll ≫gg "
    "∞infty ∂partial ∇nabla ∈in ∉notin ⊂subset ⊃supset ⊆subseteq ⊇supseteq ∪cup ∩cap ∅emptyset ∀forall "
    "∃exists ¬neg ∧wedge ∨vee ⊕oplus ⊗otimes ⊥perp →rightarrow ←leftarrow ↔leftrightarrow ⇒Rightarrow "
    "⇐Leftarrow ⇔Leftrightarrow ↦mapsto …ldots ⋯cdots ⋮vdots ⋱ddots ℏhbar ℓell ∑sum ∏prod ∐coprod ∫int "
    "∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ⋁bigvee ⋀bigwedge ⨁bigoplus ⨂bigotimes ⟨langle ⟩rangle 〈langle "
    "〉rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖Vert \\backslash ~sim"
)
_CHARACTERS = {
    **{entry[0]: f"\\{entry[1:]} " for entry in f"{_GREEK} {_OPERATORS}".split()},
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **dict.fromkeys("\u2061\u2062\u2063\u2064\u200b", ""),
    **dict.fromkeys(" \u00a0\u2002\u2003\u2009", "\\;"),
    "^": "\\hat{}",
    "−": "-",
    "∗": "*",
    "ⅆ": "d",
    "ⅇ": "e",
    "ⅈ": "i",
}
_STRETCHING_DELIMITERS = "()[]{}|‖⟨⟩〈〉⌊⌋⌈⌉/"
_ACCENTS = {
    "\u0300": "grave",
    "\u0301": "acute",
    "\u0302": "hat",
    "\u0303": "tilde",
    "\u0304": "bar",
    "\u0305": "bar",
    "\u0306": "breve",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u030c": "check",
    "\u20d6": "overleftarrow",
    "\u20d7": "vec",
    "\u20db": "dddot",
    "\u20e1": "overleftrightarrow",
}
_ALPHABETS = {
    "double-struck": "mathbb",
    "script": "mathcal",
    "fraktur": "mathfrak",
    "sans-serif": "mathsf",
    "monospace": "mathtt",
}
_WEIGHTS = {"p": "mathrm", "b": "mathbf", "bi": "boldsymbol"}
_FUNCTIONS = regex.compile(r"(arc)?(sin|cos|tan)|(sin|cos|tan|cot)h|cot|sec|csc|log|ln|exp|lim|max|min|det")
_STRIKES = ("strikeH", "strikeV", "strikeBLTR", "strikeTLBR")


def omml_to_latex(element: Element) -> str:
    """Give an `oMath` or `oMathPara` element as LaTeX, without dollar signs."""
    if _name(element) == "oMathPara":
        lines = [_children(formula) for formula in element.iter("{*}oMath")]
        latex = lines[0] if len(lines) == 1 else _environment("matrix", lines)
    else:
        latex = _children(element)
    return regex.sub(r"^(?:\\;)+|(?<!\\)(?:\\;)++$", "", latex.strip()).strip()


def text_to_latex(text: str) -> str:
    """Write the plain characters of a formula, so that none of them is taken as LaTeX's own syntax."""
    return "".join(map(_math_character, text))


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _attribute(element: Element, name: str) -> str | None:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), None)


def _property(element: Element, name: str, default: str = "") -> str:
    """Give the value of a property. A switch that is present without a value is on."""
    setting = element.find(f"{{*}}{_name(element)}Pr/{{*}}{name}")
    if setting is None:
        return default
    value = _attribute(setting, "val")
    return "on" if value is None else value


def _is_on(element: Element, name: str, default: str = "off") -> bool:
    return _property(element, name, default) not in ("0", "off", "false")


def _character(element: Element, name: str, default: str) -> str:
    character = _property(element, name, default)
    return "" if character == "on" else character


def _children(element: Element) -> str:
    """Neighbouring runs of one style are written together, since Word cuts words and numbers anywhere."""
    pieces: list[str] = []
    for style, children in groupby(element, key=_run_style):
        if style is None:
            pieces.extend(map(_convert, children))
        else:
            pieces.append(_styled_text("".join(map(_run_text, children)), style))
    return "".join(pieces)


def _convert(element: Element) -> str:
    name = _name(element)
    if name.endswith("Pr") or name in ("del", "moveFrom", "Choice", ""):
        return ""
    if element.find(f"{{*}}{name}Pr/{{*}}ctrlPr/{{*}}del") is not None:
        return _children(element)
    return _STRUCTURES.get(name, _children)(element)


def _argument(element: Element, name: str) -> str:
    argument = element.find(f"{{*}}{name}")
    return "" if argument is None else _children(argument).strip()


def _run_style(element: Element) -> tuple[str, bool] | None:
    """Give a run's font command and whether it is struck, or None for another element."""
    if _name(element) != "r":
        return None
    is_struck = _is_on(element, "strike") or _is_on(element, "dstrike")
    if _is_on(element, "nor"):
        return "text", is_struck
    return _ALPHABETS.get(_property(element, "scr")) or _WEIGHTS.get(_property(element, "sty"), ""), is_struck


def _run_text(run: Element) -> str:
    if _is_on(run, "vanish") or run.find("{*}del") is not None:
        return ""
    text = ""
    for child in run.iter("{*}t", "{*}sym", "{*}noBreakHyphen"):
        code = _attribute(child, "char")
        if code:
            text += decode_symbols(chr(int(code, 16)), _attribute(child, "font") or "")
        else:
            text += "-" if _name(child) == "noBreakHyphen" else child.text or ""
    is_in_array = next(run.iterancestors("{*}eqArr"), None) is not None
    # In an array of equations, an ampersand is an alignment point, and is not shown.
    return text.replace("&", "") if is_in_array else text


def _styled_text(text: str, style: tuple[str, bool]) -> str:
    command, is_struck = style
    if command == "text":
        latex = regex.sub(r"([^\\{}$%#&_^~]+)|(.)", _text_piece, text)
    elif command == "mathrm" and _FUNCTIONS.fullmatch(text):
        latex = f"\\{text} "
    else:
        latex = text_to_latex(text)
        if command and any(character.isalpha() for character in text):
            latex = f"\\{command}{{{latex}}}"
    return f"\\cancel{{{latex}}}" if is_struck and latex else latex


def _text_piece(match: regex.Match[str]) -> str:
    """Renderers disagree on escapes within \\text, so special characters are written outside it."""
    return f"\\text{{{match[1]}}}" if match[1] else _CHARACTERS[match[2]]


def _math_character(character: str) -> str:
    # PowerPoint stores a variable as one of Unicode's italic letters.
    if character == "ℎ" or unicodedata.name(character, "").startswith("MATHEMATICAL ITALIC"):
        character = unicodedata.normalize("NFKC", character)
    return _CHARACTERS.get(character, character)


def _base(element: Element) -> str:
    """Give what a script is attached to, in braces unless it is one letter, number or command."""
    base = _argument(element, "e")
    return base if regex.fullmatch(r"\w|\d+|\\[a-zA-Z]+", base) else f"{{{base}}}"


def _scripts(element: Element) -> str:
    latex = ""
    for name, operator in (("sub", "_"), ("sup", "^")):
        script = _argument(element, name)
        if script and not _is_on(element, f"{name}Hide"):
            latex += f"{operator}{{{script}}}"
    return latex


def _with_scripts(element: Element) -> str:
    return _base(element) + _scripts(element)


def _with_scripts_before(element: Element) -> str:
    return "{}" + _scripts(element) + _base(element)


def _fraction(element: Element) -> str:
    numerator = _argument(element, "num")
    denominator = _argument(element, "den")
    if _property(element, "type") == "noBar":
        return f"{{{numerator} \\atop {denominator}}}"
    return f"\\frac{{{numerator}}}{{{denominator}}}"


def _radical(element: Element) -> str:
    degree = "" if _is_on(element, "degHide") else _argument(element, "deg")
    if "]" in degree:
        degree = f"{{{degree}}}"
    index = f"[{degree}]" if degree else ""
    return f"\\sqrt{index}{{{_argument(element, 'e')}}}"


def _large_operator(element: Element) -> str:
    operator = _character(element, "chr", "∫") or "∫"
    return f"{_CHARACTERS.get(operator, operator).strip()}{_scripts(element)} {_argument(element, 'e')}"


def _delimited(element: Element) -> str:
    opening = _character(element, "begChr", "(")
    closing = _character(element, "endChr", ")")
    separator = _character(element, "sepChr", "|")
    content = _CHARACTERS.get(separator, separator).join(map(_children, element.findall("{*}e")))
    left = _CHARACTERS.get(opening, opening)
    right = _CHARACTERS.get(closing, closing)
    if opening in _STRETCHING_DELIMITERS and closing in _STRETCHING_DELIMITERS:
        return f"\\left{left or '.'}{content}\\right{right or '.'}"
    return f"{left}{content}{right}"


def _function(element: Element) -> str:
    name = _argument(element, "fName")
    if _FUNCTIONS.fullmatch(name):
        name = f"\\{name}"
    return f"{name}{{{_argument(element, 'e')}}}"


def _accent(element: Element) -> str:
    accent = _character(element, "chr", "\u0302")
    base = _argument(element, "e")
    if accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{base}}}"
    return f"\\overset{{{_CHARACTERS.get(accent, accent)}}}{{{base}}}"


def _bar(element: Element) -> str:
    command = "overline" if _property(element, "pos") == "top" else "underline"
    return f"\\{command}{{{_argument(element, 'e')}}}"


def _grouping_character(element: Element) -> str:
    character = _character(element, "chr", "⏟")
    side = "over" if _property(element, "pos") == "top" else "under"
    base = _argument(element, "e")
    if character in ("⏞", "⏟"):
        return f"\\{side}brace{{{base}}}"
    return f"\\{side}set{{{_CHARACTERS.get(character, character)}}}{{{base}}}"


def _limit(element: Element) -> str:
    base = _argument(element, "e")
    limit = _argument(element, "lim")
    if _name(element) == "limUpp":
        return f"\\overset{{{limit}}}{{{base}}}"
    if base.removeprefix("\\") in ("lim", "max", "min"):
        return f"\\{base[-3:]}_{{{limit}}}"
    return f"\\underset{{{limit}}}{{{base}}}"


def _border_box(element: Element) -> str:
    command = "cancel" if any(_is_on(element, strike) for strike in _STRIKES) else "boxed"
    return f"\\{command}{{{_argument(element, 'e')}}}"


def _phantom(element: Element) -> str:
    return _argument(element, "e") if _is_on(element, "show", "on") else "\\;"


def _matrix(element: Element) -> str:
    rows = [" & ".join(map(_children, row.findall("{*}e"))) for row in element.findall("{*}mr")]
    return _environment("matrix", rows)


def _equation_array(element: Element) -> str:
    # Word sets what follows a number sign at the margin, as the number of the equation.
    rows = [_children(row).replace("\\#", "\\qquad ") for row in element.findall("{*}e")]
    return rows[0] if len(rows) == 1 else _environment("matrix", rows)


def _environment(name: str, rows: list[str]) -> str:
    if not any(rows):
        return ""
    # A bracket after a line break would be taken as the height of that break.
    body = " \\\\ ".join("{}" + row if row.startswith("[") else row for row in rows)
    return f"\\begin{{{name}}}{body}\\end{{{name}}}"


_STRUCTURES: dict[str, Callable[[Element], str]] = {
    "acc": _accent,
    "bar": _bar,
    "borderBox": _border_box,
    "d": _delimited,
    "eqArr": _equation_array,
    "f": _fraction,
    "func": _function,
    "groupChr": _grouping_character,
    "limLow": _limit,
    "limUpp": _limit,
    "m": _matrix,
    "nary": _large_operator,
    "phant": _phantom,
    "rad": _radical,
    "sPre": _with_scripts_before,
    "sSub": _with_scripts,
    "sSubSup": _with_scripts,
    "sSup": _with_scripts,
}
