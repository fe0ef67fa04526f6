"""Finding the formulas of a page, in the forms that MathML, KaTeX, MathJax and wikis give them."""

import re
from typing import Literal
from urllib.parse import unquote, unquote_plus

from lxml.html import HtmlElement

from citewiki.convert.formulas.mathml import mathml_to_latex, without_style_wrapper
from citewiki.convert.formulas.tex_delimiters import formula_at, has_tex_markup, tex_run
from citewiki.convert.html.mathjax_output import UnknownLayoutError, rebuild_mathml
from citewiki.convert.html.parsing import classes_of, parse_html
from citewiki.core.records.documents import Run

Delimiters = Literal["none", "brackets", "dollars"]
"""Which LaTeX in the text is typeset: none, all but that between single dollar signs, or all."""

_RENDERED_CLASS = re.compile(
    r"katex(-display)?|mwe-math-element|MathJax(_(Display|SVG|SVG_Display|CHTML|MathML|Preview))?"
    r"|MJXc-display|mjx-chtml"
)
_DISPLAY_CLASS = re.compile(r"(?i)display|block")
_SOURCE_CLASSES = {"math", "arithmatex", "math-container", "math-tex", "tex2jax_process", "mathjax_process"}
_IMAGE_CLASS = re.compile(r"(?i)(la)?tex|math|equation|formula|mwe-math-fallback-.*|ql-img-.*|ztext-math")
_IMAGE_SERVICE = re.compile(
    r"(?:codecogs\.com/[\w.]+\?|(?:mimetex|mathtex)\.cgi\?)(?P<path>.+)|[?&](?:latex|tex|math|chl)=(?P<query>[^&]+)"
)
_TEX_COMMAND = re.compile(r"\\[a-zA-Z]{2,20}\*?\{")
_SOURCE_ATTRIBUTES = ("data-latex", "data-tex", "data-math", "data-formula")
_TYPESETTER = re.compile(r"(?i)mathjax|katex|renderMathInElement")
_SINGLE_DOLLAR_SETTING = re.compile(r"""["']\$["']""")


def typeset_delimiters(page: HtmlElement) -> Delimiters:
    """Say which delimiters the page's own scripts would turn into formulas."""
    scripts = [f"{script.get('src', '')} {script.text or ''}" for script in page.iter("script")]
    typesetters = [script for script in scripts if _TYPESETTER.search(script)]
    if any(_SINGLE_DOLLAR_SETTING.search(script) for script in typesetters):
        return "dollars"
    return "brackets" if typesetters else "none"


def holds_tex(element: HtmlElement) -> bool:
    """Site generators mark the elements in which they leave LaTeX for a script to typeset."""
    return not _SOURCE_CLASSES.isdisjoint(classes_of(element))


def extract_formulas(page: HtmlElement) -> dict[HtmlElement, Run | None]:
    """Empty the element of each formula, and give its LaTeX, or None if the page has only a drawing of it.

    A formula is often there three times: as its source, as MathML for screen readers, and as drawn.
    """
    formulas: dict[HtmlElement, Run | None] = {}
    pending = [page]
    while pending:
        element = pending.pop()
        if not _is_formula(element):
            pending += reversed(element)
            continue
        if not _has_source_script(element):
            formulas[element] = _read_formula(element)
        _empty(element)
    return formulas


def _is_mathml(element: HtmlElement) -> bool:
    return bool(element.tag == "math" or element.tag.endswith(":math"))


def _is_source_script(element: HtmlElement) -> bool:
    return bool(element.tag == "script" and element.get("type", "").startswith("math/"))


def _is_formula(element: HtmlElement) -> bool:
    if _is_mathml(element) or _is_source_script(element) or element.tag == "mjx-container":
        return True
    if element.tag == "img":
        return bool(_image_source(element))
    if element.tag not in ("span", "div"):
        return False
    if _source_attribute(element):
        return True
    return any(_RENDERED_CLASS.fullmatch(name) for name in classes_of(element))


def _has_source_script(element: HtmlElement) -> bool:
    """MathJax 2 puts a preview and its drawing right before the script that holds the source."""
    if not re.search("MathJax|MJXc", element.get("class", "")):
        return False
    following = element.getnext()
    if following is None or (element.tail or "").strip():
        return False
    is_preview = "MathJax_Preview" in classes_of(element)
    return _is_source_script(following) or (is_preview and _is_formula(following))


def _empty(element: HtmlElement) -> None:
    del element[:]
    element.text = None
    element.tag = "span"


def _read_formula(element: HtmlElement) -> Run | None:
    mathml = next((inner for inner in element.iter() if _is_mathml(inner)), None)
    hints = [element.get(name, "") for name in ("class", "type")]
    if mathml is not None:
        hints.append(mathml.get("display", ""))
    is_display = element.get("display") == "true" or bool(_DISPLAY_CLASS.search(" ".join(hints)))
    latex = _source(element, mathml).strip()
    if not latex:
        is_drawn = len(element) or (element.text or "").strip()
        return None if is_drawn else Run("")
    delimited = formula_at(latex, 0, len(latex))
    if delimited and delimited[1] == len(latex) and not latex.startswith("\\begin"):
        return delimited[0]
    return tex_run(latex, is_display=is_display)


def _source(element: HtmlElement, mathml: HtmlElement | None) -> str:
    if _is_source_script(element):
        source = re.sub(r"%\s*<!\[CDATA\[|%\s*\]\]>", "", element.text or "")
        return _from_markup(source) if "mml" in element.get("type") else source
    if source := _source_attribute(element):
        return source
    if mathml is not None:
        return mathml_to_latex(mathml) or str(mathml.get("alttext", ""))
    for inner in element.iter():
        if inner.get("data-mathml"):
            return _from_markup(inner.get("data-mathml"))
        if source := _source_attribute(inner) or (_image_source(inner) if inner.tag == "img" else ""):
            return source
    if element.tag == "mjx-container":
        try:
            return mathml_to_latex(rebuild_mathml(element))
        except UnknownLayoutError:
            return ""
    # An element that no script has typeset yet holds its source.
    return "" if len(element) else str(element.text or "")


def _source_attribute(element: HtmlElement) -> str:
    return next((element.get(name) for name in _SOURCE_ATTRIBUTES if element.get(name)), "")


def _from_markup(markup: str) -> str:
    page = parse_html(markup)
    return "".join(mathml_to_latex(element) for element in page.xpath("body/*") if _is_mathml(element))


def _image_source(image: HtmlElement) -> str:
    """Give the LaTeX of a picture of a formula, from its alternative text or the address that draws it."""
    alternative = str(image.get("alt", "")).strip()
    classes = [*classes_of(image), *classes_of(image.getparent())]
    if any(_IMAGE_CLASS.fullmatch(name) for name in classes):
        is_description = re.search(r"[a-z]{3} [a-z]{3}|^[A-Za-z]{4,}[ \d]*$", alternative)
        if alternative and (has_tex_markup(alternative) or not is_description):
            return without_style_wrapper(alternative)
    if _TEX_COMMAND.search(alternative):
        return without_style_wrapper(alternative)
    address = image.get("src", "")
    service = _IMAGE_SERVICE.search(address) if "//" in address[:8] else None
    if not service or ("chl=" in service[0] and "cht=tx" not in address):
        return ""
    return (
        unquote(service["path"]).replace("&space;", " ")
        if service["path"]
        else unquote_plus(service["query"])
    )
