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
from renderers import EXTENSIONS, render_all

from citewiki import CitewikiError
from citewiki.convert import convert

NUMBER = regex.compile(r"(?:(?<![^\s(])-)?\d+(?:[.,]\d+)*%?")
WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\W\d_\p{Han}\p{Hiragana}\p{Katakana}]{2,}")
OFF_BASELINE = regex.compile(r"[⁰¹²³⁴-⁹⁺⁻]+|[₀-₉₊₋]+|[¼-¾⅐-⅞]")
MEASURES = ("Numbers seen, in the text", "Numbers in the text, seen", "Words seen", "Words in the text")


def converted_text(file: Path) -> str:
    """Speaker's notes and images' alternative texts are left out, since the renderers do not print them."""
    pieces = []
    for document in convert(file.name, file.read_bytes()):
        pieces.append(document.metadata.title if document.metadata.title != file.stem else "")
        for block in document.blocks:
            if block.kind != "image" and block.voice == "author" and block.place.file != "notes":
                pieces += [block.place.sheet, str(block.number or ""), *block.sentences]
    return "\n".join(pieces)


def normalized(text: str) -> str:
    text = unicodedata.normalize("NFKC", OFF_BASELINE.sub(r" \g<0> ", text))
    return regex.sub("[−‐‑]", "-", text).replace("\u00ad", "").casefold()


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


def measure(file: Path, seen_text: str, examples: int) -> Counter[str]:
    try:
        our_text = normalized(converted_text(file))
    except CitewikiError as error:
        print(error)
        our_text = ""
    seen_text = normalized(seen_text)
    comparisons = (
        compare(NUMBER, seen_text, our_text),
        compare(NUMBER, our_text, seen_text),
        compare(WORD, seen_text, our_text),
        compare(WORD, our_text, seen_text),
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
    seen_texts = render_all(files, options.cache)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for file in files:
        if file in seen_texts:
            totals[file.suffix[1:]].update(measure(file, seen_texts[file], options.show))
        else:
            print(f"{file.name}: the renderer shows no text")
    print_table(totals)


if __name__ == "__main__":
    main()
