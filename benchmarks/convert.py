"""Converting real files: are their phrases found, at what cost, and does the cost grow in step with length?

    python benchmarks/convert.py --data FOLDER [--scans]

FOLDER holds `manifest.jsonl`, with `file`, `must_contain` and `must_not_contain` on each line. Times are
CPU seconds in this process, so they leave out starting the worker process and passing documents back.

Each baseline is the cheapest call of the same library that gives the same text as one string: no places,
sentences, metadata or figures. OCR is slow, so it is timed only with `--scans`.
"""

import argparse
import email
import email.policy
import io
import json
import os
import re
import tempfile
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import anydoc
import pypdfium2
import trafilatura
from python_calamine import CalamineWorkbook

from citewiki import Wiki
from citewiki.convert import Options
from citewiki.convert.files import File
from citewiki.convert.pdf.ocr import require_ocr
from citewiki.convert.registry import read_file
from citewiki.core.records.documents import Document

PASSWORD = "openpassword"
"""The published password of the locked sample."""


def bare_pdf(data: bytes) -> object:
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data, PASSWORD)]


def bare_scan(data: bytes) -> object:
    pages = pypdfium2.PdfDocument(data)
    return [require_ocr()(page.render(2000 / max(page.get_size())).to_pil()) for page in pages]


def bare_sheets(data: bytes) -> object:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return [workbook.get_sheet_by_name(name).to_python() for name in workbook.sheet_names]


def bare_mail(data: bytes) -> object:
    message = email.message_from_bytes(data, policy=email.policy.default)
    headers = [message[name] for name in ("From", "To", "Cc", "Date", "Subject")]
    return headers, [part.get_content() for part in message.walk() if not part.is_multipart()]


BARE: dict[str, Callable[[bytes], object]] = {
    "pdf": bare_pdf,
    "scan": bare_scan,
    "docx": anydoc.to_markdown_bytes,
    "pptx": anydoc.to_markdown_bytes,
    "epub": anydoc.to_markdown_bytes,
    "xlsx": bare_sheets,
    "html": partial(trafilatura.extract, include_comments=False),
    "eml": bare_mail,
}


def flat(text: str) -> str:
    return " ".join(text.replace("|", " ").split())


def ingested_texts(wiki: Wiki, paths: list[Path]) -> dict[Path, str]:
    """What a reader sees in text/, for each file."""
    texts: dict[Path, str] = defaultdict(str)
    for own in wiki.ingest(*paths, password=PASSWORD).sources:
        written = own.error or (wiki.root / str(own.text_path)).read_text("utf-8")
        texts[Path(own.origin.partition("#")[0])] += " " + flat(re.sub(r"\\(.)", r"\1", written))
    return texts


def once(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def seconds(kind: str, path: Path) -> tuple[float, float]:
    """The library's time and ours: the fastest of five runs each, in turns, so that noise meets both."""
    data = path.read_bytes()
    pairs = [(once(BARE[kind], data), once(here, path.name, data)) for _ in range(5)]
    return min(bare for bare, _ in pairs), min(ours for _, ours in pairs)


def here(name: str, data: bytes) -> list[Document]:
    return read_file(File(name, data, Options(password=PASSWORD)))


def check_phrases(wiki: Wiki, folder: Path) -> dict[str, list[Path]]:
    """Prints what is wrong, and gives the files by kind."""
    entries = [json.loads(line) for line in (folder / "manifest.jsonl").read_text("utf-8").splitlines()]
    kinds, right = defaultdict(list), 0
    paths = [(folder / entry["file"]).resolve() for entry in entries]
    texts = ingested_texts(wiki, paths)
    for entry, path in zip(entries, paths, strict=True):
        text = texts[path]
        wrong = [f"lacks {p!r}" for p in entry["must_contain"] if flat(p) not in text]
        wrong += [f"has {p!r}" for p in entry.get("must_not_contain", ()) if flat(p) in text]
        right += not wrong
        for problem in wrong:
            print(entry["file"], problem)
        kinds["scan" if "· read by OCR" in text else path.suffix[1:]].append(path)
    print(f"Files whose phrases all hold: {right} of {len(entries)}\n")
    return kinds


def compare_with_libraries(kinds: dict[str, list[Path]]) -> None:
    print("| Kind | Files | Library, ms | citewiki, ms | Ratio |\n|---|---|---|---|---|")
    rows = {}
    for kind in filter(kinds.__contains__, BARE):
        bare, ours = zip(*(seconds(kind, path) for path in kinds[kind]), strict=True)
        rows[kind] = (len(bare), sum(bare), sum(ours))
    typeset = [row for kind, row in rows.items() if kind != "scan"]
    rows["all but scans"] = tuple(map(sum, zip(*typeset, strict=True)))
    for kind, (count, bare, ours) in rows.items():
        print(f"| {kind} | {count} | {bare * 1000:.1f} | {ours * 1000:.1f} | {ours / bare:.1f} |")


def made_up(kind: str, count: int) -> bytes:
    texts = [
        f"Gauge {n} stands by the weir. It read {n % 97} metres in the spring flood." for n in range(count)
    ]
    if kind in ("pdf", "docx"):
        return {"pdf": made_up_pdf, "docx": made_up_docx}[kind](texts)
    if kind == "mbox":
        texts = ["\n\n".join(texts[start : start + 10]) for start in range(0, count, 10)]
    shapes = {
        "html": "<div><p>{}</p></div>",
        "csv": "weir,{}\n",
        "vtt": "00:01.000 --> 00:02.000\n{}\n\n",
        "py": "# {}\nlevel = 1\n",
        "mbox": "From a\nFrom: a@example.org\nSubject: Re: Floods\n\n{}\n\n",
    }
    return "".join(shapes.get(kind, "{}\n\n").format(text) for text in texts).encode()


def made_up_pdf(texts: list[str]) -> bytes:
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(io.BytesIO())
    for number, text in enumerate(texts):
        canvas.drawString(72, 720 - number % 40 * 15, text)
        if number % 40 == 39:
            canvas.showPage()
    return canvas.getpdfdata()


def made_up_docx(texts: list[str]) -> bytes:
    import docx

    document, saved = docx.Document(), io.BytesIO()
    for text in texts:
        document.add_paragraph(text)
    document.save(saved)
    return saved.getvalue()


def peak_memory(name: str, data: bytes) -> int:
    tracemalloc.start()
    here(name, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure_growth() -> None:
    print("\n| Kind | Time, 600,000 characters over 60,000 | Python's peak memory |\n|---|---|---|")
    for kind in ("md", "txt", "rst", "html", "pdf", "docx", "csv", "vtt", "py", "mbox"):
        short, long = ((f"gauges.{kind}", made_up(kind, count)) for count in (850, 8500))
        here(*short)
        # Ten short runs last as long as one long run, so the machine's noise weighs on both alike.
        pairs: list[tuple[float, float]] = []
        while len(pairs) < 2 or sum(slow for slow, _ in pairs) < 1:
            pairs.append((once(here, *long), sum(once(here, *short) for _ in range(10)) / 10))
        slower = sum(slow for slow, _ in pairs) / sum(quick for _, quick in pairs)
        print(f"| {kind} | {slower:.1f} | {peak_memory(*long) / peak_memory(*short):.1f} |")


def find_last_sentence(wiki: Wiki) -> None:
    last = "The keeper's heron is called Quillon."
    (wiki.root / "raw" / "long.txt").write_bytes(made_up("txt", 9000) + last.encode())
    wiki.ingest()
    found = any(last in hit.text for hit in wiki.search("heron Quillon"))
    print(f"\nThe last sentence of a source of over 600,000 characters is found: {found}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--scans", action="store_true", help="also time OCR, which takes minutes")
    options = parser.parse_args()
    # As in the base install. With the local models, the first search embeds the whole wiki, for minutes.
    os.environ["CITEWIKI_LOCAL"] = "off"
    with tempfile.TemporaryDirectory() as folder:
        wiki = Wiki.init(folder, git=False)
        kinds = check_phrases(wiki, options.data)
        compare_with_libraries({kind: own for kind, own in kinds.items() if options.scans or kind != "scan"})
        measure_growth()
        find_last_sentence(wiki)
