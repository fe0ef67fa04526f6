"""What an element's CSS properties mean for its text: whether it shows, where it stands, and in what font."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from tinycss2.color3 import parse_color

from citewiki.convert.html.style_sheets import REVEALED

Position = Literal["baseline", "raised", "lowered"]
Gap = Literal["", "digits", "words"]
"""What must not run together across an element's edge: nothing, two numbers, or any two words."""
Colour = tuple[float, ...] | None
"""Red, green, blue and opacity, or None if the colour is not known."""

BLOCK_TAGS = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|dialog|dir|div|fieldset|figcaption"
    "|figure|footer|form|h[1-6r]|header|hgroup|html|legend|li|main|menu|nav|[ou]l|p|pre|search|section"
    "|summary|table|tbody|tfoot|thead|t[dhr]|xmp"
)
_DEFAULT_FONT_SIZE = 16.0
_LENGTH = re.compile(r"(-?(?:\d{1,9}(?:\.\d*)?|\.\d+))([a-z]*|%)")
_PIXELS_PER_UNIT = {"": 1, "px": 1, "pt": 4 / 3, "rem": 16, "in": 96, "cm": 38, "mm": 3.8, "vw": 13, "vh": 8}
_FONT_SIZES_PER_UNIT = {"em": 1, "ex": 0.5, "ch": 0.5, "%": 0.01}
_NAMED_SIZES = {"xx-small": "9px", "x-small": "10px", "small": "13px", "smaller": "83%", "larger": "120%"}
_CLIPPED_AWAY = re.compile(r"rect\(([01](px)?[\s,]*){4}\)|inset\((50|100)%\)")
_ANIMATING_PROPERTIES = ("transition", "transition-property", "animation", "animation-name", "transform")
_OFF_SCREEN = -900
_SMALLEST_READABLE = 2
"""Pixels."""


class Inherited(NamedTuple):
    """What an element hands on to its children."""

    is_visible: bool = True
    font_size: float = _DEFAULT_FONT_SIZE
    font: str = ""
    colour: Colour = (0, 0, 0, 1)
    background: Colour = None
    list_style: str = "disc"
    lays_out_items: bool = False
    """The element is a flex or grid container."""
    trusts_backgrounds: bool = False
    """All of the page's styles are known, so that nothing else can lie behind the text."""

    @property
    def shows_text(self) -> bool:
        if not self.is_visible or self.font_size < _SMALLEST_READABLE:
            return False
        if self.colour is None or self.background is None:
            return True
        return self.colour != self.background and self.colour[3] > 0


class Appearance(NamedTuple):
    inherited: Inherited = Inherited()
    display: str = "inline"
    is_removed: bool = False
    """Neither the element nor anything within it shows."""
    is_for_screen_readers: bool = False
    is_block: bool = False
    is_row: bool = False
    """Its children stand side by side."""
    is_floating: bool = False
    has_picture: bool = False
    is_selectable: bool = True
    position: Position = "baseline"
    is_struck: bool = False
    gap: Gap = ""
    word_list: str = ""
    """Word and Outlook write a list as paragraphs, and describe it in the property `mso-list`."""


@lru_cache(maxsize=4096)
def derive_appearance(tag: str, declared: tuple[tuple[str, str], ...], parent: Inherited) -> Appearance:
    values = dict(declared)
    is_revealed = REVEALED in values
    if is_revealed:
        values = _without_hiding(values)
    is_block_tag = bool(BLOCK_TAGS.fullmatch(tag))
    display = values.get("display", "block" if is_block_tag else "inline")
    inherited = _inherit(values, parent)
    is_inline = display.startswith(("inline", "ruby")) or display in ("contents", "initial", "unset", "none")
    is_block = not is_inline or (is_block_tag and (display != "inline" or parent.lays_out_items))
    is_column = values.get("flex-direction", "").startswith("column")
    return Appearance(
        inherited=inherited,
        display=display,
        is_removed=not is_revealed and _is_removed(values),
        is_for_screen_readers=not is_revealed and _is_off_screen(values),
        is_block=is_block,
        is_row=(display.endswith("flex") and not is_column) or display == "table-row",
        is_floating=values.get("float", "none") != "none",
        has_picture="url(" in values.get("background-image", ""),
        is_selectable=values.get("user-select") != "none",
        position="baseline" if is_block_tag else _position(tag, values, inherited, parent),
        is_struck="line-through" in values.get("text-decoration", ""),
        gap="words" if is_block_tag else _gap(values, inherited, parent),
        word_list=values.get("mso-list", ""),
    )


def _without_hiding(values: dict[str, str]) -> dict[str, str]:
    shown = {**values, "visibility": "visible"}
    if shown.get("display") == "none":
        del shown["display"]
    return shown


def _pixels(value: str | None, font_size: float = _DEFAULT_FONT_SIZE) -> float | None:
    length = _LENGTH.fullmatch(value or "")
    if not length:
        return None
    if length[2] in _FONT_SIZES_PER_UNIT:
        return float(length[1]) * _FONT_SIZES_PER_UNIT[length[2]] * font_size
    return float(length[1]) * _PIXELS_PER_UNIT.get(length[2], _DEFAULT_FONT_SIZE)


def _colour(value: str) -> Colour:
    colour = parse_color(value)
    return tuple(colour) if isinstance(colour, tuple) else None


def _inherit(values: dict[str, str], parent: Inherited) -> Inherited:
    visibility = values.get("visibility", "inherit")
    font = values.get("font-family", "inherit").partition(",")[0]
    list_style = values.get("list-style-type", "inherit")
    colour = values.get("color", "inherit")
    return parent._replace(
        is_visible=parent.is_visible if visibility == "inherit" else visibility not in ("hidden", "collapse"),
        font_size=_font_size(values.get("font-size", "inherit"), parent.font_size),
        font=parent.font if font == "inherit" else font,
        colour=parent.colour if colour == "inherit" else _colour(colour),
        background=_background(values, parent),
        list_style=parent.list_style if list_style == "inherit" else list_style,
        lays_out_items=values.get("display", "").endswith(("flex", "grid")),
    )


def _font_size(value: str, parent_size: float) -> float:
    if value == "inherit":
        return parent_size
    size = _pixels(_NAMED_SIZES.get(value, value), parent_size)
    if size is None:
        return _DEFAULT_FONT_SIZE
    # The root's size is not followed, and small relative sizes pile up in tags that were never closed.
    is_relative = not value.endswith(("px", "pt"))
    return max(size, _SMALLEST_READABLE) if size > 0 and is_relative else size


def _background(values: dict[str, str], parent: Inherited) -> Colour:
    if values.get("background-image", "none") != "none":
        return None
    value = values.get("background-color", "none")
    if value not in ("none", "transparent", "inherit"):
        colour = _colour(value)
        is_certain = parent.trusts_backgrounds or "color" in values
        return colour if colour and colour[3] == 1 and is_certain else None
    may_overlap = values.get("position", "static") != "static"
    return parent.background if parent.trusts_backgrounds and not may_overlap else None


def _is_removed(values: dict[str, str]) -> bool:
    if values.get("display") == "none" or values.get("mso-element") == "comment-list":
        return True
    # Text that fades in as the page is scrolled starts out transparent.
    is_animated = any(name in values for name in _ANIMATING_PROPERTIES)
    if _pixels(values.get("opacity")) == 0 and not is_animated:
        return True
    # A box of no height keeps a picture's proportions by its padding.
    has_padding = bool(_pixels(values.get("padding-bottom")))
    return _is_cut_to(values, 0) and not has_padding


def _is_cut_to(values: dict[str, str], largest_size: float) -> bool:
    if values.get("overflow") not in ("hidden", "clip"):
        return False
    names = ["height", "max-height"]
    # A flex item or a table cell of no width still gets its share of the row.
    if values.get("position") == "absolute" or values.get("display") == "inline-block":
        names += ["width", "max-width"]
    sizes = [_pixels(values.get(name)) for name in names]
    return any(size is not None and size <= largest_size for size in sizes)


def _is_off_screen(values: dict[str, str]) -> bool:
    offsets = ["text-indent", "margin-left"]
    if values.get("position", "static") != "static":
        offsets += ["left", "top"]
        if _CLIPPED_AWAY.fullmatch(values.get("clip", "")) or _is_cut_to(values, 1):
            return True
    if _CLIPPED_AWAY.fullmatch(values.get("clip-path", "")):
        return True
    return any((_pixels(values.get(name)) or 0) < _OFF_SCREEN for name in offsets)


def _position(tag: str, values: dict[str, str], inherited: Inherited, parent: Inherited) -> Position:
    """Resets put `sup` on the baseline and raise it again by other means, so the tag always counts."""
    alignment = values.get("vertical-align", "")
    if tag == "sup" or alignment == "super":
        return "raised"
    if tag == "sub" or alignment == "sub":
        return "lowered"
    is_smaller = inherited.font_size < parent.font_size * 0.9
    if is_smaller and alignment in ("top", "text-top"):
        return "raised"
    rise = _pixels(alignment, inherited.font_size) or 0
    if values.get("position") == "relative":
        rise += _pixels(values.get("bottom"), inherited.font_size) or 0
        rise -= _pixels(values.get("top"), inherited.font_size) or 0
    # Labels and badges are often nudged by a pixel or two.
    least_shift = inherited.font_size * (0.19 if is_smaller else 0.3)
    if abs(rise) <= least_shift:
        return "baseline"
    return "raised" if rise > 0 else "lowered"


def _gap(values: dict[str, str], inherited: Inherited, parent: Inherited) -> Gap:
    is_floating = values.get("float", "none") != "none"
    # A floating initial belongs to the word after it.
    if is_floating and inherited.font_size > parent.font_size:
        return "digits"
    margins = [_pixels(values.get(name)) or 0 for name in ("margin-left", "margin-right")]
    paddings = [_pixels(values.get(name)) or 0 for name in ("padding-left", "padding-right")]
    is_box = values.get("display", "inline") != "inline"
    is_placed = parent.lays_out_items or values.get("position") in ("absolute", "fixed")
    if is_placed or max(margins) > 2 or max(paddings) > 6 or (is_box and "width" in values):
        return "words"
    if values.get("float") == "right":
        return "words"
    is_resized = abs(inherited.font_size - parent.font_size) > parent.font_size * 0.15
    return "digits" if is_box or is_floating or is_resized or max(paddings) > 0 else ""
