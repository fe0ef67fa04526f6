"""How cost grows with the wiki: whole processes, as ratios to the smallest size.

    python benchmarks/scale.py FOLDER [--sizes N...] [--data FOLDER] [--local] [--tokens] [--plot FILE]

FOLDER keeps the vaults. Each is grown from a copy of the one before, so nothing is built twice, and its
bulk figures are those of that growth. The sources are corpus.py's, or with --data about 6,400 real ones:
the passages in its */corpus.jsonl, and the evidence in its support/ and conflicts/revisions.jsonl.
Each other figure is the median of runs that take turns across the sizes.
The local models are off unless --local is given, which first embeds every sentence.

--tokens has cost.py's script, which says nothing of quality, write the busiest pages for one more source
and then for the next. Those pages stay written, so it comes last and is measured once. It needs POSIX.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

import corpus
import cost

from citewiki import Wiki

BUSIEST = [corpus.name(rank) for rank in range(3)]
SEARCH, QUESTION = f"{BUSIEST[0]} repaired station", f"What did {BUSIEST[0]} build for {BUSIEST[1]}?"
REAL_TEXT_FIELDS = {"*/corpus.jsonl": "text", "support/*.jsonl": "evidence", "conflicts/revisions.jsonl": "b"}
REAL_SEARCH, REAL_QUESTION = "American film director born", "Which river flows through the capital of Italy?"
HASH_PAGES = """
import hashlib, pathlib, sys
for page in pathlib.Path(sys.argv[1], "wiki").rglob("*.md"):
    hashlib.sha256(page.read_bytes()).hexdigest()
"""
CURVES = ("one more source", "one more source, no git", "search", "query", "bulk, each source")


def spend(*arguments):
    """The CPU seconds of a Python process with its children, and its peak megabytes."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{arguments} ended with status {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def citewiki(vault, *arguments):
    return spend("-m", "citewiki", "--vault", vault, *arguments)


def real_passages(data):
    """Each distinct text in the data sets, with its title."""
    titles = {}
    for pattern, field in REAL_TEXT_FIELDS.items():
        for file in sorted(data.glob(pattern)):
            for line in file.read_bytes().splitlines():
                row = json.loads(line)
                titles.setdefault(row[field], row["title"])
    return [{"title": title, "text": text} for text, title in titles.items()]


class Sources:
    def __init__(self, folder, data):
        self.folder = folder
        self.passages = real_passages(data) if data else []
        random.Random(1).shuffle(self.passages)

    def batch(self, positions):
        folder = self.folder / f"sources-{positions.stop}"
        self._write(folder, positions)
        return folder

    def one_more(self):
        """One that no vault has yet. If it is made up, it names the busiest subjects."""
        folder = self.folder / "more"
        number = len(list(folder.rglob("*.md")))
        if self.passages:
            return self._write(folder, [len(self.passages) - 1 - number])[0]
        return corpus.write(folder, [number], seed=2, about=BUSIEST)[0]

    def _write(self, folder, positions):
        if not self.passages:
            return corpus.write(folder, positions)
        folder.mkdir(exist_ok=True)
        files = [folder / f"passage-{position:04}.md" for position in positions]
        for position, file in zip(positions, files, strict=True):
            file.write_text("# {title}\n\n{text}\n".format(**self.passages[position]), encoding="utf-8")
        return files


def grow(folder, sources, smaller, size):
    """The figures of the bulk ingest that made the vault of this size."""
    vault, note = folder / f"vault-{size}", folder / f"bulk-{size}.json"
    if not note.exists():
        shutil.rmtree(vault, ignore_errors=True)
        if smaller:
            shutil.copytree(folder / f"vault-{smaller}", vault)
        else:
            Wiki.init(vault)
        seconds, peak = citewiki(vault, "ingest", sources.batch(range(smaller, size)))
        note.write_text(json.dumps({"bulk, each source": seconds / (size - smaller), "bulk, peak MB": peak}))
    return json.loads(note.read_text())


def embed_all(vault):
    """Each search embeds some of what is left."""
    command = [sys.executable, "-m", "citewiki", "--vault", vault, "search", SEARCH]
    while "is not ready" in (said := subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)):
        pass
    if "by meaning is off" in said:
        sys.exit(said)


def without_git(vault, step):
    settings = vault / "citewiki.toml"
    text = settings.read_text()
    settings.write_text(text.replace("git = true", "git = false"))
    try:
        return step()
    finally:
        settings.write_text(text)


def one_round(vault, file, is_real):
    query, peak = citewiki(vault, "query", REAL_QUESTION if is_real else QUESTION)
    lint, hashing = citewiki(vault, "lint")[0], spend("-c", HASH_PAGES, vault)[0]
    return {
        "one more source": citewiki(vault, "ingest", file)[0],
        "search": citewiki(vault, "search", REAL_SEARCH if is_real else SEARCH)[0],
        "query": query,
        "query, peak MB": peak,
        "lint": lint,
        "lint over hashing": lint / hashing,
    }


def prompt_tokens(folder, size):
    note, wiki = folder / f"tokens-{size}.json", Wiki(folder / f"vault-{size}")
    if not note.exists():
        cost.TERMS[:], figures = BUSIEST, {}
        files = corpus.write(folder / "written", range(2), seed=3, about=BUSIEST)
        for name, file in zip(("prompt tokens, first write", "prompt tokens"), files, strict=True):
            wiki.ingest(file, model="agent")
            figures[name] = cost.answer_all(wiki).total()
        note.write_text(json.dumps(figures))
    return json.loads(note.read_text())


def measure(folder, sizes, options):
    """Each measure, by size."""
    sources, taken = Sources(folder, options.data), defaultdict(partial(defaultdict, list))

    def note(size, figures):
        for name, value in figures.items():
            taken[name][size].append(value)

    for smaller, size in zip([0, *sizes], sizes, strict=False):
        note(size, grow(folder, sources, smaller, size))
    for size in sizes if options.local else ():
        embed_all(folder / f"vault-{size}")
    for _ in range(options.rounds):
        file = sources.one_more()
        for size in sizes:
            note(size, one_round(folder / f"vault-{size}", file, bool(options.data)))
    for _ in range(options.rounds):  # These come last, since the next commit holds all that git missed.
        file = sources.one_more()
        for size in sizes:
            vault = folder / f"vault-{size}"
            seconds, _ = without_git(vault, partial(citewiki, vault, "ingest", file))
            note(size, {"one more source, no git": seconds})
    for size in sizes if options.tokens else ():
        note(size, prompt_tokens(folder, size))
    return {name: [median(by_size[size]) for size in sizes] for name, by_size in taken.items()}


def plot(sizes, figures, file):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for name in (*CURVES, "prompt tokens"):
        if values := figures.get(name):
            axes.plot(sizes, [value / values[0] for value in values], marker="o", label=name)
    axes.set(xscale="log", xlabel="sources in the wiki", ylabel=f"CPU or tokens, over those at {sizes[0]}")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False, ncols=2, loc="lower left")
    figure.savefig(file)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[300, 6000, 60000])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--local", action="store_true")
    parser.add_argument("--tokens", action="store_true")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    folder, sizes = options.folder.resolve(), sorted(options.sizes)
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["CITEWIKI_LOCAL"] = "" if options.local else "off"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Compiling at each start would flatter every ratio.
    figures = measure(folder, sizes, options)
    print(f"{'CPU seconds, unless named':26}" + "".join(f"{size:>12,}{'':8}" for size in sizes))
    for name, values in figures.items():
        print(f"{name:26}" + "".join(f"{value:12,.3f} ({value / values[0]:5.2f})" for value in values))
    if options.plot:
        plot(sizes, figures, options.plot)


if __name__ == "__main__":
    main()
