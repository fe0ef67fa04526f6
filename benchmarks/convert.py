"""Checks that real files keep their phrases, and that the cost of converting grows in step with length.

    python benchmarks/convert.py --data FOLDER [--paragraphs 850]

FOLDER holds `manifest.jsonl`, with `file`, `must_contain` and `must_not_contain` on each line. Times are
CPU seconds in this process, so they leave out starting the worker process and passing documents back.
Memory is what Python allocates, so it leaves out that of PDFium and libxml2.
"""

import argparse
import gc
import io
import json
import os
import re
import tempfile
import time
import tracemalloc
import zipfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import docx
import pptx
import xlsxwriter
from reportlab.pdfgen.canvas import Canvas

from citewiki import Wiki
from citewiki.convert.files import File
from citewiki.convert.registry import read_file

PASSWORD = "openpassword"
"""The published password of the locked sample."""
GROWTH = 10
LINES_ON_PAGE = 40
PARAGRAPHS_IN_GROUP = 10
"""The paragraphs of one mail, or of one slide."""


def normalise(text: str) -> str:
    """Make a phrase comparable, whether it stands in a table or in a paragraph."""
    return " ".join(text.replace("|", " ").split())


def ingest_texts(wiki: Wiki, paths: list[Path]) -> dict[Path, str]:
    """Ingest the files, and return what a reader sees of each in text/."""
    texts: dict[Path, str] = defaultdict(str)
    for source in wiki.ingest(*paths, password=PASSWORD).sources:
        markdown = source.error or (wiki.root / str(source.text_path)).read_text("utf-8")
        path = Path(source.origin.partition("#")[0])
        texts[path] += " " + normalise(re.sub(r"\\(.)", r"\1", markdown))
    return texts


def check_phrases(wiki: Wiki, folder: Path) -> None:
    entries = [json.loads(line) for line in (folder / "manifest.jsonl").read_text("utf-8").splitlines()]
    paths = [(folder / entry["file"]).resolve() for entry in entries]
    texts = ingest_texts(wiki, paths)
    correct_count = 0
    for entry, path in zip(entries, paths, strict=True):
        missing = [phrase for phrase in entry["must_contain"] if normalise(phrase) not in texts[path]]
        unwanted = [
            phrase for phrase in entry.get("must_not_contain", ()) if normalise(phrase) in texts[path]
        ]
        if missing or unwanted:
            print(f"{entry['file']}: missing {missing}, unwanted {unwanted}")
        else:
            correct_count += 1
    print(f"Files whose phrases all hold: {correct_count} of {len(entries)}")


def make_paragraphs(count: int) -> list[str]:
    paragraphs = []
    for number in range(count):
        paragraphs.append(
            f"Gauge {number} stands by the weir. It read {number % 97} metres in the spring flood."
        )
    return paragraphs


def split_into_groups(paragraphs: list[str], size: int = PARAGRAPHS_IN_GROUP) -> list[list[str]]:
    return [paragraphs[start : start + size] for start in range(0, len(paragraphs), size)]


def write_text(paragraphs: list[str], template: str = "{}\n\n") -> bytes:
    return "".join(map(template.format, paragraphs)).encode()


def write_mbox(paragraphs: list[str]) -> bytes:
    bodies = ["\n\n".join(group) for group in split_into_groups(paragraphs)]
    return write_text(bodies, "From a\nFrom: a@example.org\nSubject: Re: Floods\n\n{}\n\n")


def write_pdf(paragraphs: list[str]) -> bytes:
    canvas = Canvas(io.BytesIO())
    for lines in split_into_groups(paragraphs, LINES_ON_PAGE):
        for number, line in enumerate(lines):
            canvas.drawString(72, 720 - 15 * number, line)
        canvas.showPage()
    return canvas.getpdfdata()


def write_docx(paragraphs: list[str]) -> bytes:
    document = docx.Document()
    # Inserting before a paragraph takes constant time, which appending does not.
    end = document.add_paragraph()
    for paragraph in paragraphs:
        end.insert_paragraph_before(paragraph)
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def write_pptx(paragraphs: list[str]) -> bytes:
    presentation = pptx.Presentation()
    for group in split_into_groups(paragraphs):
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text = "Floods"
        slide.placeholders[1].text = "\n".join(group)
    saved = io.BytesIO()
    presentation.save(saved)
    return saved.getvalue()


def write_xlsx(paragraphs: list[str]) -> bytes:
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        percentage = workbook.add_format({"num_format": "0.0%"})
        sheet.write_row(0, 0, ["Reading", "Share"])
        for row, paragraph in enumerate(paragraphs, 1):
            sheet.write(row, 0, paragraph)
            sheet.write(row, 1, row / 1000, percentage)
    return saved.getvalue()


def write_odt(paragraphs: list[str]) -> bytes:
    namespace = "urn:oasis:names:tc:opendocument:xmlns"
    body = write_text(paragraphs, "<text:p>{}</text:p>").decode()
    content = (
        f'<office:document-content xmlns:office="{namespace}:office:1.0" xmlns:text="{namespace}:text:1.0">'
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr("content.xml", content)
    return saved.getvalue()


def write_rtf(paragraphs: list[str]) -> bytes:
    return rb"{\rtf1\ansi " + write_text(paragraphs, "\\pard {}\\par\n") + b"}"


WRITERS: dict[str, Callable[[list[str]], bytes]] = {
    "md": write_text,
    "txt": write_text,
    "rst": write_text,
    "html": partial(write_text, template="<div><p>{}</p></div>"),
    "pdf": write_pdf,
    "docx": write_docx,
    "odt": write_odt,
    "rtf": write_rtf,
    "pptx": write_pptx,
    "xlsx": write_xlsx,
    "csv": partial(write_text, template="weir,{}\n"),
    "vtt": partial(write_text, template="00:01.000 --> 00:02.000\n{}\n\n"),
    "py": partial(write_text, template="# {}\nlevel = 1\n"),
    "mbox": write_mbox,
}


def measure_seconds(name: str, data: bytes, repeats: int = 1) -> float:
    """Return the mean CPU time of one conversion."""
    start = time.process_time()
    for _ in range(repeats):
        read_file(File(name, data))
    return (time.process_time() - start) / repeats


def measure_peak_memory(name: str, data: bytes) -> int:
    tracemalloc.start()
    read_file(File(name, data))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def measure_growth(short_count: int) -> None:
    # Otherwise a full collection, which walks all that the ingests left, would count against one long run.
    gc.collect()
    gc.freeze()
    long_count = GROWTH * short_count
    print(f"\n| Kind | Seconds for {long_count:,} paragraphs | Time over that for {short_count:,} | Memory |")
    print("|---|---|---|---|")
    for extension, write in WRITERS.items():
        name = f"gauges.{extension}"
        short_data = write(make_paragraphs(short_count))
        long_data = write(make_paragraphs(long_count))
        measure_seconds(name, short_data)  # The first run imports the reader.
        long_times: list[float] = []
        short_times: list[float] = []
        # Ten short runs last as long as one long run, so the machine's noise weighs on both alike.
        while len(long_times) < 2 or sum(long_times) < 1:
            long_times.append(measure_seconds(name, long_data))
            short_times.append(measure_seconds(name, short_data, repeats=GROWTH))
        time_ratio = sum(long_times) / sum(short_times)
        memory_ratio = measure_peak_memory(name, long_data) / measure_peak_memory(name, short_data)
        print(f"| {extension} | {min(long_times):.2f} | {time_ratio:.1f} | {memory_ratio:.1f} |", flush=True)


def check_last_sentence(wiki: Wiki) -> None:
    sentence = "The keeper's heron is called Quillon."
    (wiki.root / "raw" / "long.txt").write_bytes(write_text([*make_paragraphs(9000), sentence]))
    wiki.ingest()
    is_found = any(sentence in hit.text for hit in wiki.search("heron Quillon"))
    print(f"The last sentence of a source of over 600,000 characters is found: {is_found}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--paragraphs", type=int, default=850, help="the length of the shorter documents")
    options = parser.parse_args()
    # As in the base install. With the local models, the first search embeds the whole wiki, for minutes.
    os.environ["CITEWIKI_LOCAL"] = "off"
    with tempfile.TemporaryDirectory() as folder:
        wiki = Wiki.init(folder, git=False)
        check_phrases(wiki, options.data)
        check_last_sentence(wiki)
    measure_growth(options.paragraphs)


if __name__ == "__main__":
    main()
