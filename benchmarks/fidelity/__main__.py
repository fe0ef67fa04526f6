"""Does the converted text hold the numbers and words that an independent program shows, and no others?

    python benchmarks/fidelity FOLDER... --cache FOLDER [--show 5]

It needs LibreOffice, Chromium and poppler's pdftotext on the PATH. Each occurrence of a number or a word
on one side is looked up in the whole of the other side. Scans are left out, since no renderer reads them.
"""

import argparse
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import regex
from renderers import EXTENSIONS, SPREADSHEETS, Rendering, render_all

from citewiki import CitewikiError
from citewiki.convert import convert

NUMBER = regex.compile(r"(?:(?<![^\s(])-)?\d+(?:[.,]\d+)*%?")
WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\W\d_\p{Han}\p{Hiragana}\p{Katakana}]{2,}")
OFF_BASELINE = regex.compile(r"[⁰¹²³⁴-⁹⁺⁻]+|[₀-₉₊₋]+|[¼-¾⅐-⅞]")
GAP_MARK = regex.compile(r"\[[^\[\]]* not converted\]")
LONG_DECIMAL = regex.compile(r"(?<![\d.,])\d+\.\d{3,}")
MEASURES = ("Numbers seen, in the text", "Numbers in the text, seen", "Words seen", "Words in the text")


def converted_text(file: Path) -> str:
    """Speaker's notes and images' alternative texts are left out, since the renderers do not print them."""
    pieces = []
    for document in convert(file.name, file.read_bytes()):
        pieces.append(document.metadata.title if document.metadata.title != file.stem else "")
        for block in document.blocks:
            if block.kind != "image" and block.voice == "author" and block.place.file != "notes":
                pieces += [str(block.number or ""), *block.sentences]
    return GAP_MARK.sub(" ", "\n".join(pieces))


def normalized(text: str) -> str:
    text = unicodedata.normalize("NFKC", OFF_BASELINE.sub(r" \g<0> ", text))
    return regex.sub("[−‐‑]", "-", text).replace("\u00ad", "").casefold()


def rounded(text: str) -> str:
    """LibreOffice exports a cell with no format in 15 digits, of which Excel shows 10 at most."""

    def round_number(match: regex.Match[str]) -> str:
        return f"{float(match[0]):.8g}" if len(match[0]) > 9 else match[0]

    return LONG_DECIMAL.sub(round_number, text)


def compare(pattern: regex.Pattern[str], text: str, other_text: str) -> tuple[int, list[str]]:
    """Give the count of the text's tokens, and each that the other text lacks, among its neighbours."""
    known = set(pattern.findall(other_text))
    matches = list(pattern.finditer(text))
    missing = []
    for match in matches:
        if match[0] not in known:
            before = text[max(match.start() - 30, 0) : match.start()]
            missing.append(" ".join(f"{before}«{match[0]}»{text[match.end() : match.end() + 20]}".split()))
    return len(matches), missing


def measure(file: Path, rendering: Rendering, examples: int) -> Counter[str]:
    try:
        our_text = normalized(converted_text(file))
    except CitewikiError as error:
        print(error)
        our_text = ""
    content = normalized(rendering.content)
    everything = normalized(rendering.everything)
    if file.suffix in SPREADSHEETS:
        our_text, content, everything = map(rounded, (our_text, content, everything))
    comparisons = (
        compare(NUMBER, content, our_text),
        compare(NUMBER, our_text, everything),
        compare(WORD, content, our_text),
        compare(WORD, our_text, everything),
    )
    counts = Counter(files=1)
    for name, (total, missing) in zip(MEASURES, comparisons, strict=True):
        counts[name] = total
        counts[f"{name}: missing"] = len(missing)
        is_notable = name.startswith("Numbers") or len(missing) > total / 20
        if missing and examples and is_notable:
            print(f"{file.name}: {name}: {len(missing)} of {total} missing")
            for example in missing[:: max(len(missing) // examples, 1)][:examples]:
                print(f"    {example}")
    return counts


def print_table(totals: dict[str, Counter[str]]) -> None:
    print(f"\n| Format | Files | {' | '.join(MEASURES)} |\n|{'---|' * (len(MEASURES) + 2)}")
    for extension, counts in [*sorted(totals.items()), ("all", sum(totals.values(), Counter()))]:
        cells = []
        for name in MEASURES:
            share = 1 - counts[f"{name}: missing"] / max(counts[name], 1)
            cells.append(f"{share:.2%} of {counts[name]:,}")
        print(f"| {extension} | {counts['files']} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--cache", type=Path, required=True, help="keeps the renderings between runs")
    parser.add_argument("--show", type=int, default=0, help="print this many differences for each file")
    options = parser.parse_args()
    files = []
    for folder in options.folders:
        files += [file for file in sorted(folder.rglob("*")) if file.suffix in EXTENSIONS]
    renderings = render_all(files, options.cache)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for file in files:
        if file in renderings:
            totals[file.suffix[1:]].update(measure(file, renderings[file], options.show))
        else:
            print(f"{file.name}: the renderer shows no text")
    print_table(totals)


if __name__ == "__main__":
    main()
