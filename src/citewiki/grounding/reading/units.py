"""Units of measure, so that 2 km supports 2,000 metres and does not support 2 miles."""

from dataclasses import dataclass
from decimal import Decimal

import regex

from citewiki.text.patterns import lazy_compile


@dataclass(frozen=True, slots=True)
class Unit:
    """A unit, with the pattern of its spellings."""

    dimension: str
    size: Decimal | None
    """Its size in the dimension's base unit. Currencies have no fixed size."""
    spellings: str


_TABLE: dict[str, dict[str, str | None]] = {
    "share": {r"%|per ?cent|pct|percentage points?|prozent|pour ?cent|por cie?nto|процент\p{L}*": "1"},
    "money": {
        r"(?:US ?)?\$|USD|(?:US[ -])?dollars?|доллар\p{L}*|美元": None,
        r"€|EUR|euros?|евро|欧元": None,
        r"£|GBP|英镑": None,
    },
    "area": {
        r"(?:square |sq\.? ?)(?:km|kilomet(?:er|re)s?)|km2|quadratkilometern?|平方公里": "1e6",
        r"(?:square |sq\.? ?)(?:m|met(?:er|re)s?)|(?-i:m2)|quadratmetern?|平方米": "1",
        r"(?:square |sq\.? ?)(?:ft|feet|foot)": "0.09290304",
        r"(?:square |sq\.? ?)(?:mi|miles?)": "2589988.11",
        r"(?-i:ha)|hectares?|hektar|гектар\p{L}*|公顷": "1e4",
        r"acres?|英亩": "4046.856",
    },
    "length": {
        r"mm|millimet(?:er|re)[sn]?|мм|毫米": "0.001",
        r"cm|[cz]entimet(?:er|re)[sn]?|см|厘米": "0.01",
        r"km|kilomet(?:er|re)[sn]?|км|километр\p{L}*|公里|千米": "1000",
        r"(?-i:m)|met(?:er|re)[sn]?|м|метр\p{L}*|米": "1",
        r"inch(?:es)?": "0.0254",
        r"ft|feet|foot|英尺": "0.3048",
        r"mi|miles?|meilen?|мил[ьия]|英里": "1609.344",
    },
    "mass": {
        r"[µμ]g|mcg|micrograms?": "0.000001",
        r"mg|milligram(?:s|m)?|мг|毫克": "0.001",
        r"(?-i:g)|gram(?:s|m)?|克": "1",
        r"kg|kilo(?:gramm?)?s?|кг|公斤|千克": "1000",
        r"lbs?": "453.592",
        r"tonnes?|tonnen|тонн\p{L}*|吨": "1000000",
    },
    "volume": {r"ml|millilit(?:er|re)s?|мл|毫升": "0.001", r"lit(?:er|re)[sn]?|литр\p{L}*": "1"},
    "time": {
        r"ms|millise[ck][ou]nd(?:s|en)?|мс|毫秒": "0.001",
        r"secs?|seconds?|sekunden?|секунд\p{L}*|秒": "1",
        r"mins?|minute[sn]?|минут\p{L}*|分钟": "60",
        r"(?-i:h)|hrs?|hours?|stunden?|час(?:а|ов)?|小时": "3600",
        r"days?|tag(?:en?)?|день|дн(?:я|ей)|天": "86400",
        r"weeks?|wochen?|недел\p{L}*": "604800",
        r"months?|monat(?:en?)?|месяц\p{L}*|个月": "2629800",
        r"years?|jahr(?:en?)?|лет": "31557600",
        r"decades?": "315576000",
        r"centuries": "3155760000",
    },
    "data": {
        r"bytes?": "1",
        r"ki?b|kilobytes?|кб": "1e3",
        r"mi?b|megabytes?|мб": "1e6",
        r"gi?b|gigabytes?|гб": "1e9",
        r"ti?b|terabytes?|тб": "1e12",
    },
    "energy": {r"kWh|kilowatt[ -]hours?": "1e3", r"MWh|megawatt[ -]hours?": "1e6", r"GWh": "1e9"},
    "power": {r"kW|kilowatts?": "1e3", r"MW|megawatts?": "1e6", r"GW|gigawatts?": "1e9"},
    "frequency": {r"Hz": "1", r"kHz": "1e3", r"MHz": "1e6", r"GHz": "1e9"},
    "temperature": {r"° ?C|degrees? celsius": None, r"° ?F|degrees? fahrenheit": None},
}


def _read_units() -> list[Unit]:
    units = []
    for dimension, sizes in _TABLE.items():
        for spellings, size in sizes.items():
            units.append(Unit(dimension, Decimal(size) if size else None, spellings))
    return units


_UNITS = _read_units()
_AFTER = lazy_compile(
    "[ -]?(?:"
    + "|".join(f"(?P<u{index}>{unit.spellings})" for index, unit in enumerate(_UNITS))
    + r")(?![\p{Latin}\p{Cyrillic}\d])",
    regex.IGNORECASE,
)
_BEFORE = lazy_compile(r"(?r)(?:US ?)?([$€£]|USD|EUR|GBP|百分之) ?")


def unit_around(text: str, start: int, end: int) -> tuple[Unit | None, int, int]:
    """Return the unit of the number at text[start:end], and the span of both together."""
    if sign := _BEFORE.match(text, 0, start):
        unit, _, _ = unit_around(sign[1].replace("百分之", "%"), 0, 0)
        return unit, sign.start(), end
    if match := _AFTER.match(text, end):
        return _UNITS[int(str(match.lastgroup)[1:])], start, match.end()
    return None, start, end
