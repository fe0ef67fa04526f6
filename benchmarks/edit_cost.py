"""Prompt tokens for a one-sentence edit of a long source, as a share of its first ingest's.

    python benchmarks/edit_cost.py --data FOLDER [--sources 3] [--edits 3]

Each of the longest PEPs goes into a new vault. Then one sentence at a time gains a word, at evenly spaced
places. The replies are those of cost.py's script, so this measures the size of the tasks alone.
"""

import argparse
import re
import tempfile
from pathlib import Path
from statistics import mean

from cost import answer_all

from citewiki import Wiki


def shares_of_edits(original, edits):
    text = original.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        wiki = Wiki.init(Path(folder) / "vault", git=False)
        file = Path(folder) / original.name

        def ingest():
            file.write_text(text, encoding="utf-8")
            wiki.ingest(file, model="agent")
            return answer_all(wiki)

        first_tokens = ingest().total()
        for number in range(edits):
            places = [match.end() for match in re.finditer(r"(?m)^[A-Z][a-z]+ [a-z ]+ is ", text)]
            place = places[len(places) * (2 * number + 1) // (2 * edits)]
            text = f"{text[:place]}now {text[place:]}"
            tokens = ingest()
            print(f"{original.name}: {tokens.total():,} of {first_tokens:,} tokens, {dict(tokens)}")
            yield tokens.total() / first_tokens


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sources", type=int, default=3)
    parser.add_argument("--edits", type=int, default=3)
    options = parser.parse_args()
    files = sorted((options.data / "peps" / "docs").iterdir(), key=lambda file: -file.stat().st_size)
    shares = []
    for file in files[: options.sources]:
        shares += shares_of_edits(file, options.edits)
    print(f"Share of the first ingest: mean {mean(shares):.1%}, worst {max(shares):.1%} (at most 15%)")


if __name__ == "__main__":
    main()
