"""Writing a number's digits into the placeholders of a format code: decimal, scientific or as a fraction."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from citewiki.convert.number_formats.codes import LONGEST_CODE, Section, Token

_EXACT = Context(prec=4 * LONGEST_CODE, rounding=ROUND_HALF_UP)
_STORED_DIGITS = 15
_GENERAL_DIGITS = 10
_NEGLIGIBLE = 1e-9
_UNUSED_PLACEHOLDER = {"0": "0", "?": " ", "#": ""}


def general_text(number: float) -> str:
    """Write a number as the format General does in a wide column. A long whole number keeps its digits."""
    magnitude = _to_decimal(abs(number))
    sign = "-" if number < 0 else ""
    if magnitude and not -9 <= magnitude.adjusted() < _STORED_DIGITS:
        mantissa, exponent = f"{abs(number):.5E}".split("E")
        return f"{sign}{mantissa.rstrip('0').rstrip('.')}E{exponent}"
    whole_digits = max(magnitude.adjusted() + 1, 1)
    # A small number keeps as many significant digits as Excel's scientific notation would show.
    places = max(_GENERAL_DIGITS - whole_digits, 5 - magnitude.adjusted(), 0)
    return f"{sign}{_rounded(magnitude, places).normalize(_EXACT):f}"


def digits_text(magnitude: float, section: Section) -> str:
    """Write a number that is not negative."""
    if "general" in section.kinds:
        general = general_text(magnitude)
        return "".join(general if token.kind == "general" else token.text for token in section.tokens)
    tokens, power, is_grouped = _read_scaling(section.tokens)
    number = _to_decimal(magnitude).scaleb(power)
    if "slash" in section.kinds:
        tokens = _without_spaces_at_slash(tokens)
    kinds = [token.kind for token in tokens]
    if "exponent" in kinds:
        return _scientific_text(number, tokens, kinds.index("exponent"))
    for position in range(1, len(tokens)):
        if (
            kinds[position] == "slash"
            and kinds[position - 1] == "digit"
            and _has_denominator(tokens, position)
        ):
            return _fraction_text(number, tokens, position, is_grouped)
    return _decimal_text(number, tokens, is_grouped)


def _to_decimal(number: float) -> Decimal:
    """Spreadsheets round the 15 digits that they keep, so 1.005 shows as 1.01."""
    return Decimal(f"{number:.{_STORED_DIGITS}g}")


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), context=_EXACT)


def _count_placeholders(tokens: Sequence[Token]) -> int:
    return sum(token.kind == "digit" for token in tokens)


def _read_scaling(tokens: Sequence[Token]) -> tuple[list[Token], int, bool]:
    """Give the tokens without their special commas, the power of ten to scale by, and whether to group.

    A comma between placeholders groups thousands, and one after them divides by a thousand.
    """
    kept: list[Token] = []
    power = 0
    is_grouped = False
    for position, token in enumerate(tokens):
        if token.kind == "comma" and kept and kept[-1].kind in ("digit", "point"):
            if position + 1 < len(tokens) and tokens[position + 1].kind == "digit":
                is_grouped = True
            else:
                power -= 3
            continue
        if token.kind == "percent":
            power += 2
        kept.append(token)
    return kept, power, is_grouped


def _split_at_point(tokens: Sequence[Token]) -> tuple[Sequence[Token], Sequence[Token]]:
    for position, token in enumerate(tokens):
        if token.kind == "point":
            return tokens[:position], tokens[position:]
    return tokens, ()


def _decimal_text(number: Decimal, tokens: Sequence[Token], is_grouped: bool = False) -> str:
    whole_tokens, decimal_tokens = _split_at_point(tokens)
    places = _count_placeholders(decimal_tokens)
    whole, _, decimals = f"{_rounded(number, places):f}".partition(".")
    if places and not _count_placeholders(whole_tokens):
        whole_tokens = [*whole_tokens, Token("digit", "#")]
    whole_text = _fill_from_right(whole.lstrip("0"), whole_tokens, is_grouped)
    return whole_text + _fill_from_left(decimals.rstrip("0"), decimal_tokens)


def _fill_from_right(digits: str, tokens: Sequence[Token], is_grouped: bool = False) -> str:
    """Fill the placeholders of a whole number. The first one takes all the digits that are left over."""
    placeholders_left = _count_placeholders(tokens)
    characters = []
    written = 0
    for token in reversed(tokens):
        if token.kind != "digit":
            characters.append(token.text)
            continue
        placeholders_left -= 1
        cut = max(len(digits) - 1, 0) if placeholders_left else 0
        taken = digits[cut:] or _UNUSED_PLACEHOLDER[token.text]
        digits = digits[:cut]
        for digit in reversed(taken):
            if is_grouped and written and written % 3 == 0 and digit != " ":
                characters.append(",")
            characters.append(digit)
            written += 1
    return "".join(reversed(characters))


def _fill_from_left(digits: str, tokens: Sequence[Token]) -> str:
    remaining = iter(digits)
    pieces = []
    for token in tokens:
        if token.kind == "digit":
            pieces.append(next(remaining, _UNUSED_PLACEHOLDER[token.text]))
        else:
            pieces.append(token.text)
    return "".join(pieces)


def _scientific_text(number: Decimal, tokens: Sequence[Token], exponent_position: int) -> str:
    """With several placeholders before the point, as in `##0.0E+0`, the exponent is a multiple of them."""
    mantissa_tokens = tokens[:exponent_position]
    whole_tokens, decimal_tokens = _split_at_point(mantissa_tokens)
    whole_places = _count_placeholders(whole_tokens)
    step = max(whole_places, 1)
    exponent = 0
    if number:
        exponent = number.adjusted() // step * step if whole_places else number.adjusted() + 1
        if _rounded(number.scaleb(-exponent), _count_placeholders(decimal_tokens)) >= 10**whole_places:
            exponent += step
    letter = tokens[exponent_position].text[0]
    sign = "-" if exponent < 0 else tokens[exponent_position].text[1].replace("-", "")
    mantissa = _decimal_text(number.scaleb(-exponent), mantissa_tokens)
    return mantissa + letter + sign + _fill_from_right(str(abs(exponent)), tokens[exponent_position + 1 :])


def _has_denominator(tokens: Sequence[Token], slash: int) -> bool:
    return tokens[slash].text != "/" or (slash + 1 < len(tokens) and tokens[slash + 1].kind == "digit")


def _approximate(number: float, largest_denominator: int) -> tuple[int, int]:
    """Give the last convergent of the continued fraction that fits, as Excel does."""
    previous = (1, 0)
    current = (int(number), 1)
    while number % 1 > _NEGLIGIBLE:
        number = 1 / (number % 1)
        following = (int(number) * current[0] + previous[0], int(number) * current[1] + previous[1])
        if following[1] > largest_denominator:
            break
        previous = current
        current = following
    return current


def _without_spaces_at_slash(tokens: Sequence[Token]) -> list[Token]:
    kept: list[Token] = []
    for token in tokens:
        if token.kind == "slash" and kept and kept[-1].text == " ":
            kept.pop()
        if token.text != " " or not kept or kept[-1].text != "/":
            kept.append(token)
    return kept


def _fraction_text(number: Decimal, tokens: Sequence[Token], slash: int, is_grouped: bool) -> str:
    start = slash
    while start and tokens[start - 1].kind == "digit":
        start -= 1
    end = slash + 1
    while end < len(tokens) and tokens[end].kind == "digit":
        end += 1
    whole_tokens = tokens[:start]
    suffix = "".join(token.text for token in tokens[end:])

    if tokens[slash].text == "/":
        numerator, denominator = _approximate(float(number), 10 ** (end - slash - 1) - 1)
    else:
        denominator = int(tokens[slash].text[1:])
        numerator = int(_rounded(number * denominator, 0))

    whole = 0
    if _count_placeholders(whole_tokens):
        whole, numerator = divmod(numerator, denominator)
        if not numerator:
            return _fill_from_right(str(whole), whole_tokens, is_grouped) + suffix
    whole_text = _fill_from_right(str(whole).lstrip("0"), whole_tokens, is_grouped)
    return f"{whole_text}{_fill_from_right(str(numerator), tokens[start:slash])}/{denominator}{suffix}"
