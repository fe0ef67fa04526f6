"""Formulas as MathML, which a browser draws with no script and no font from elsewhere."""

import html
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererProtocol
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from citewiki.core.records.documents import Run
from citewiki.text.code_spans import is_display_formula, latex_of

_ELEMENTS = frozenset(
    """
    math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt
    mstyle msub msubsup msup mtable mtd mtext mtr munder munderover
    """.split()  # noqa: SIM905
)
_ATTRIBUTES = frozenset(
    """
    accent accentunder columnalign columnspan display displaystyle fence form largeop linethickness lspace
    mathvariant maxsize minsize movablelimits notation rowspan rspace scriptlevel separator stretchy width
    """.split()  # noqa: SIM905
)
"""None of these links, loads or styles anything."""
_LONGEST = 4_000


def plugin(parser: MarkdownIt) -> None:
    dollarmath_plugin(parser, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    for name in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(name, _render)


def typeset_run(run: Run, *, in_line: bool = False) -> Markup:
    """Return a piece of a source's text as HTML. `in_line` keeps a display formula in its line."""
    if run.is_formula:
        display = "block" if is_display_formula(run) and not in_line else "inline"
        return Markup(_mathml_or_code(latex_of(run), display))
    return Markup("<code>{}</code>" if run.is_code else "{}").format(run.text)


def _render(
    _: RendererProtocol, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType
) -> str:
    token = tokens[index]
    formula = _mathml_or_code(token.content.strip(), "inline" if token.type == "math_inline" else "block")
    return f'<div class="formula" tabindex="0">{formula}</div>\n' if token.block else formula


def _mathml_or_code(latex: str, display: str) -> str:
    return _mathml(latex, display) or f"<code>{html.escape(latex)}</code>"


def _mathml(latex: str, display: str) -> str:
    """Return "" for a formula that the converter cannot read, or that has a command it does not know."""
    if len(latex) > _LONGEST:
        return ""
    try:
        root = convert_to_element(latex, display=display)
        has_unknown_command = any((node.text or "").startswith("\\") for node in root.iter("mi"))
        return "" if has_unknown_command else _serialised(root)
    except Exception:
        return ""


def _serialised(node: Element) -> str:
    """The converter's own output leaves a formula's `<` unescaped, so that `\\text` could hold HTML."""
    tag = node.tag if node.tag in _ELEMENTS else "mrow"
    attributes = [f' {name}="{html.escape(value)}"' for name, value in node.items() if name in _ATTRIBUTES]
    text = html.escape(html.unescape(node.text or ""))
    return f"<{tag}{''.join(attributes)}>{text}{''.join(map(_serialised, node))}</{tag}>"
