"""Handing a PDF to the user's own parser, such as Docling, and reading the Markdown that it gives."""

import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import regex
from pypdfium2 import PdfDocument, raw

from citewiki.convert.files import File, UnreadableError, check_size
from citewiki.convert.images import kept_image
from citewiki.convert.inline.styled_text import gap_mark
from citewiki.convert.markdown.reader import document_blocks
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Block, Image, Place
from citewiki.text.sentences import one_line, shorten

_INPUT = "{pdf}"
_OUTPUT = "{output}"
_PAGE_BREAK = regex.compile(r"(?im)\f|^<!-- *page[ _-]?break *-->[ \t]*$")
_UNREAD_FORMULA = "<!-- formula-not-decoded -->"
"""Docling writes this unless it is asked to read formulas."""
_STARTING_SECONDS = 600
_SECONDS_PER_PAGE = 60
_WAY_OUT = "Check the setting pdf-command, or remove it with `citewiki config --unset pdf-command`."


def parse_externally(file: File, pdf: PdfDocument) -> tuple[list[Block], list[Image], list[str]]:
    """Give the blocks, the images and the warnings."""
    with tempfile.TemporaryDirectory(prefix="citewiki-") as name:
        folder = Path(name).resolve()
        # The copy has a fixed name, since the program could take the file's own for an option.
        copy = folder / "document.pdf"
        if raw.FPDF_GetSecurityHandlerRevision(pdf) < 0:
            copy.write_bytes(file.data)
        else:
            pdf.save(copy, flags=raw.FPDF_REMOVE_SECURITY)
        markdown_file = _run_parser(file, copy, seconds=_STARTING_SECONDS + _SECONDS_PER_PAGE * len(pdf))
        check_size(file.name, markdown_file.stat().st_size)
        try:
            markdown = markdown_file.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise file.unreadable("the PDF parser's output is not UTF-8", _WAY_OUT) from error
        blocks, warnings = _read_markdown(markdown, page_count=len(pdf))
        if not any(block.sentences for block in blocks):
            raise file.unreadable("the PDF parser gave no text", _WAY_OUT)
        blocks, images = _with_written_images(blocks, markdown_file.parent, folder)
    return blocks, images, warnings


def _run_parser(file: File, copy: Path, seconds: float) -> Path:
    """Give the file that holds the Markdown."""
    folder = copy.parent
    output_folder = folder / "output"
    output_folder.mkdir()
    program, *words = file.options.pdf_command
    writes_files = any(_OUTPUT in word for word in words)
    if not any(_INPUT in word for word in words):
        words.append(_INPUT)
    arguments = [word.replace(_INPUT, str(copy)).replace(_OUTPUT, str(output_folder)) for word in words]
    # Windows starts a program such as `docling.cmd` only by its full name.
    path = shutil.which(os.path.expanduser(program))  # noqa: PTH111 - Path would drop a leading "./"
    printed = folder / "printed.md"
    errors = folder / "errors.txt"
    with printed.open("wb") as stdout, errors.open("wb") as stderr:
        try:
            process = subprocess.Popen(
                [Path(path).absolute() if path else program, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env={**os.environ, "PYTHONIOENCODING": "utf-8"},
            )
        except OSError as error:
            cause = f"the PDF parser '{program}' cannot be started ({error.strerror})"
            raise file.unreadable(cause, _WAY_OUT) from error
        _wait_for(process, file, seconds)
    if process.returncode:
        raise _failure(file, f"exited with status {process.returncode}", errors)
    if not writes_files:
        return printed
    written = sorted(output_folder.rglob("*.md"))
    if len(written) != 1:
        raise _failure(file, f"wrote {len(written)} Markdown files in place of one", errors)
    return written[0]


def _wait_for(process: subprocess.Popen[bytes], file: File, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline:
            try:
                process.wait(timeout=min(5, file.options.patience / 4))
                return
            except subprocess.TimeoutExpired:
                file.report_progress()
        raise file.unreadable(f"the PDF parser did not finish in {seconds / 60:.0f} minutes", _WAY_OUT)
    finally:
        process.kill()
        process.wait()


def _failure(file: File, what: str, errors: Path) -> UnreadableError:
    """The last line that a program prints mostly names the cause."""
    lines = errors.read_text(encoding="utf-8", errors="replace").strip().splitlines()
    said = f" ({shorten(one_line(lines[-1]), 300)})" if lines else ""
    return file.unreadable(f"the PDF parser {what}{said}", _WAY_OUT)


def _read_markdown(markdown: str, page_count: int) -> tuple[list[Block], list[str]]:
    omissions = Omissions()
    omissions.add("formulas that the PDF parser did not read", markdown.count(_UNREAD_FORMULA))
    pages = _PAGE_BREAK.split(markdown.replace(_UNREAD_FORMULA, gap_mark("formula")))
    if len(pages) == page_count + 1 and not pages[-1].strip():
        pages.pop()
    # If a parser passes over an empty page, each later number would be wrong.
    has_numbers = len(pages) == page_count
    blocks = []
    for number, page in enumerate(pages, 1):
        place = Place(page=number if has_numbers else 0)
        for block in document_blocks(page, omissions, has_percent_comments=False):
            blocks.append(replace(block, place=place))
    warnings = omissions.warnings()
    if not has_numbers:
        cause = f"the PDF parser marked {len(pages) - 1} page breaks in {page_count} pages"
        warnings.append(f"Citations name no page, since {cause}.")
    return blocks, warnings


def _with_written_images(blocks: list[Block], start: Path, folder: Path) -> tuple[list[Block], list[Image]]:
    """Keep the images that the parser wrote. A link to a file elsewhere is only the PDF's text."""
    kept_blocks = []
    images = []
    for block in blocks:
        link = block.links[0] if block.kind == "image" and block.links else ""
        if link and not link.startswith("data:") and "://" not in link:
            path = Path(os.path.realpath(start / link))
            is_written = path.is_relative_to(folder) and os.path.isfile(path)  # noqa: PTH113 - Path may raise
            image = kept_image(path.read_bytes()) if is_written else None
            images += [image] if image else []
            block = replace(block, links=(), image=image.name if image else "")
        kept_blocks.append(block)
    return kept_blocks, images
