"""What independent programs show of a document: LibreOffice, Chromium and poppler."""

import csv
import io
import json
import re
import shutil
import subprocess
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from playwright.sync_api import Page, Route, sync_playwright

PAGED = (".docx", ".doc", ".odt", ".rtf", ".pptx", ".ppt", ".odp")
SPREADSHEETS = (".xlsx", ".xls", ".xlsb", ".ods")
EXTENSIONS = (*PAGED, *SPREADSHEETS, ".pdf", ".html", ".epub")

MARGIN = 0.12
"""The share of a page's height, at its top and at its bottom, in which running heads stand."""

# Canadian English has a decimal point and ISO dates, which is how citewiki shows a locale's short date.
LIBREOFFICE_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>en-CA</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop></item>
</oor:items>"""

# innerText would fuse raised digits with their neighbours, and it leaves out the numbers of lists.
VISIBLE_TEXT = """(selector) => {
  for (const details of document.querySelectorAll('details')) details.open = true;
  for (const element of document.querySelectorAll('sup, sub')) {
    element.before(' ');
    element.after(' ');
  }
  for (const list of document.querySelectorAll('ol')) {
    if (getComputedStyle(list).listStyleType !== 'decimal') continue;
    [...list.children].forEach((item, index) => item.prepend(`${item.value || list.start + index} `));
  }
  const everything = document.body?.innerText ?? '';
  for (const element of document.querySelectorAll(selector)) element.remove();
  return [document.body?.innerText ?? '', everything];
}"""
SITE_NAVIGATION = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=search],"
    " footer:not(article *, section *, main *, blockquote *)"
)
SHEET_NAMES = "h1, center"
"""LibreOffice's export adds a heading for each sheet, and a list of them."""


class Rendering(NamedTuple):
    content: str
    """The text without page numbers, running heads, and what a site marks as its navigation."""
    everything: str


@dataclass
class Line:
    text: str
    right: float
    is_in_margin: bool


def render_all(files: list[Path], cache: Path) -> dict[Path, Rendering]:
    """Give the text that is seen in each file. A file that its renderer cannot open is missing."""
    _run_libreoffice([file for file in files if file.suffix in PAGED], "pdf", cache)
    _run_libreoffice([file for file in files if file.suffix in SPREADSHEETS], "html", cache)
    renderings = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(java_script_enabled=False)
        page.route("**/*", _allow_only_files)
        for file in files:
            saved = cache / f"{file.name}.json"
            if not saved.exists():
                saved.write_text(json.dumps(_render(file, cache, page)))
            rendering = Rendering(*json.loads(saved.read_text()))
            if rendering.everything.strip():
                renderings[file] = rendering
    return renderings


def _render(file: Path, cache: Path, page: Page) -> Rendering:
    if file.suffix in PAGED:
        return _render_pdf(_exported(file, "pdf", cache))
    if file.suffix in SPREADSHEETS:
        return _render_page(page, _exported(file, "html", cache), SHEET_NAMES)
    if file.suffix == ".epub":
        chapters = [_render_page(page, chapter, SITE_NAVIGATION) for chapter in _chapters(file, cache)]
        return Rendering(*("\n".join(texts) for texts in zip(*chapters, strict=True)))
    if file.suffix == ".pdf":
        return _render_pdf(file)
    return _render_page(page, file, SITE_NAVIGATION)


def _exported(file: Path, extension: str, cache: Path) -> Path:
    return cache / file.suffix[1:] / f"{file.stem}.{extension}"


def _run_libreoffice(files: list[Path], extension: str, cache: Path) -> None:
    profile = cache / "profile"
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user/registrymodifications.xcu").write_text(LIBREOFFICE_SETTINGS)
    for suffix in sorted({file.suffix for file in files}):
        waiting = [file for file in files if file.suffix == suffix]
        waiting = [file for file in waiting if not _exported(file, extension, cache).exists()]
        if waiting:
            command = ["soffice", "--headless", f"-env:UserInstallation={profile.resolve().as_uri()}"]
            command += ["--convert-to", extension, "--outdir", str(cache / suffix[1:]), *map(str, waiting)]
            subprocess.run(command, capture_output=True, check=True, timeout=30 * len(waiting))


def _allow_only_files(route: Route) -> None:
    if route.request.url.startswith("file:"):
        route.continue_()
    else:
        route.abort()


def _render_page(page: Page, file: Path, not_content: str) -> Rendering:
    if not file.exists():
        return Rendering("", "")
    page.goto(file.resolve().as_uri(), wait_until="domcontentloaded", timeout=120_000)
    return Rendering(*page.evaluate(VISIBLE_TEXT, not_content))


def _chapters(book: Path, cache: Path) -> list[Path]:
    folder = cache / "epub" / book.stem
    zipfile.ZipFile(book).extractall(folder)
    package_file = next(folder.rglob("*.opf"))
    package = ElementTree.parse(package_file)
    paths = {item.get("id"): item.get("href", "") for item in package.iterfind(".//{*}item")}
    references = package.iterfind(".//{*}itemref")
    return [package_file.parent / unquote(paths[reference.get("idref")]) for reference in references]


def _render_pdf(file: Path) -> Rendering:
    pages = _pdf_lines(file)
    margin_shapes: Counter[str] = Counter()
    for lines in pages:
        margin_shapes.update({_shape(line) for line in lines if line.is_in_margin})
    content = []
    everything = []
    for lines in pages:
        for line in lines:
            everything.append(line.text)
            repeats = margin_shapes[_shape(line)] >= min(3, max(len(pages), 2))
            if not (line.is_in_margin and (repeats or line.text.isdecimal())):
                content.append(line.text)
    return Rendering(_join_lines(content), _join_lines(everything))


def _join_lines(lines: list[str]) -> str:
    """Join the words that were hyphenated at the end of a line."""
    return re.sub(r"(?<=[^\W\d])-\n(?=[^\W\d])", "", "\n".join(lines))


def _shape(line: Line) -> str:
    return re.sub(r"\d+", "0", line.text)


def _pdf_lines(file: Path) -> list[list[Line]]:
    """poppler starts a new word where the size or the baseline changes, so raised digits stay apart."""
    listing = subprocess.run(["pdftotext", "-tsv", str(file), "-"], capture_output=True).stdout
    rows = csv.DictReader(
        io.StringIO(listing.decode(errors="replace")), delimiter="\t", quoting=csv.QUOTE_NONE
    )
    pages: list[list[Line]] = []
    page_height = 1.0
    for row in rows:
        word = row["text"] or ""
        if word == "###PAGE###":
            pages.append([])
            page_height = float(row["height"])
        elif word == "###LINE###":
            position = float(row["top"]) / page_height
            pages[-1].append(Line("", 0, is_in_margin=not MARGIN < position < 1 - MARGIN))
        elif row["level"] == "5" and word:
            line = pages[-1][-1]
            touches = abs(float(row["left"]) - line.right) < float(row["height"]) / 10
            joins = (touches and not word[0].isdigit()) or (touches and line.text[-1:] in "-−")
            line.text += word if joins or not line.text else f" {word}"
            line.right = float(row["left"]) + float(row["width"])
    return pages
