"""Renders LaTeX formulas as MathML, which a browser draws without scripts or downloaded fonts."""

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

# None of these elements and attributes can link to, load or style anything.
_SAFE_ELEMENTS = frozenset(
    """
    math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt
    mstyle msub msubsup msup mtable mtd mtext mtr munder munderover
    """.split()  # noqa: SIM905
)
_SAFE_ATTRIBUTES = frozenset(
    """
    accent accentunder columnalign columnspan display displaystyle fence form largeop linethickness lspace
    mathvariant maxsize minsize movablelimits notation rowspan rspace scriptlevel separator stretchy width
    """.split()  # noqa: SIM905
)
_MAX_FORMULA_LENGTH = 4_000


def plugin(parser: MarkdownIt) -> None:
    dollarmath_plugin(parser, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    for token_type in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(token_type, _render_formula_token)


def render_run(run: Run, *, force_inline: bool = False) -> Markup:
    """Return a run of a source's text as HTML. `force_inline` keeps a display formula in its line."""
    if run.is_formula:
        display = "block" if is_display_formula(run) and not force_inline else "inline"
        return Markup(_render_formula(latex_of(run), display))
    if run.is_code:
        return Markup("<code>{}</code>").format(run.text)
    return Markup.escape(run.text)


def _render_formula_token(
    _renderer: RendererProtocol, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType
) -> str:
    token = tokens[index]
    display = "inline" if token.type == "math_inline" else "block"
    formula = _render_formula(token.content.strip(), display)
    if token.block:
        return f'<div class="formula" tabindex="0">{formula}</div>\n'
    return formula


def _render_formula(latex: str, display: str) -> str:
    """Return a formula as MathML or, if it cannot be converted, as code."""
    return _convert_to_mathml(latex, display) or f"<code>{html.escape(latex)}</code>"


def _convert_to_mathml(latex: str, display: str) -> str | None:
    """Return None for a formula that is too long or malformed, or that has an unknown command."""
    if len(latex) > _MAX_FORMULA_LENGTH:
        return None
    try:
        root = convert_to_element(latex, display=display)
        has_unknown_command = any((element.text or "").startswith("\\") for element in root.iter("mi"))
        return None if has_unknown_command else _serialise(root)
    except Exception:
        # The converter's errors have no common base class.
        return None


def _serialise(element: Element) -> str:
    """Write an element as safe HTML.

    The converter's serialiser leaves a `<` in a formula unescaped, so `\\text` could inject HTML.
    """
    tag = element.tag if element.tag in _SAFE_ELEMENTS else "mrow"
    attributes = ""
    for name, value in element.items():
        if name in _SAFE_ATTRIBUTES:
            attributes += f' {name}="{html.escape(value)}"'
    text = html.escape(html.unescape(element.text or ""))
    children = "".join(_serialise(child) for child in element)
    return f"<{tag}{attributes}>{text}{children}</{tag}>"
