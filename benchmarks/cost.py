"""Prompt tokens for PEPs in one batch or one at a time, and how close `ingest --dry-run` comes.

    python benchmarks/cost.py --data FOLDER [--sources 12] [--one-at-a-time]

The replies are scripted, so this measures the size of the tasks and says nothing of quality. The script
files every third sentence under the terms that it holds, and copies each of those to its pages as a passage.
A token is four characters of a task's instructions, input and reply schema.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from citewiki import Wiki

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import scripted

TERMS = "wheel sdist PyPI pip setuptools metadata installer pyproject.toml dependency index version".split()  # noqa: SIM905


def read_under_terms(terms, task_input):
    """File every third sentence under the first two terms that it holds, or else under the title."""
    title = task_input["source"]["title"]
    claims = []
    names = set()
    for sentence in task_input["sentences"][::3]:
        mentioned = [term for term in terms if re.search(rf"\b{re.escape(term)}", sentence["text"])]
        about = mentioned[:2] or [title]
        claims.append({"sentences": [sentence["n"]], "about": about})
        names.update(about)
    return {"subjects": [{"name": name, "main": name == title} for name in sorted(names)], "claims": claims}


def answer_all(wiki, terms=TERMS):
    """Answer every open task, and return the prompt tokens of each kind of task."""
    read = partial(read_under_terms, terms)
    tokens = Counter()
    while wiki.next_task().task:
        for task in wiki.open_tasks():
            data = json.dumps([task.input, task.reply_schema], ensure_ascii=False, separators=(",", ":"))
            tokens[task.kind] += (len(task.instructions) + len(data)) // 4
            reply = scripted.reply({"kind": task.kind, "input": task.input}, read=read)
            assert wiki.submit_task(task.id, json.dumps(reply)).accepted
    return tokens


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sources", type=int, default=12)
    parser.add_argument("--one-at-a-time", action="store_true")
    options = parser.parse_args()
    files = random.Random(1).sample(sorted((options.data / "peps" / "docs").iterdir()), options.sources)
    source_tokens = sum(len(file.read_text(encoding="utf-8")) for file in files) // 4
    batches = [[file] for file in files] if options.one_at_a_time else [files]
    estimate = 0
    tokens = Counter()
    with tempfile.TemporaryDirectory() as folder:
        wiki = Wiki.init(folder, git=False)
        for batch in batches:
            estimate += wiki.ingest(*batch, model="agent", dry_run=True).usage.prompt_tokens
            wiki.ingest(*batch, model="agent")
            tokens += answer_all(wiki)
    print(f"{options.sources} sources, {source_tokens:,} tokens")
    for kind, count in tokens.items():
        print(f"  {kind:10} {count / source_tokens:.2f}")
    print(f"Prompt tokens over source tokens: {tokens.total() / source_tokens:.2f}")
    print(f"Estimate over tokens used: {estimate / tokens.total():.2f} (0.7 to 1.3)")


if __name__ == "__main__":
    main()
