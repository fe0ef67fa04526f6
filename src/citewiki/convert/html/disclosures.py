"""Telling hidden text from text that is one click away, in a tab, an accordion or a note."""

import re
from urllib.parse import unquote

from lxml.html import HtmlElement

from citewiki.convert.html.parsing import TextSize, names_of, roles_of

_PANEL_NAME = re.compile(
    r"(?:^|[\s-])(tab(-?pane|-?panel|-?content|-body|-item)?-?\d*|(foot|end|side)notes?(-content|-text)?|slide|carousel-item)(\s|$)"
    r"|\b(accordion|collapse|collapsible|spoiler|faq|expand(able)?-content|read-?more|toggle-content)\b"
)
_GROUP_NAME = re.compile(
    r"(^|\s)(tabs|tab-(content|container|group)|tabbed-content|(accordion|faq)(-item)?)(\s|$)"
)
_TOGGLE_NAME = re.compile(r"\b(accordion|collapsible|toggle|question)\b")
_PANEL_ROLES = {"tabpanel", "doc-footnote", "doc-endnote", "doc-endnotes", "footnote", "footnotes", "endnote"}
_STREAMED_PART = re.compile(r"S:[0-9a-f]+")
"""React sends the later parts of a page hidden under such ids, and a script moves them into place."""
_TABS = """//*[@role = 'tab' or @data-toggle = 'tab' or @data-bs-toggle = 'tab'
    or (self::button and contains(@class, 'tab'))
    or (self::a and parent::li and contains(concat(../../@class, ../../../@class, ../../../@id), 'tabs'))]"""
_BOXES = ("div", "section", "dd")


class Disclosures:
    def __init__(self, page: HtmlElement, sizes: dict[HtmlElement, TextSize]) -> None:
        self._page_holders = _page_holders(page, sizes)
        self._opened_ids = _opened_ids(page)

    def is_content(self, element: HtmlElement) -> bool:
        """Say whether a reader gets to see this element, although it is hidden at first."""
        identifier = element.get("id", "")
        if element in self._page_holders or identifier in self._opened_ids:
            return True
        if element.get("hidden") == "until-found" or _PANEL_ROLES.intersection(roles_of(element)):
            return True
        if _STREAMED_PART.fullmatch(identifier):
            return True
        if element.tag in ("input", "button", "i", "svg"):
            return False
        return bool(_PANEL_NAME.search(names_of(element))) or _is_panel_by_place(element)


def _is_panel_by_place(element: HtmlElement) -> bool:
    if element.tag in _BOXES and _GROUP_NAME.search(names_of(element.getparent())):
        return True
    previous = element.getprevious()
    if previous is None or element.tag == "span":
        return False
    if previous.tag == "summary" and element.get("hidden") is None and element.get("style") is None:
        return True
    toggles = [previous, *previous[:1]]
    if any(toggle.get("aria-expanded") and not toggle.get("aria-controls") for toggle in toggles):
        return True
    is_control = previous.tag in ("button", "dt", "label", "a", "h2", "h3", "h4")
    return is_control and bool(_TOGGLE_NAME.search(names_of(previous)))


def controlled_ids(control: HtmlElement) -> list[str]:
    """Give the ids of the elements that a click on this one opens or leads to."""
    identifiers: list[str] = control.get("aria-controls", "").split()
    for attribute in ("href", "data-target", "data-bs-target"):
        target = control.get(attribute, "")
        if target.startswith("#") and len(target) > 1:
            identifiers.append(unquote(target[1:]))
    identifiers += re.findall(r"""['"]#?([\w-]+)['"]""", control.get("onclick", ""))
    return identifiers


def _opened_ids(page: HtmlElement) -> set[str]:
    identifiers = set()
    for control in page.xpath("//*[@aria-controls or @href or @data-target or @data-bs-target or @onclick]"):
        identifiers.update(controlled_ids(control))
    return identifiers


def _page_holders(page: HtmlElement, sizes: dict[HtmlElement, TextSize]) -> set[HtmlElement]:
    """Some pages hide all of themselves until their scripts have run."""
    holders = {page, *page.findall("body")}
    for path in ("//main", "//h1"):
        landmarks = page.xpath(path)
        if len(landmarks) == 1:
            for holder in (*landmarks, *landmarks[0].iterancestors()):
                if holder.tag != "h1" and sizes[holder].length > sizes[page].length / 2:
                    holders.add(holder)
    return holders


def find_tab_labels(page: HtmlElement) -> dict[HtmlElement, HtmlElement]:
    """Give the tab of each panel. A panel's text often makes sense only under its label."""
    tabs = page.xpath(_TABS)
    if not tabs:
        return {}
    elements_by_id = {element.get("id"): element for element in page.xpath("//*[@id]")}
    tabs_by_panel = {}
    unpaired_tabs = set(tabs)
    for tab in tabs:
        panels = [elements_by_id[name] for name in controlled_ids(tab) if name in elements_by_id]
        if panels and panels[0] not in tabs_by_panel:
            tabs_by_panel[panels[0]] = tab
            unpaired_tabs.remove(tab)
    for panel in page.xpath("//*[@role='tabpanel'][@aria-labelledby]"):
        tab = elements_by_id.get(panel.get("aria-labelledby"))
        if tab in unpaired_tabs and panel not in tabs_by_panel:
            tabs_by_panel[panel] = tab
            unpaired_tabs.remove(tab)
    return tabs_by_panel
