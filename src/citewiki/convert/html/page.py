"""A parsed page with all that is worked out before its text is read."""

from collections.abc import Callable
from dataclasses import dataclass, field

from lxml.html import HtmlElement

from citewiki.convert.html.appearance import BLOCK_TAGS
from citewiki.convert.html.cascade import compute_styles
from citewiki.convert.html.controls import find_labelled_boxes, find_tick_rows, find_ticks
from citewiki.convert.html.disclosures import Disclosures, find_tab_labels
from citewiki.convert.html.formulas import Delimiters, extract_formulas, typeset_delimiters
from citewiki.convert.html.furniture import Zone, find_zones
from citewiki.convert.html.parsing import measure_text
from citewiki.convert.html.selectors import TooManyTestsError, match_rules
from citewiki.convert.html.style_sheets import collect_style_sheets
from citewiki.convert.omissions import Omissions

_LONGEST_ROW = 300
"""Characters. Longer texts that stand side by side are columns, and are read one after the other."""


@dataclass
class PageSource:
    """Where a page comes from. The pages of one book share all but their address."""

    omissions: Omissions
    address: str = ""
    load: Callable[[str], str | None] = lambda address: None
    """Gives the text of a style sheet or a frame that is packaged with the page."""
    has_furniture: bool = False
    """The page is from a site, and so has menus and banners around its content."""
    delimiters: Delimiters | None = None
    """Which LaTeX in the text is typeset, if the page's own scripts do not decide that."""
    has_own_background: bool = True
    """False for a piece of HTML that is shown within a note, on a background that it does not tell."""
    note_labels: dict[str, str] = field(default_factory=dict)
    """The mark of each note that the text has pointed to so far, by the note's address."""


class Page:
    def __init__(self, root: HtmlElement, source: PageSource) -> None:
        self.root = root
        self.source = source
        self.delimiters = source.delimiters or typeset_delimiters(root)
        sheets = collect_style_sheets(root, source.address, source.load)
        self.has_all_styles = sheets.is_complete
        self.formulas = extract_formulas(root)
        self.sizes = measure_text(root)
        try:
            matches = match_rules(root, sheets.rules)
        except TooManyTestsError:
            matches = {}
            source.omissions.add("style sheets with too many rules to apply, so hidden text may show")
        disclosures = Disclosures(root, self.sizes)
        is_complete = sheets.is_complete and source.has_own_background
        self.styles = compute_styles(root, matches, disclosures, is_complete=is_complete)
        self.zones = find_zones(root, self.sizes) if source.has_furniture else {}
        self.ticks = find_ticks(root)
        self.labelled_boxes = find_labelled_boxes(root, self.sizes)
        self.tabs_by_panel = {}
        for panel, tab in find_tab_labels(root).items():
            is_panel = self._is_shown(panel) and self.styles.appearances[panel].is_block
            if is_panel and self._is_shown(tab) and self.sizes[tab].length < self.sizes[panel].length + 100:
                self.tabs_by_panel[panel] = tab
        self._tick_rows = find_tick_rows(self.ticks, self.sizes)

    def _is_shown(self, element: HtmlElement) -> bool:
        appearance = self.styles.appearances.get(element)
        return appearance is not None and not appearance.is_removed

    def is_one_line(self, element: HtmlElement) -> bool:
        """Say whether the boxes within an element read as one line, such as a dish and its price."""
        is_row = element.tag == "tr" or self.styles.appearances[element].is_row
        if not (is_row or element in self._tick_rows) or self.sizes[element].length > _LONGEST_ROW:
            return False
        for inner in element.iterdescendants():
            is_box = inner.tag in ("div", "td", "th", "dt", "dd", "p")
            if (BLOCK_TAGS.fullmatch(inner.tag) and not is_box) or inner in self.tabs_by_panel:
                return False
            if self.zones.get(inner, Zone.CONTENT) != Zone.CONTENT or (inner.tag == "br" and is_row):
                return False
        return True
