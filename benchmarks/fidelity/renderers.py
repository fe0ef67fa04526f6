"""What independent programs show of a document: LibreOffice, Chromium and poppler."""

import csv
import io
import re
import shutil
import subprocess
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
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
VISIBLE_TEXT = """() => {
  const siteFurniture = 'nav, [role=navigation], [role=banner], [role=contentinfo], [role=search]';
  for (const element of document.querySelectorAll(siteFurniture)) element.remove();
  for (const footer of document.querySelectorAll('footer')) {
    if (!footer.closest('article, section, main, blockquote')) footer.remove();
  }
  for (const details of document.querySelectorAll('details')) details.open = true;
  for (const element of document.querySelectorAll('sup, sub')) {
    element.before(' ');
    element.after(' ');
  }
  for (const list of document.querySelectorAll('ol')) {
    if (getComputedStyle(list).listStyleType !== 'decimal') continue;
    [...list.children].forEach((item, index) => item.prepend(`${item.value || list.start + index} `));
  }
  return document.body ? document.body.innerText : '';
}"""


@dataclass
class Line:
    text: str
    right: float
    is_in_margin: bool


def render_all(files: list[Path], cache: Path) -> dict[Path, str]:
    """Give the text that is seen in each file. A file that its renderer cannot open is missing."""
    _run_libreoffice([file for file in files if file.suffix in PAGED], "pdf", cache)
    _run_libreoffice([file for file in files if file.suffix in SPREADSHEETS], "html", cache)
    texts = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(java_script_enabled=False)
        page.route("**/*", _allow_only_files)
        for file in files:
            saved = cache / f"{file.name}.txt"
            if not saved.exists():
                saved.write_text(_render(file, cache, page), "utf-8", errors="replace")
            if text := saved.read_text("utf-8").strip():
                texts[file] = text
    return texts


def _render(file: Path, cache: Path, page: Page) -> str:
    if file.suffix in PAGED:
        return _pdf_text(_exported(file, "pdf", cache))
    if file.suffix in SPREADSHEETS:
        return _page_text(page, _exported(file, "html", cache))
    if file.suffix == ".epub":
        return "\n".join(_page_text(page, chapter) for chapter in _chapters(file, cache))
    return _pdf_text(file) if file.suffix == ".pdf" else _page_text(page, file)


def _exported(file: Path, extension: str, cache: Path) -> Path:
    return cache / file.suffix[1:] / f"{file.stem}.{extension}"


def _run_libreoffice(files: list[Path], extension: str, cache: Path) -> None:
    profile = cache / "profile"
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user/registrymodifications.xcu").write_text(LIBREOFFICE_SETTINGS)
    for suffix in sorted({file.suffix for file in files}):
        waiting = [file for file in files if file.suffix == suffix]
        waiting = [file for file in waiting if not (cache / f"{file.name}.txt").exists()]
        if waiting:
            command = ["soffice", "--headless", f"-env:UserInstallation={profile.resolve().as_uri()}"]
            command += ["--convert-to", extension, "--outdir", str(cache / suffix[1:]), *map(str, waiting)]
            subprocess.run(command, capture_output=True, check=True)


def _allow_only_files(route: Route) -> None:
    if route.request.url.startswith("file:"):
        route.continue_()
    else:
        route.abort()


def _page_text(page: Page, file: Path) -> str:
    if not file.exists():
        return ""
    page.goto(file.resolve().as_uri(), wait_until="domcontentloaded", timeout=120_000)
    return str(page.evaluate(VISIBLE_TEXT))


def _chapters(book: Path, cache: Path) -> list[Path]:
    folder = cache / "epub" / book.stem
    zipfile.ZipFile(book).extractall(folder)
    package_file = next(folder.rglob("*.opf"))
    package = ElementTree.parse(package_file)
    paths = {item.get("id"): item.get("href", "") for item in package.iterfind(".//{*}item")}
    references = package.iterfind(".//{*}itemref")
    return [package_file.parent / unquote(paths[reference.get("idref")]) for reference in references]


def _pdf_text(file: Path) -> str:
    """The text without page numbers and running heads, which are no part of the content."""
    pages = _pdf_lines(file)
    margin_shapes: Counter[str] = Counter()
    for lines in pages:
        margin_shapes.update({_shape(line) for line in lines if line.is_in_margin})
    kept = []
    for lines in pages:
        for line in lines:
            repeats = margin_shapes[_shape(line)] >= min(3, max(len(pages), 2))
            if not (line.is_in_margin and (repeats or line.text.isdecimal())):
                kept.append(line.text)
    return re.sub(r"(?<=[^\W\d])-\n(?=[^\W\d])", "", "\n".join(kept))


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
