"""Telling a site's navigation and banners from a page's content. What is in doubt is kept.

An element's tag, role or name only puts it under suspicion. Within it, each block is judged by its text.
"""

import re
from enum import IntEnum

import regex
from lxml.html import HtmlElement

from citewiki.convert.html.parsing import TextSize, names_of, roles_of

FURNITURE = "passages in menus, banners and footers"


class Zone(IntEnum):
    """The parts of a page, from the one that loses nothing to the one that loses all."""

    CONTENT = 0
    MARGIN = 1
    """It loses bare links and legal notices."""
    FOOTER = 2
    """It keeps only prose, and lines with figures, such as opening hours."""
    NAVIGATION = 3
    """It keeps only prose and prices."""
    BANNER = 4


_NAVIGATION_NAME = re.compile(
    r"\b((top|bottom|main|sub|site)?nav(bar|igation|box|i)?|ads?|widget|(sub|main|top)?menu|sidebar|sphinxsidebar|breadcrumbs?|toc|catlinks|pagination"
    r"|pager|share|sharing|social|related|recommended|toolbar|masthead)\b|contents topic|topic contents"
    r"|contents local"
)
_FOOTER_NAME = re.compile(
    r"(^|\s)((site|page|main|global)-)?(footer|colophon|copyright)(-(wrap\w*|container))?(\s|$)"
)
_BANNER_NAME = re.compile(
    r"\b(cookies?|consent|gdpr)-?(banner|bar|notice|consent|popup|dialog|modal|law)\b"
    r"|(^|\s)((mw-)?editsection|(skip|(mw-)?jump)-(link|to-nav)|printfooter|advert(isement)?|adsbygoogle|ad-(slot|banner|unit|container))(\s|$)"
)
_PROMPT_NAME = re.compile(r"\b(cookies?|consent-manager|newsletter|subscribe)\b")
_NOTES_NAME = re.compile(r"\b(foot|end)-?notes?\b|\b(disclaimer|references|bibliography)\b")
_COMMENTS_NAME = re.compile(
    r"(^|\s)(comments|comment-?list|comments-(area|section|list)|disqus-thread)(\s|$)"
)
_NAVIGATION_ROLES = {"navigation", "menu", "menubar", "toolbar", "doc-toc"}
_BANNER_ROLES = {"search", "dialog", "alertdialog"}
_SECTIONS = ("article", "main", "section", "blockquote", "figure", "aside")
_PRICE = regex.compile(r"\p{Sc} ?[1-9]|[1-9]\d? ?\p{Sc}|(?<![\d.])[1-9]\d?[.,]\d[05]\b(?!\.\d)")
_LEGAL_NOTICE = regex.compile(
    r"(?i)©|\(c\) \d{4}|\bcopyright\W{1,3}\d{4}|all rights reserved|creative commons"
    r"|\btrademarks? of\b|^powered by\b|\buses? cookies\b"
)
_SENTENCE = regex.compile(r"(?<!\S)(?:\S++\s++){2}\S*[.!?][\"”’)]?(?:\s|$)|\p{L}[。！？]")
_SOME_LINKS = 0.3
_MOSTLY_LINKS = 0.7
_LONGEST_PROMPT = 500
_LONGEST_NOTICE = 200
_SHORTEST_PARAGRAPH = 80
_SHORTEST_ARTICLE = 1200
"""These four count characters."""
_PROSE_WORDS = 12
_UNLINKED_PROSE_WORDS = 6
_FOOTER_WORDS = 3
_REPORTED_WORDS = 2


def find_zones(page: HtmlElement, sizes: dict[HtmlElement, TextSize]) -> dict[HtmlElement, Zone]:
    """Give the zone that starts at each element. An element without one lies in its parent's."""
    return _ZoneFinder(page, sizes).zones


def holds_readers_comments(element: HtmlElement) -> bool:
    return element.tag in ("div", "section", "ol", "ul") and bool(_COMMENTS_NAME.search(names_of(element)))


def is_furniture(text: str, zone: Zone, link_share: float) -> bool:
    """Judge one block by its text, its zone, and how much of the text stands in links."""
    if zone == Zone.CONTENT:
        return False
    is_notice = (zone != Zone.MARGIN or len(text) < _LONGEST_NOTICE) and _LEGAL_NOTICE.search(text)
    if link_share >= _MOSTLY_LINKS or is_notice:
        return True
    if zone == Zone.MARGIN:
        return False
    word_count = len(text.split())
    if _SENTENCE.search(text) or (word_count >= _PROSE_WORDS and link_share < _SOME_LINKS):
        return False
    if not link_share and word_count >= (_FOOTER_WORDS if zone == Zone.FOOTER else _UNLINKED_PROSE_WORDS):
        return False
    has_figures = link_share < _SOME_LINKS and any(character.isdigit() for character in text)
    return not (has_figures and (zone == Zone.FOOTER or _PRICE.search(text)))


def is_worth_reporting(text: str, link_share: float) -> bool:
    """The labels of a menu go without a word. Anything that could state a fact is counted."""
    word_count = len(text.split())
    if link_share >= _MOSTLY_LINKS:
        return word_count >= _PROSE_WORDS or bool(_SENTENCE.search(text) or _PRICE.search(text))
    return word_count >= _REPORTED_WORDS or bool(regex.search(r"\d|[。！？]", text))


class _ZoneFinder:
    def __init__(self, page: HtmlElement, sizes: dict[HtmlElement, TextSize]) -> None:
        self.zones: dict[HtmlElement, Zone] = {}
        self._sizes = sizes
        self._page_size = sizes[page]
        self._mains = set(page.xpath("//main | //*[@role='main']") or page.xpath("//article"))
        if not self._mains:
            self._mains = _prose_core(page, sizes)
        self._holders = _with_ancestors(
            page.xpath("//main | //*[@role='main']") or self._longest(self._mains)
        )
        self._main_holders = _with_ancestors(list(self._mains))
        self._holders |= {page, *page.findall("body")}
        self._title = next(iter(page.xpath("//h1[not(a)]")), None)
        self._is_before_title = self._title is not None
        self._title_holders = _with_ancestors([] if self._title is None else [self._title])
        self._prompts = _with_ancestors(page.xpath("//button | //input"))
        self._visit(page, Zone.CONTENT, is_in_main=False, is_in_section=False)

    def _longest(self, elements: set[HtmlElement]) -> list[HtmlElement]:
        return sorted(elements, key=lambda element: (self._sizes[element], element.sourceline or 0))[-1:]

    def _visit(self, element: HtmlElement, zone: Zone, *, is_in_main: bool, is_in_section: bool) -> None:
        if element is self._title:
            self._is_before_title = False
        names = names_of(element)
        if _NOTES_NAME.search(names) and zone != Zone.BANNER:
            self.zones[element] = Zone.CONTENT
            return
        if element not in self._holders:
            suspected = self._suspected_zone(
                element, names, is_in_main=is_in_main, is_in_section=is_in_section
            )
            if suspected > zone:
                zone = self.zones[element] = suspected
        if element.tag in ("pre", "code", "p"):
            return
        is_in_main = is_in_main or element in self._mains
        is_in_section = is_in_section or is_in_main or element.tag in _SECTIONS
        for child in element:
            self._visit(child, zone, is_in_main=is_in_main, is_in_section=is_in_section)

    def _suspected_zone(
        self, element: HtmlElement, names: str, *, is_in_main: bool, is_in_section: bool
    ) -> Zone:
        size = self._sizes[element]
        roles = set(roles_of(element))
        is_small = size.length < self._page_size.length / 2 and element not in self._title_holders
        if self._is_banner(element, names, roles) and (is_small or size.length < _LONGEST_PROMPT):
            return Zone.BANNER
        is_footer = element.tag == "footer" or (is_small and _FOOTER_NAME.search(names))
        if "contentinfo" in roles or (is_footer and not is_in_section):
            return Zone.FOOTER
        if element.tag == "nav" or roles & _NAVIGATION_ROLES:
            return Zone.CONTENT if self._lists_prices(element) else Zone.NAVIGATION
        is_header = "banner" in roles or (element.tag == "header" and not is_in_section)
        is_named = element.tag not in ("section", "table", "tr") and _NAVIGATION_NAME.search(names)
        if (is_header or is_named) and size.link_share >= _SOME_LINKS and not self._lists_prices(element):
            return Zone.NAVIGATION if size.link_share >= _MOSTLY_LINKS else Zone.MARGIN
        # A page that is itself a list of links keeps them.
        if is_in_main or self._page_size.link_share >= 0.9:
            return Zone.CONTENT
        is_outside = bool(self._mains) or self._is_before_title or element.tag == "aside"
        if not is_outside or element in self._title_holders or element.tag in ("a", "tr", "td"):
            return Zone.CONTENT
        if size.link_share >= _MOSTLY_LINKS and element.tag in ("div", "aside", "ul", "header"):
            return Zone.NAVIGATION
        is_marginal = size.link_share >= _SOME_LINKS or (self._mains and element not in self._main_holders)
        return Zone.MARGIN if is_marginal else Zone.CONTENT

    def _is_banner(self, element: HtmlElement, names: str, roles: set[str]) -> bool:
        length = self._sizes[element].length
        if element in self._title_holders or length == self._page_size.length:
            return False
        if _BANNER_NAME.search(names):
            return True
        if roles & _BANNER_ROLES:
            # Some sites open an article in a dialog above their front page.
            is_article = next(element.iter("article", "h1"), None) is not None
            is_most_of_page = length > self._page_size.length / 2
            return not (is_article or is_most_of_page) or "cookies" in element.text_content().lower()
        return length < _LONGEST_PROMPT and element in self._prompts and bool(_PROMPT_NAME.search(names))

    def _lists_prices(self, element: HtmlElement) -> bool:
        """A restaurant's menu has the same name as a site's."""
        texts = element.itertext()
        opening = " ".join(text for text, _ in zip(texts, range(200), strict=False))
        is_menu = "menu" in names_of(element) or element.get("role") == "menu"
        may_be_dishes = is_menu or self._sizes[element].link_share < _SOME_LINKS
        has_bare_prices = is_menu and not self._sizes[element].link_length and re.search(r"\d", opening)
        return bool(has_bare_prices or (may_be_dishes and _PRICE.search(opening)))


def _prose_core(page: HtmlElement, sizes: dict[HtmlElement, TextSize]) -> set[HtmlElement]:
    """Give the smallest box with nearly all the prose of a long page. It serves as the page's `main`."""
    prose_lengths: dict[HtmlElement, int] = {}
    for element in reversed(list(page.iter())):
        direct_length = sizes[element].length - sum(sizes[child].length for child in element)
        is_prose = direct_length >= _SHORTEST_PARAGRAPH and element.tag != "a"
        inner_length = sum(prose_lengths[child] for child in element) if sizes[element].length else 0
        prose_lengths[element] = inner_length + (direct_length if is_prose else 0)
    if prose_lengths[page] < _SHORTEST_ARTICLE:
        return set()
    # The innermost elements come first.
    for element, length in prose_lengths.items():
        if length >= prose_lengths[page] * 0.85 and element.tag in ("div", "td"):
            return {element}
    return set()


def _with_ancestors(elements: list[HtmlElement]) -> set[HtmlElement]:
    holders = set()
    for element in elements:
        while element is not None and element not in holders:
            holders.add(element)
            element = element.getparent()
    return holders
