"""Prints a sample of the warnings that `lint` gives on keyless wikis of real texts, to be judged.

    python benchmarks/lint_warnings.py --data FOLDER [--seed N] [--sample 50] [--keep FOLDER]

FOLDER holds peps/docs/*.rst, */corpus.jsonl and support/*.jsonl. Each set becomes one wiki, in which the
passages of one title are one source. `--keep` leaves the wikis there, to read the pages or to run this again.
"""

import argparse
import json
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from citewiki import Wiki

SETS = ("peps/docs", "*/corpus.jsonl", "support/*.jsonl")


def write_passages(corpus, folder):
    texts = defaultdict(dict)
    for row in map(json.loads, corpus.read_text(encoding="utf-8").splitlines()):
        texts[row["title"].replace("_", " ")][row.get("text") or row["evidence"]] = None
    for number, (title, passages) in enumerate(texts.items()):
        (folder / f"{number}.md").write_text("\n\n".join([f"# {title}", *passages]), encoding="utf-8")


def warnings_of(data, folder):
    name = data.stem if data.parent.name == "support" else data.parent.name
    wiki = Wiki(Wiki.init(folder / name, git=False).root, model="builtin")
    if data.is_file():
        write_passages(data, wiki.root / "raw")
        wiki.ingest()
    else:
        wiki.ingest(data)
    return [(name, finding) for finding in wiki.lint() if finding.severity == "warning"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sample", type=int, default=50)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    data_sets = []
    for pattern in SETS:
        data_sets += sorted(arguments.data.glob(pattern))
    warnings = []
    with tempfile.TemporaryDirectory() as folder:
        for data in data_sets:
            warnings += warnings_of(data, arguments.keep or Path(folder))
    sample = random.Random(arguments.seed).sample(warnings, min(arguments.sample, len(warnings)))
    for name, finding in sample:
        print(f"{name} {finding.code} {finding.path}: {finding.message}")
    codes = Counter(finding.code for _, finding in warnings)
    print(f"{len(warnings)} warnings in {len(data_sets)} wikis: {dict(codes)}")


if __name__ == "__main__":
    main()
