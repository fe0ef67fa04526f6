"""Values that only their table's headings give away, such as those in a column of passwords.

A row travels without its heading, and a statement may repeat a value in other words. So the values are
collected when a source comes in, and then masked wherever they stand.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import regex

from citewiki.core.records.documents import CELL_SEPARATOR, Block
from citewiki.text.escaping import escape
from citewiki.text.patterns import lazy_compile
from citewiki.text.secrets.spans import Finder, Span, digits
from citewiki.text.tables import typed_rows

Cell = tuple[str, str]
"""The kind of a value, and the value."""

_HEADINGS = {
    "SECRET": r"""pass\ ?(?:word|wd|phrase|code|wort|wörter)|kennw[oö]rt|mots?\ de\ passe|contraseña
        |\bsenhas?\b|wachtwoord|hasło|парол[ьи]|密码|密碼|パスワード|暗証番号|비밀번호|รหัสผ่าน
        |\b(?:pwd?|pins?|secrets?|credentials?|cvv|cvc|otp|totp)\b|\b(?:token|pass)$
        |\b(?:api|access|private|licen[cs]e|product|recovery|security|backup|door)\ ?(?:key|code)s?\b""",
    "CARD": r"\b(?:card|karte\w*|kreditkarte\w*|carte|tarjeta|cartão|карт[аы])\b|卡号|カード番号",
    "ACCOUNT": r"""\b(?:accounts?|acct|routing|sort\ code|iban|\w*konto\w*|blz|compte|cuenta|conta
        |сч[её]т\w*)\b|账号|账户|帳號|口座|계좌""",
    "PHONE": r"""\b(?:t[eé]l|t[eé]l[eé](?:ph|f)on\w*|\w*phones?|mobile?|cell|fax|whatsapp|handy|rufnummer
        |móvil|celular|portable|тел|телефон\w*)\b|电话|手机|電話|携帯|전화|연락처|โทร""",
}
_CUES = {kind: regex.compile(pattern, regex.VERBOSE) for kind, pattern in _HEADINGS.items()}
_LONGEST_HEADING = 48
_HEADER_ROWS = 3
"""A title or a row of grouped headings may stand above the columns' own."""
_FEWEST_DIGITS = 5
_DATE = lazy_compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:]+)?|\d\d?[./]\d\d?[./]\d{4}")
_SHORTEST_IN_PROSE = 4
"""A shorter value is masked only as a whole cell, since any text may hold it by chance."""
_WORD = lazy_compile(r"[A-Za-z0-9]+|\S")


def cued_cells(blocks: Iterable[Block]) -> set[Cell]:
    """Return the values that stand below a heading such as "Password", or beside one in the first column."""
    cells: set[Cell] = set()
    for block in blocks:
        if block.kind == "table":
            rows = [_split_row(row) for row in block.sentences]
        elif block.kind == "code":
            rows = typed_rows(block.sentences[0].split("\n"), separators="|\t,;")
        else:
            continue
        cells.update(cell for cell in _cells_of_table(rows) if _is_value(*cell))
    return cells


def _split_row(row: str) -> list[str]:
    return [cell.strip() for cell in f" {row} ".split(CELL_SEPARATOR)]


def _cells_of_table(rows: Sequence[list[str]]) -> Iterator[Cell]:
    kinds_by_column: dict[int, str] = {}
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            may_be_heading = number == 0 or (number < _HEADER_ROWS and column > 0)
            if column in kinds_by_column:
                yield kinds_by_column[column], text
            elif may_be_heading and _kind_of(text):
                kinds_by_column[column] = _kind_of(text)
        may_have_row_heading = number > 0 or len(row) == 2
        if may_have_row_heading and _kind_of(row[0]):
            for text in row[1:]:
                yield _kind_of(row[0]), text


@lru_cache(maxsize=1024)
def _kind_of(heading: str) -> str:
    """Return the kind of value that a heading announces, or ""."""
    if len(heading) > _LONGEST_HEADING:
        return ""
    words = regex.sub(r"(?<=\p{Ll})(?=\p{Lu})|[^\p{L}\p{M}]+", " ", heading).strip().lower()
    return next((kind for kind, cue in _CUES.items() if cue.search(words)), "")


def _is_value(kind: str, text: str) -> bool:
    if _DATE.fullmatch(text):
        return False
    return bool(text.strip("-–— ")) if kind == "SECRET" else len(digits(text)) >= _FEWEST_DIGITS


def cell_finder(cells: Iterable[Cell]) -> Finder:
    """Return a finder of these values, also where Markdown escapes them or a quote ends inside one."""
    by_first_word: dict[str, list[Cell]] = defaultdict(list)
    for kind, value in sorted(cells):
        for spelling in {value, " ".join(value.split()), escape(value), escape(f"x {value}")[2:]}:
            by_first_word[_WORD.findall(spelling)[0]].append((kind, spelling))

    def find(text: str) -> Iterator[Span]:
        if not by_first_word:
            return
        for word in _WORD.finditer(text):
            for kind, value in by_first_word.get(word[0], ()):
                end = _end_of(value, text, word.start())
                if end:
                    yield Span(kind, word.start(), end)

    return find


def _end_of(value: str, text: str, start: int) -> int:
    """Return where the value ends if the text has it at `start`, whole or shortened. Else return 0."""
    end = start + len(value)
    if not text.startswith(value, start):
        cut = text.find("…", start, end)
        return cut if cut - start >= _SHORTEST_IN_PROSE and value.startswith(text[start:cut]) else 0
    if len(value) >= _SHORTEST_IN_PROSE:
        return end
    opens_cell = start == 0 or text.endswith("| ", 0, start)
    closes_cell = end == len(text) or text.startswith((" |", " \\|"), end)
    return end if opens_cell and closes_cell and "|" in text else 0
