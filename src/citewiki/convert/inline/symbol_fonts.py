"""Reading text that is set in a symbol font, where the letter m shows as µ and þ as a ticked box."""

from citewiki.convert.inline.styled_text import gap_mark
from citewiki.text.patterns import lazy_compile

SYMBOL_GAP = gap_mark("symbol")
"""What stands for a glyph that has no known character. Count it in the decoded text to report it."""

_PRIVATE_OFFSET = 0xF000
"""Office also stores a symbol font's codes in the private use area, at this distance."""
_PRIVATE_USE = lazy_compile(r"\p{Co}")


def characters_by_code(rows: dict[int, str]) -> dict[int, str]:
    """Each row gives the glyphs of the codes that follow one another from its first code."""
    glyphs: dict[int, str] = {}
    for first_code, row in rows.items():
        glyphs.update(enumerate(row, first_code))
    return glyphs


def _unicode_range(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


# Where a font has several weights of one arrow, tick, cross, box or bullet, all of them are given as the
# common character, which a reader can search for and every font can show. Ornaments are not listed.
_SYMBOL = {
    0x21: "!∀#∃%&∋()*+,−./0123456789:;<=>?",
    0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    0x60: "‾αβχδεφγηιϕκλ\N{MICRO SIGN}νοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
    0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    0xE0: "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪",
    0xF1: "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
}
_WINGDINGS = {
    0x21: "✏✂✁👓🔔📖🕯☎✆✉✉📪📫📬📭📁📂📄📄🗐🗄⌛⌨🖱🖲💻🖴💾💾✇✍✍",
    0x41: "✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐⚐✈☼💧❄✝✞✝✠✡☪☯ॐ☸" + _unicode_range("♈", "♓"),
    0x6A: "&&●○■☐☐❑❒⧫⧫◆❖◆☒⌂⌘❀✿“”",
    0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
    0x9E: "·•▪○○○◉◎○▪☐▲✦★✶✴✹✵⌖⌖✧⌑⯑✪✰" + _unicode_range("🕐", "🕛") + "↲↳↰↱⬑⬏⬐⬎",
    0xD5: "⌫⌦⮘➢⮙⮛⮈➲⮉⮋←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂▭▫✗✓☒☑",
}
_WINGDINGS_2 = {
    0x21: "🖊🖋🖌🖍✄✂☎📞📄☐📄📄📄📄📄☐📄📋🗑🗔🖥🖨📠💿🖭🖱🖱👍👎☜☞☚☛☜☞☚☛☝☟☝☟☝☟☝☟✋",
    0x4F: "✗✓☒☑☒☒⊗⊗⊘⊘&&&&‽‽‽‽",
    0x69: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
    0x80: "☉○☽☾¶✝✝" + _unicode_range("🕜", "🕧"),
    0x95: "·••●○○○◉⊙⦿▪▪■■☐☐☐☐▣▣▣▣◆◆◆◆◇◈◈◈◈⧫⧫⧫⧫◊◊◖◗⯊⯋■◆⬟⯂⬣⬢⯃⯄",
    0xC6: "+" * 7 + "✗" * 7 + "✱" * 17 + "▲▲✦✦★★✶✶✴✴✹✹▲✦✯✶✹✦✧※⁂",
}
_WINGDINGS_3 = {
    0x21: "←→↑↓↖↗↙↘⇤⇥⤒⤓↖↘⇞⇟↔↕⇠⇢⇡⇣↯↲↳↰↱⬑⬏⬐⬎↵↳↵↳⇆⇅↹⇅⇇⇉⇈⇊↷↶↺↻↻↺⎋⌤⌃⌥␣⍽⇪⇪" + "⇦⇨" * 6,
    0x66: "←→↑↓↖↗↙↘↔↕▲▼△▽◀▶◁▷◣◢◤◥◀▶▲",
    0x80: "▼▲▼◀▶◀▶▲▼" + "←→↑↓" * 7 + "←→" * 9 + "↑↓" + "←→↑↓" * 4 + "↲↳↰↱⬑⬏⬐⬎",
    0xD1: "←→↑↓↖↗↙↘" * 3 + "◀▶▲▼" * 2,
}
_WEBDINGS = {
    0x21: "🕷🕸🕲🕶🏆🎖📎💬💬",
    0x33: "◀▶▲▼⏪⏩⏮⏭⏸■●",
    0x40: "🛠🏗🏘🏙🏚🏜🏭🏛🏠🏖🏝🛣🔍🏔👁👂🏞🏕🛤🏟🛳🔊📢🔊🔈♥💐",
    0x61: "✓🚲☐🛡📦🚒■🚑ℹ🛩🛰✦🕴●🛥🚔🔄✗❓🚆🚇🚍⛳⊘⛔🚭💬|🗯⚡",
    0x80: "🚹🚺👦👧🚼👽🏋⛷🏂🏌🏊🏄🏍🏎🚘📈🛢💰🏷💳👪🗡👄🗣★✉✉✉✉📄📄📄🕵🕰🖼🖼📋🗒🗓📖📚🗞📰🗃🗂🖼🎭🎵",
    0xB0: "🎹🎙🎧💿🎞📷🎟🎬📽📹📾📻🎚🎛📺💻🖥🖦🖧🕹🎮📞📞📟📱☎🖨🖩📁💾🗜🔒🔓🗝📥📤🕳☀🌤🌥🌦☁🌨🌧🌩🌪🌬🌫",
    0xE0: "🌜🌡🛋🛏🍽🍸🛎🛍Ⓟ♿△📌🎓",
    0xF1: "✈🐿🐦🐟🐕🐈🚀🚀🚀🚀🗺🌍🌏🌎🕊",
}
# Unicode's block of dingbats is this font in its own order, but for the glyphs that Unicode already had.
_ZAPF_DINGBATS = {
    0x21: _unicode_range("✁", "❞"),
    0x25: "☎",
    0x2A: "☛☞",
    0x48: "★",
    0x6C: "●❍■",
    0x73: "▲▼◆❖◗",
    0x80: _unicode_range("❨", "❵"),
    0xA1: _unicode_range("❡", "➾"),
    0xA8: "♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩",
    0xD5: "→↔↕",
}

_FONTS: dict[str, dict[int, str]] = {
    **dict.fromkeys(
        ("symbol", "symbol1", "symbolmt", "symbolps", "standardsymbolsl"), characters_by_code(_SYMBOL)
    ),
    **dict.fromkeys(("wingdings", "wingdings1"), characters_by_code(_WINGDINGS)),
    "wingdings2": characters_by_code(_WINGDINGS_2),
    "wingdings3": characters_by_code(_WINGDINGS_3),
    "webdings": characters_by_code(_WEBDINGS),
    **dict.fromkeys(
        ("zapfdingbats", "itczapfdingbats", "dingbats", "monotypesorts"), characters_by_code(_ZAPF_DINGBATS)
    ),
    # The glyphs of these fonts are not listed, but they are not the letters that stand for them either.
    **{name: {} for name in ("marlett", "mtextra", "msoutlook", "bookshelfsymbol7", "msreferencespecialty")},
}


def is_symbol_font(font_name: str) -> bool:
    return _font_key(font_name) in _FONTS


def decode_symbols(text: str, font_name: str) -> str:
    """Give the characters that the text shows in this font, and SYMBOL_GAP for each unknown glyph.

    Text in an ordinary font stays as it is, except for private-use characters, which only that font can show.
    """
    glyphs = _FONTS.get(_font_key(font_name))
    if glyphs is None:
        return text if text.isascii() else _PRIVATE_USE.sub(SYMBOL_GAP, text)
    return "".join(_decode_character(character, glyphs) for character in text)


def _decode_character(character: str, glyphs: dict[int, str]) -> str:
    code = ord(character)
    if _PRIVATE_OFFSET <= code <= _PRIVATE_OFFSET + 0xFF:
        code -= _PRIVATE_OFFSET
    if code > 0xFF:
        # The font has no such character, so the program shows it in another font.
        return _PRIVATE_USE.sub(SYMBOL_GAP, character)
    if code <= ord(" ") or character == "\N{NO-BREAK SPACE}":
        return chr(code)
    return glyphs.get(code, SYMBOL_GAP)


def _font_key(font_name: str) -> str:
    return font_name.strip("'\" ").lower().replace(" ", "").replace("-", "").removesuffix("regular")
