"""Writing a MathML formula as LaTeX that Obsidian and the reader can render."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lxml.etree import _Element as Element


def _pairs(table: str) -> dict[str, str]:
    words = table.split()
    return dict(zip(words[::2], words[1::2], strict=True))


# A character that is not listed stays as it is, since the renderers take Unicode.
_SYMBOLS = _pairs(r"""
    α \alpha β \beta γ \gamma δ \delta ε \varepsilon ϵ \epsilon ζ \zeta η \eta θ \theta ϑ \vartheta ι \iota
    κ \kappa λ \lambda μ \mu µ \mu ν \nu ξ \xi π \pi ρ \rho σ \sigma τ \tau υ \upsilon φ \varphi ϕ \phi
    χ \chi ψ \psi ω \omega Γ \Gamma Δ \Delta Θ \Theta Λ \Lambda Ξ \Xi Π \Pi Σ \Sigma Φ \Phi Ψ \Psi Ω \Omega
    − - ∗ * ± \pm ∓ \mp × \times ÷ \div ⋅ \cdot · \cdot ∘ \circ ≤ \le ≥ \ge ≠ \ne ≈ \approx ≡ \equiv ∼ \sim
    ≃ \simeq ≅ \cong ∝ \propto ≪ \ll ≫ \gg ∞ \infty ∂ \partial ∇ \nabla ∑ \sum ∏ \prod ∫ \int ∬ \iint
    ∭ \iiint ∮ \oint ⋃ \bigcup ⋂ \bigcap ∈ \in ∉ \notin ⊂ \subset ⊆ \subseteq ⊃ \supset ⊇ \supseteq ∪ \cup
    ∩ \cap ∅ \emptyset ∀ \forall ∃ \exists ¬ \neg ∧ \wedge ∨ \vee ⊕ \oplus ⊗ \otimes → \to ← \leftarrow
    ↔ \leftrightarrow ⇒ \Rightarrow ⇐ \Leftarrow ⇔ \Leftrightarrow ↦ \mapsto … \ldots ⋯ \cdots ⋮ \vdots
    ⋱ \ddots ⟨ \langle ⟩ \rangle 〈 \langle 〉 \rangle ⌊ \lfloor ⌋ \rfloor ⌈ \lceil ⌉ \rceil ‖ \| ∣ \mid
    ℏ \hbar ℓ \ell ′ \prime { \{ } \} # \# $ \$ % \% & \& _ \_ \ \backslash ^ \wedge ~ \sim
""")
_ACCENTS_ABOVE = _pairs(r"""
    ^ \hat ˆ \hat ̂ \hat ~ \tilde ˜ \tilde ̃ \tilde ¯ \overline ‾ \overline ― \overline _ \overline ˉ \bar
    ̄ \bar ̅ \overline → \vec ⃗ \vec ˙ \dot ̇ \dot . \dot ¨ \ddot ̈ \ddot ˇ \check ˘ \breve ´ \acute ` \grave
    ⏞ \overbrace – \overline
""")
_ACCENTS_BELOW = _pairs(r"_ \underline ̲ \underline ¯ \underline ‾ \underline ― \underline ⏟ \underbrace")
_FONTS = _pairs(r"""
    bold \mathbf bold-italic \boldsymbol double-struck \mathbb script \mathcal fraktur \mathfrak
    sans-serif \mathsf monospace \mathtt
""")
_CONTENT_OPERATORS = _pairs(r"plus + minus - times \times eq = neq \ne lt < gt > leq \le geq \ge in \in")

_FUNCTION = re.compile("(arc)?(sin|cos|tan)|(sin|cos|tan|cot)h|cot|sec|csc|exp|ln|lg|log|det|dim|gcd|arg")
_TAKES_LIMITS = re.compile(r"\\(sum|prod|i+nt|oint|big\w+|lim|max|min|sup|inf)")
_LIMIT_NAMES = ("lim", "max", "min", "sup", "inf")
_FENCES = {"(", ")", "[", "]", "|", r"\{", r"\}", r"\|", r"\langle", r"\rangle"}
_INVISIBLE_OPERATORS = re.compile("[\u2061-\u2064\u200b]")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_ONE_SYMBOL = re.compile(r"[\d.,]+|\\[A-Za-z]+(\{\w+\})?|\\?.")
_SPECIAL_IN_TEXT = re.compile(r"([\\{}#$%&_^~])")
_TEX_ENCODING = re.compile(r"(?i)(application/(x-)?|text/(x-)?)?(la)?tex")
_COMMENT_OR_ESCAPE = re.compile(r"(\\.)|%[^\n]*(?:\n[ \t]*|$)", re.DOTALL)
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style\b(.*)\}", re.DOTALL)
_LONGEST_COMMAND = 30


def mathml_to_latex(element: Element) -> str:
    """Give the LaTeX of a `math` element, or of any part of one, without dollar signs.

    The elements may have a namespace, a prefix or neither. The author's own TeX is taken if it is there.
    """
    return " ".join(_latex(element).split())


def without_tex_comments(latex: str) -> str:
    """Remove comments, which would swallow the rest of a formula once it is written on one line."""
    return _COMMENT_OR_ESCAPE.sub(lambda match: match[1] or "", latex)


def without_style_wrapper(latex: str) -> str:
    """MediaWiki wraps each formula in a group that only sets its size."""
    wrapper = _STYLE_WRAPPER.fullmatch(latex.strip())
    if not wrapper:
        return latex
    depth = 0
    for brace in re.findall(r"\\.|[{}]", wrapper[1]):
        depth += {"{": 1, "}": -1}.get(brace, 0)
        if depth < 0:
            return latex
    return wrapper[1]


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2].lower()


def _children(element: Element) -> list[Element]:
    return [child for child in element if isinstance(child.tag, str)]


def _text(element: Element) -> str:
    """A parser that resolves no entities leaves names such as `&times;` in the text."""
    return _INVISIBLE_OPERATORS.sub("", html.unescape("".join(element.itertext())))


def _latex(element: Element) -> str:
    return _WRITERS.get(_name(element), _row)(element)


def _arguments(element: Element, count: int) -> list[str]:
    """Give exactly `count` arguments. Those that are missing are empty, and the last takes any surplus."""
    arguments = [_latex(child) for child in _children(element)]
    arguments += [""] * (count - len(arguments))
    return [*arguments[: count - 1], _join(arguments[count - 1 :])]


def _join(pieces: Sequence[str]) -> str:
    joined: list[str] = []
    for piece in pieces:
        if not piece:
            continue
        if joined and piece[0].isalnum() and _ENDS_IN_COMMAND.search(joined[-1][-_LONGEST_COMMAND:]):
            joined.append(" ")
        joined.append(piece)
    return "".join(joined)


def _symbols(text: str) -> str:
    return _join([_symbol(character) for character in " ".join(text.split())])


def _symbol(character: str) -> str:
    if character == " ":
        return r"\,"
    if unicodedata.name(character, "").startswith("MATHEMATICAL ITALIC") or character == "ℎ":
        character = unicodedata.normalize("NFKC", character)
    return _SYMBOLS.get(character, character)


def _row(element: Element) -> str:
    children = _children(element)
    if not children:
        return _symbols(_text(element))
    pieces = [_symbols(element.text or "")]
    for child in children:
        pieces += [_latex(child), _symbols(child.tail or "")]
    pieces = [piece for piece in pieces if piece]
    if len(pieces) in (2, 3) and pieces[0] in _FENCES and pieces[1].startswith(r"\begin{"):
        closing = pieces[2] if len(pieces) == 3 else "."
        if closing in _FENCES or closing == ".":
            return _join([rf"\left{pieces[0]}", pieces[1], rf"\right{closing}"])
    return _join(pieces)


def _token(element: Element) -> str:
    text = _text(element).strip()
    if _FUNCTION.fullmatch(text) or text in _LIMIT_NAMES:
        return f"\\{text}"
    latex = _symbols(text)
    variant = element.get("mathvariant", "")
    if latex and variant in _FONTS:
        return f"{_FONTS[variant]}{{{latex}}}"
    if text.isascii() and text.isalpha() and (len(text) > 1 or variant == "normal"):
        return rf"\mathrm{{{latex}}}"
    return latex


def _words(element: Element) -> str:
    """Special characters are written outside `\\text`, where the renderers agree on their escapes."""
    pieces = []
    for piece in _SPECIAL_IN_TEXT.split(_text(element)):
        if _SPECIAL_IN_TEXT.fullmatch(piece):
            pieces.append(_SYMBOLS[piece])
        elif piece.strip():
            pieces.append(rf"\text{{{piece}}}")
        elif piece:
            pieces.append(r"\,")
    return _join(pieces)


def _fraction(element: Element) -> str:
    numerator, denominator = _arguments(element, 2)
    if re.fullmatch(r"0+(\.0*)?[a-z%]*", element.get("linethickness", "")):
        return rf"\begin{{matrix}}{numerator} \\ {denominator}\end{{matrix}}"
    return rf"\frac{{{numerator}}}{{{denominator}}}"


def _root(element: Element) -> str:
    radicand, index = _arguments(element, 2)
    return rf"\sqrt[{index}]{{{radicand}}}"


def _with_scripts(base: str, below: str = "", above: str = "") -> str:
    latex = base if _ONE_SYMBOL.fullmatch(base) else f"{{{base}}}"
    if below:
        latex += f"_{{{below}}}"
    if above:
        latex += f"^{{{above}}}"
    return latex


def _superscript(element: Element) -> str:
    base, above = _arguments(element, 2)
    return _with_scripts(base, above=above)


def _under_and_over(element: Element) -> str:
    name = _name(element)
    base, *scripts = _arguments(element, 3 if name == "munderover" else 2)
    below = scripts[0] if name != "mover" else ""
    above = scripts[-1] if name != "munder" else ""
    if _TAKES_LIMITS.fullmatch(base):
        return _with_scripts(base, below, above)
    children = _children(element)
    if below:
        command = _ACCENTS_BELOW.get(_sign(children[1]), rf"\underset{{{below}}}")
        base = f"{command}{{{base}}}"
    if above:
        command = _ACCENTS_ABOVE.get(_sign(children[-1]), rf"\overset{{{above}}}")
        base = f"{command}{{{base}}}"
    return base


def _sign(element: Element) -> str:
    """Give the text of a script that is a single token, and so may be an accent."""
    while len(element) == 1:
        element = element[0]
    return "" if len(element) else _text(element).strip()


def _multiscripts(element: Element) -> str:
    before: list[str] = []
    after: list[str] = []
    scripts = after
    children = _children(element)
    for child in children[1:]:
        if _name(child) == "mprescripts":
            scripts = before
        else:
            scripts.append(_latex(child))
    base = _latex(children[0]) if children else ""
    prefix = _with_scripts("", _join(before[::2]), _join(before[1::2])) if any(before) else ""
    return prefix + _with_scripts(base, _join(after[::2]), _join(after[1::2]))


def _fenced(element: Element) -> str:
    separators = "".join(element.get("separators", ",").split())
    pieces = []
    for index, child in enumerate(_children(element)):
        if index and separators:
            pieces.append(_symbols(separators[min(index, len(separators)) - 1]))
        pieces.append(_latex(child))
    opening = _symbols(element.get("open", "("))
    closing = _symbols(element.get("close", ")"))
    if {opening, closing} <= {*_FENCES, ""}:
        return _join([rf"\left{opening or '.'}", *pieces, rf"\right{closing or '.'}"])
    return _join([opening, *pieces, closing])


def _table(element: Element) -> str:
    rows = []
    for row in _children(element):
        cells = [_latex(cell) for cell in _children(row)] or [_latex(row)]
        if _name(row) == "mlabeledtr":
            cells = [*cells[1:], cells[0]]
        rows.append(" & ".join(cells))
    return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"


def _enclosed(element: Element) -> str:
    notation = element.get("notation", "")
    commands = {"strike": "cancel", "radical": "sqrt", "box": "boxed", "bottom": "underline"}
    command = next((command for word, command in commands.items() if word in notation), "overline")
    return f"\\{command}{{{_row(element)}}}"


def _semantics(element: Element) -> str:
    children = _children(element)
    for child in children:
        if _name(child) == "annotation" and _TEX_ENCODING.fullmatch(child.get("encoding", "")):
            latex = without_style_wrapper(without_tex_comments("".join(child.itertext())))
            if latex.strip():
                return latex
    return _join([_latex(child) for child in children])


def _action(element: Element) -> str:
    """Only the first child shows. The others are a tooltip or other states."""
    return _join([_latex(child) for child in _children(element)[:1]])


def _application(element: Element) -> str:
    """Content MathML gives an operator and its operands. An operator without a sign is written as a call."""
    children = _children(element)
    if not children:
        return ""
    operator = _name(children[0])
    operands = [_latex(child) for child in children[1:]]
    if operator == "divide" and len(operands) == 2:
        return rf"\frac{{{operands[0]}}}{{{operands[1]}}}"
    is_relation = operator not in ("plus", "minus", "times", "power")
    grouped = [text if is_relation or _ONE_SYMBOL.fullmatch(text) else f"({text})" for text in operands]
    if operator == "power" and len(operands) == 2:
        return _with_scripts(grouped[0], above=operands[1])
    if operator in _CONTENT_OPERATORS:
        sign = f" {_CONTENT_OPERATORS[operator]} "
        return sign + grouped[0] if len(grouped) == 1 else sign.join(grouped)
    function = _latex(children[0]) or rf"\mathrm{{{operator}}}"
    return f"{function}({', '.join(operands)})"


def _stack(element: Element) -> str:
    """Column arithmetic has a number in each row."""
    rows = [_latex(child) for child in _children(element)]
    return r"\begin{matrix}" + r" \\ ".join(filter(None, rows)) + r"\end{matrix}"


_WRITERS: dict[str, Callable[[Element], str]] = {
    "mi": _token,
    "mn": _token,
    "mo": _token,
    "mtext": _words,
    "ms": _words,
    "mspace": lambda element: r"\,",
    "mglyph": lambda element: _symbols(element.get("alt", "")),
    "mfrac": _fraction,
    "msqrt": lambda element: rf"\sqrt{{{_row(element)}}}",
    "mroot": _root,
    "msub": lambda element: _with_scripts(*_arguments(element, 2)),
    "msup": _superscript,
    "msubsup": lambda element: _with_scripts(*_arguments(element, 3)),
    "munder": _under_and_over,
    "mover": _under_and_over,
    "munderover": _under_and_over,
    "mmultiscripts": _multiscripts,
    "mfenced": _fenced,
    "mtable": _table,
    "mstack": _stack,
    "mlongdiv": _stack,
    "menclose": _enclosed,
    "maction": _action,
    "semantics": _semantics,
    "apply": _application,
    "mphantom": lambda element: "",
    "annotation": lambda element: "",
    "annotation-xml": lambda element: "",
}
