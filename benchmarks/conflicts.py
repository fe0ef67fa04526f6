"""Measures how many real conflicts reach `reconcile`, what `builtin` reports, and what it costs.

    python benchmarks/conflicts.py --data FOLDER [--only PART]

FOLDER holds conflicts/*.jsonl, hotpotqa/corpus.jsonl and peps/docs/*.rst. Every figure comes from a real
ingest. The model is a script that files a third of the sentences and finds no conflict, so it shows
what a model is asked, and never how well one answers. The exit status is 1 if a target is missed.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from citewiki import Wiki
from citewiki.pipeline import run as pipeline

SETS = ("revisions", "wikicontradict")
TITLES = {
    "the same title": lambda title, side, number: title,
    "meaningless titles": lambda title, side, number: f"Note {2 * number + (side == 'b')}",
}
MANYLINUX = ["pep-0513.rst", "pep-0571.rst", "pep-0599.rst", "pep-0600.rst"]


def read_rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def report(measure, value, *, least=None, most=None):
    """Print a figure beside its target, and return whether the target is met."""
    is_met = (least is None or value >= least) and (most is None or value <= most)
    target = ""
    if least is not None:
        target = f"at least {least}"
    elif most is not None:
        target = f"at most {most}"
    print(f"{measure:<84}{value:>8.3g}  {target}{'' if is_met else '  MISSED'}", flush=True)
    return is_met


def write_note(folder, name, title, text):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.md").write_text(f"# {title}\n\n{text}\n", "utf-8")


def write_passages(data, folder):
    for number, passage in enumerate(read_rows(data / "hotpotqa/corpus.jsonl")):
        write_note(folder, f"passage-{number}", passage["title"], passage["text"])


def pairs_in(groups):
    """Return the numbers of the planted pairs that have both sides in one of the groups."""
    numbers = set()
    for group in groups:
        names = {Path(side.origin).stem for side in group.sides}
        for name in names:
            number = name.removeprefix("a-")
            if name.startswith("a-") and f"b-{number}" in names:
                numbers.add(number)
    return numbers


def alarms(data, scratch):
    write_passages(data, scratch / "in")
    wiki = Wiki.init(scratch / "vault", git=False)
    wiki.ingest(scratch / "in", model="builtin")
    yield report("Alarms on hotpotqa alone", len(wiki.conflicts()), most=5)


def pairs(data, scratch):
    for number, (titled, title_of) in enumerate(TITLES.items()):
        (scratch / str(number)).mkdir()
        yield from hidden_pairs(data, scratch / str(number), titled, title_of)


def hidden_pairs(data, scratch, titled, title_of):
    """One side of each pair is in the wiki, among the passages, when the other sides arrive."""
    write_passages(data, scratch / "a")
    cases = []
    for name in SETS:
        cases += [(name, pair) for pair in read_rows(data / f"conflicts/{name}.jsonl")]
    for number, (_, pair) in enumerate(cases):
        for side in "ab":
            write_note(scratch / side, f"{side}-{number}", title_of(pair["title"], side, number), pair[side])
    wiki = Wiki.init(scratch / "vault", git=False)
    for side in "ab":
        wiki.ingest(scratch / side, model="builtin")
    groups = wiki.conflicts(candidates=True)
    reached = pairs_in(groups)
    yield report(f"With {titled}: pairs that reach reconcile", len(reached) / len(cases), least=0.95)
    quotes = sum(len(group.sides) for group in groups)
    yield report("  quotes for each claim", quotes / len(wiki.claims()), most=2)
    strays = sum(not pairs_in([conflict]) for conflict in wiki.conflicts())
    yield report("  conflicts that hold no real pair", strays)
    for name in SETS:
        numbers = {str(number) for number, case in enumerate(cases) if case[0] == name}
        yield report(f"  {name}: reach reconcile", len(numbers & reached) / len(numbers))


def peps(data, scratch):
    reconcile_seconds = []

    def timed(*arguments, step=pipeline.reconcile, **options):
        start = time.process_time()
        step(*arguments, **options)
        reconcile_seconds.append(time.process_time() - start)

    wiki = Wiki.init(scratch / "vault", git=False)
    start = time.process_time()
    with mock.patch.object(pipeline, "reconcile", timed):
        wiki.ingest(data / "peps/docs", model="builtin")
    other_seconds = time.process_time() - start - sum(reconcile_seconds)
    yield report(
        "All PEPs: CPU time of reconcile ÷ that of the rest of the ingest",
        sum(reconcile_seconds) / other_seconds,
        most=0.25,
    )
    yield report("  alarms", len(wiki.conflicts()))
    quotes = sum(len(group.sides) for group in wiki.conflicts(candidates=True))
    yield report("  quotes for each claim", quotes / len(wiki.claims()), most=2)


def file_a_third(task_input):
    name = task_input["source"]["title"]
    claims = [{"sentences": [sentence["n"]], "about": [name]} for sentence in task_input["sentences"][::3]]
    return {"subjects": [{"name": name}], "claims": claims}


def reconcile_tasks(wiki, files):
    """Run an ingest as far as `reconcile`, and return the tasks of that step."""
    wiki.ingest(*files, model="agent")
    tasks = []
    while (task := wiki.next_task().task) and task.kind in ("read", "link", "reconcile"):
        if task.kind == "reconcile":
            tasks.append(task)
        wiki.submit_task(task.id, json.dumps(file_a_third(task.input) if task.kind == "read" else {}))
    return tasks


def tokens(data, scratch):
    files = sorted((data / "peps/docs").glob("*.rst"))
    for count in (12, 30):
        others = random.Random(count).sample(
            [file for file in files if file.name not in MANYLINUX], count - 4
        )
        batch = others + [file for file in files if file.name in MANYLINUX]
        wiki = Wiki.init(scratch / str(count), git=False)
        tasks = reconcile_tasks(wiki, batch)
        parts = [[task.instructions, task.input, task.reply_schema] for task in tasks]
        prompt_characters = len(json.dumps(parts, ensure_ascii=False, separators=(",", ":")))
        source_characters = sum(len(file.read_text("utf-8")) for file in batch)
        yield report(
            f"{count} PEPs: characters of reconcile's prompts ÷ those of the sources",
            prompt_characters / source_characters,
            most=0.4,
        )
        texts = []
        for task in tasks:
            texts += [json.dumps(group) for group in task.input["groups"]]
        texts += [json.dumps(task.input) for task in wiki.open_tasks() if task.kind == "write"]
        meetings = sum(
            "should not attempt to" in text and "should attempt to verify" in text for text in texts
        )
        yield report(
            "  groups or write tasks with 'should not verify' and 'should verify'", meetings, least=1
        )


def main():
    parts = {part.__name__: part for part in (pairs, alarms, peps, tokens)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    targets_met = []
    for name in [options.only] if options.only else parts:
        with tempfile.TemporaryDirectory() as scratch:
            targets_met += parts[name](options.data.resolve(), Path(scratch))
    return 0 if all(targets_met) else 1


if __name__ == "__main__":
    sys.exit(main())
