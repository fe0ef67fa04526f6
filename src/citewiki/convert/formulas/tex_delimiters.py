"""Finding LaTeX between its delimiters in running text, without taking prices for formulas."""

from collections.abc import Iterator

import regex

from citewiki.convert.formulas.mathml import without_tex_comments
from citewiki.convert.inline.styled_text import formula_run
from citewiki.core.records.documents import Run

# No formula holds its own opening delimiter, so a search stops at the next one and stays linear.
_FORMULA = regex.compile(
    r"(?s)\$\$(?P<display>(?:\\.|[^$\\]|\$(?!\$))++)\$\$"
    r"|\\\[(?P<display>(?:\\[^\[\]]|[^\\])++)\\\]"
    r"|\\\((?P<inline>(?:\\[^()]|[^\\])++)\\\)"
    r"|(?P<display>\\begin\{(?P<name>[a-zA-Z]+\*?)\}(?:(?!\\begin\{(?P=name)\}).){1,5000}?\\end\{(?P=name)\})"
    r"|\$`(?P<inline>[^`$]++)`\$"
    r"|\$(?P<dollars>(?:\\.|[^$\\`])++)\$(?!\d)"
)
_OPENING = regex.compile(r"(?<!\\)(?:\$|\\[\[(]|\\begin\{)")
_TEX_MARKUP = regex.compile(r"\\[A-Za-z]|[\^=]|_[{\w]")
_PRICE_AND_WORDS = regex.compile(r"\d.*?(?:[\s/]\p{L}{2}|[,.;]\s+\p{L}|\p{Han})", regex.DOTALL)


def formula_at(text: str, start: int, end: int, *, single_dollars: bool = True) -> tuple[Run, int] | None:
    """Give the formula that opens at this index, if there is one, and the index after it."""
    match = _FORMULA.match(text, start, end)
    if not match:
        return None
    latex = match["display"] or match["inline"] or match["dollars"]
    if not latex.strip() or (match["dollars"] and not (single_dollars and _is_formula(latex))):
        return None
    return tex_run(latex, is_display=bool(match["display"])), match.end()


def split_formulas(text: str, *, single_dollars: bool) -> Iterator[Run]:
    """Cut text into runs of prose and formulas."""
    position = 0
    for opening in _OPENING.finditer(text):
        if opening.start() < position:
            continue
        formula = formula_at(text, opening.start(), len(text), single_dollars=single_dollars)
        if formula:
            yield Run(text[position : opening.start()])
            run, position = formula
            yield run
    yield Run(text[position:])


def has_tex_markup(text: str) -> bool:
    return bool(_TEX_MARKUP.search(text))


def tex_run(latex: str, *, is_display: bool = False) -> Run:
    """Make a run of an author's TeX. A bare percent sign on its last line is meant as one."""
    earlier_lines, line_break, last_line = latex.rpartition("\n")
    last_line = regex.sub(r"(\\.)|%", lambda match: match[1] or r"\%", last_line)
    return formula_run(without_tex_comments(earlier_lines + line_break) + last_line, is_display=is_display)


def _is_formula(content: str) -> bool:
    """Tell `$n$` from what stands between the signs in "$5 or US$ 6" and "$HOME/$USER"."""
    if content[0].isspace() or content[-1].isspace():
        return bool(regex.search(r"\\[A-Za-z]{2}", content)) and content[0].isspace()
    if content[-1] in "/:(=-–" and not has_tex_markup(content[:-1].replace("_", "")):
        return False
    return has_tex_markup(content) or not _PRICE_AND_WORDS.match(content)
