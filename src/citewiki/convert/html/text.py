"""Writing what stands in a line: text, generated text, line breaks, formulas and the values of forms."""

from dataclasses import replace

from lxml.html import HtmlElement

from citewiki.convert.html.appearance import Appearance, Gap
from citewiki.convert.html.controls import is_password, value_of
from citewiki.convert.html.icons import ICON_GAP
from citewiki.convert.html.output import Context, Output, is_bullet
from citewiki.convert.html.page import Page
from citewiki.convert.html.parsing import HEADINGS
from citewiki.convert.inline.styled_text import gap_mark
from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP, decode_symbols


def write_text(output: Output, text: str | None, appearance: Appearance, context: Context) -> None:
    if not text:
        return
    if not appearance.inherited.shows_text:
        output.paragraph.add_gap("words")
        if text.strip("\u200b\u200c\u034f\xad \t\n\xa0"):
            output.report("hidden passages", context)
        return
    text = decode_symbols(text, appearance.inherited.font)
    if SYMBOL_GAP in text:
        output.report("symbols that have no character", context)
    may_hold_tex = context.delimiters != "none" and not context.is_preformatted
    if may_hold_tex:
        output.paragraph.delimiters = context.delimiters
    # A line's end closes a comment in LaTeX, so it is kept until the formulas have been found.
    keeps_lines = context.is_preformatted or (may_hold_tex and "%" in text and "\\" in text)
    if not keeps_lines:
        text = text.replace("\n", " ")
    output.write(text, context)


def write_generated_text(
    page: Page, output: Output, element: HtmlElement, pseudo_element: str, context: Context
) -> None:
    if element.tag == "q":
        output.write("“" if pseudo_element == "before" else "”", context)
        return
    generated = page.styles.generated.get((element, pseudo_element))
    if generated is None or context.is_preformatted:
        return
    text = decode_symbols(generated.text, generated.appearance.inherited.font)
    if SYMBOL_GAP in text:
        output.paragraph.stand_ins.append(ICON_GAP)
        return
    is_ornament = element.tag in ("li", "a", "blockquote", "summary", "button", *HEADINGS)
    if text.isspace() or (is_ornament and is_bullet(text.strip())):
        output.paragraph.add_gap("words")
        return
    gap = "words" if generated.is_number or generated.appearance.is_block else generated.appearance.gap
    style = context.style
    if generated.appearance.position != "baseline":
        style = replace(style, position=generated.appearance.position)
    output.paragraph.add_gap(gap)
    output.write(f"{text} " if generated.is_number else text, replace(context, style=style))
    output.paragraph.add_gap(gap)


def write_line_break(output: Output, context: Context) -> None:
    if context.is_preformatted:
        output.paragraph.add_text("\n")
    elif context.is_one_line:
        output.paragraph.add_line_break()
    elif output.paragraph.ends_line:
        output.end_paragraph(context)
    else:
        output.paragraph.add_text("\n")


def write_formula(page: Page, output: Output, element: HtmlElement, context: Context) -> None:
    formula = page.formulas[element]
    if not page.styles.appearances[element].inherited.is_visible:
        output.report("hidden passages", context)
    elif formula is None:
        output.write(gap_mark("formula"), context)
        output.report("formulas that the page has only as drawings", context)
    else:
        output.paragraph.add_formula(formula, is_struck=context.style.is_struck)


def write_control(output: Output, control: HtmlElement, context: Context) -> None:
    value = value_of(control)
    if value and is_password(control):
        output.omissions.add("passwords")
    elif value:
        output.paragraph.add_text(" ")
        output.write(value, context)
        output.paragraph.add_gap("words")


def gap_around(
    page: Page, output: Output, element: HtmlElement, appearance: Appearance, context: Context
) -> Gap:
    if context.is_preformatted:
        return ""
    if appearance.is_block or appearance.gap:
        return "words" if appearance.is_block else appearance.gap
    previous = element.getprevious()
    follows_directly = previous is not None and not previous.tail
    if (
        follows_directly
        and element.tag == previous.tag == "a"
        and element.get("href") != previous.get("href")
    ):
        output.paragraph.add_gap("words")
    # Without its style sheet, nothing tells whether a class sets an element apart from its neighbour.
    elif follows_directly and not page.has_all_styles and element.get("class") != previous.get("class"):
        output.paragraph.add_gap("" if context.style.is_code else "words")
    may_be_styled = element.tag == "a" or (element.get("class") and not page.has_all_styles)
    return "digits" if may_be_styled and not context.style.is_code else ""
