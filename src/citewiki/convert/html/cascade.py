"""Working out how each element of a page appears, from its tag, its attributes and the style sheets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml.html import HtmlElement

from citewiki.convert.html.appearance import Appearance, Inherited, derive_appearance
from citewiki.convert.html.counters import BULLETS, LIST_ITEM, Counters
from citewiki.convert.html.disclosures import Disclosures
from citewiki.convert.html.parsing import WITHOUT_TEXT, integer_attribute
from citewiki.convert.html.selectors import Declarations, Rule
from citewiki.convert.html.style_sheets import REVEALED, parse_inline_style
from citewiki.convert.inline.list_labels import format_number

_STRUCK = {"text-decoration": "line-through"}
_TAG_DEFAULTS = {
    "s": _STRUCK,
    "strike": _STRUCK,
    "small": {"font-size": "smaller"},
    "big": {"font-size": "larger"},
    "ol": {"list-style-type": "decimal"},
    "ul": {"list-style-type": "disc"},
    "menu": {"list-style-type": "disc"},
    "li": {"display": "list-item"},
    "a": {"color": "blue"},
    "button": {"display": "inline-block", "margin-left": "4px", "background-color": "buttonface"},
    "mark": {"background-color": "yellow", "color": "black"},
}
_PRESENTATION_ATTRIBUTES = {
    "face": "font-family",
    "color": "color",
    "text": "color",
    "bgcolor": "background-color",
    "background": "background-image",
}
_WHITE = (1, 1, 1, 1)


class ListLabel(NamedTuple):
    """An item has a plain number, or some other label as text, or a bullet if it has neither."""

    number: int = 0
    text: str = ""


class GeneratedText(NamedTuple):
    text: str
    appearance: Appearance
    is_number: bool


@dataclass
class PageStyles:
    appearances: dict[HtmlElement, Appearance] = field(default_factory=dict)
    """It has no entries for the descendants of an element that is removed."""
    labels: dict[HtmlElement, ListLabel] = field(default_factory=dict)
    generated: dict[tuple[HtmlElement, str], GeneratedText] = field(default_factory=dict)
    """The text of each `::before` and `::after`."""


def compute_styles(
    page: HtmlElement, matches: dict[HtmlElement, list[Rule]], disclosures: Disclosures, *, is_complete: bool
) -> PageStyles:
    """`is_complete` says that the rules are all that the page has."""
    trusts_backgrounds = is_complete and not page.xpath("//script[@src]")
    canvas = Inherited(
        background=_WHITE if trusts_backgrounds else None, trusts_backgrounds=trusts_backgrounds
    )
    cascade = _Cascade(matches, disclosures)
    cascade.visit(page, canvas, step=1)
    return cascade.styles


class _Cascade:
    def __init__(self, matches: dict[HtmlElement, list[Rule]], disclosures: Disclosures) -> None:
        self.styles = PageStyles()
        self._matches = matches
        self._disclosures = disclosures
        self._counters = Counters()

    def visit(self, element: HtmlElement, parent: Inherited, step: int) -> None:
        """`step` is what the next item adds to the number of the list that the element stands in."""
        if element.tag in WITHOUT_TEXT:
            self.styles.appearances[element] = Appearance(is_removed=True)
            return
        values = self._values(element)
        appearance = derive_appearance(element.tag, tuple(values.items()), parent)
        hides_itself = parent.is_visible and not appearance.inherited.is_visible
        is_hidden = appearance.is_removed or appearance.is_for_screen_readers or hides_itself
        if is_hidden and self._disclosures.is_content(element):
            appearance = derive_appearance(element.tag, (*values.items(), (REVEALED, "yes")), parent)
        self.styles.appearances[element] = appearance
        if appearance.is_removed:
            return
        if element.tag in ("ol", "ul", "menu"):
            step = self._start_list(element)
        elif element.tag == "li" or appearance.display == "list-item":
            self._count_item(element, values, step)
        self._counters.apply(values, element.getparent())
        if element.tag == "li" or appearance.display == "list-item":
            self.styles.labels[element] = self._label(element, appearance)
        self._generate(element, "before", appearance)
        for child in element:
            self.visit(child, appearance.inherited, step)
        self._generate(element, "after", appearance)
        self._counters.leave(element)

    def _values(self, element: HtmlElement) -> dict[str, str]:
        values = dict(_TAG_DEFAULTS.get(element.tag, ()))
        declarations = self._declarations(element, "")
        for attribute, value in element.items():
            if attribute in _PRESENTATION_ATTRIBUTES:
                values[_PRESENTATION_ATTRIBUTES[attribute]] = value.strip().lower()
            elif attribute == "type" and element.tag in ("ol", "ul", "li"):
                values["list-style-type"] = value if len(value) == 1 else value.lower()
            elif attribute == "style":
                declarations.append(parse_inline_style(value))
            elif attribute in ("data-w-id", "data-aos"):
                values["animation"] = "by-script"
        values.update(_winning_values(declarations))
        is_closed_dialog = element.tag == "dialog" and element.get("open") is None
        if element.get("hidden") is not None or is_closed_dialog:
            values["display"] = "none"
        return values

    def _declarations(self, element: HtmlElement, pseudo_element: str) -> list[Declarations]:
        rules = self._matches.get(element, ())
        return [rule.declarations for rule in rules if rule.pseudo_element == pseudo_element]

    def _start_list(self, listing: HtmlElement) -> int:
        is_reversed = listing.get("reversed") is not None
        start = integer_attribute(listing, "start", len(listing.findall("li")) if is_reversed else 1)
        step = -1 if is_reversed else 1
        self._counters.reset(LIST_ITEM, start - step, listing)
        return step

    def _count_item(self, item: HtmlElement, values: dict[str, str], step: int) -> None:
        if LIST_ITEM not in values.get("counter-increment", "").split():
            number = integer_attribute(item, "value", self._counters.value(LIST_ITEM) + step)
            self._counters.set(LIST_ITEM, number, item.getparent())

    def _label(self, item: HtmlElement, appearance: Appearance) -> ListLabel:
        style = appearance.inherited.list_style
        content = _winning_values(self._declarations(item, "marker")).get("content", "normal")
        if content == "normal" and style.startswith(("'", '"')):
            content = style
        if content != "normal":
            return ListLabel(text=self._counters.content_text(content, item).strip())
        if style in BULLETS or "(" in style or appearance.display != "list-item":
            return ListLabel()
        number = self._counters.value(LIST_ITEM)
        label = format_number(number, style)
        return ListLabel(number) if number > 0 and label == str(number) else ListLabel(text=f"{label}.")

    def _generate(self, element: HtmlElement, pseudo_element: str, owner: Appearance) -> None:
        if element not in self._matches:
            return
        values = _winning_values(self._declarations(element, pseudo_element))
        if values.get("content", "none") == "none":
            return
        appearance = derive_appearance("span", tuple(values.items()), owner.inherited)
        if appearance.is_removed:
            return
        self._counters.apply(values, element)
        text = self._counters.content_text(values["content"], element)
        # A tooltip waits for the pointer, and is transparent until then.
        is_shown = appearance.inherited.shows_text and values.get("opacity") != "0"
        if text and is_shown and not appearance.is_for_screen_readers:
            is_number = "counter" in values["content"]
            self.styles.generated[element, pseudo_element] = GeneratedText(text, appearance, is_number)


def _winning_values(blocks: Sequence[Declarations]) -> dict[str, str]:
    """Give the value of each property, from declarations in the order of their strength."""
    values = {}
    important_values = {}
    for declarations in blocks:
        for name, (value, is_important) in declarations.items():
            if is_important:
                important_values[name] = value
            else:
                values[name] = value
    return values | important_values
