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
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import corpus
import cost

from citewiki import Wiki

BUSIEST = [corpus.subject_name(rank) for rank in range(3)]
SEARCH = f"{BUSIEST[0]} repaired station"
QUESTION = f"What did {BUSIEST[0]} build for {BUSIEST[1]}?"
REAL_TEXT_FIELDS = {"*/corpus.jsonl": "text", "support/*.jsonl": "evidence", "conflicts/revisions.jsonl": "b"}
REAL_SEARCH = "American film director born"
REAL_QUESTION = "Which river flows through the capital of Italy?"
HASH_PAGES = """
import hashlib, pathlib, sys
for page in pathlib.Path(sys.argv[1], "wiki").rglob("*.md"):
    hashlib.sha256(page.read_bytes()).hexdigest()
"""
CURVES = ("one more source", "one more source, no git", "search", "query", "bulk, each source")


@dataclass(frozen=True)
class Usage:
    """What a process used, with its children."""

    cpu_seconds: float
    peak_megabytes: float


def run_python(*arguments):
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{arguments} ended with status {process.returncode}")
    units_per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / units_per_megabyte)


def run_citewiki(vault, *arguments):
    return run_python("-m", "citewiki", "--vault", vault, *arguments)


def real_passages(data):
    """Return each distinct text in the data sets, with its title."""
    titles = {}
    for pattern, field in REAL_TEXT_FIELDS.items():
        for file in sorted(data.glob(pattern)):
            for line in file.read_bytes().splitlines():
                row = json.loads(line)
                titles.setdefault(row[field], row["title"])
    return [{"title": title, "text": text} for text, title in titles.items()]


class Sources:
    """Writes the source files, which are made up unless a folder of data sets is given."""

    def __init__(self, folder, data):
        self.folder = folder
        self.passages = real_passages(data) if data else []
        random.Random(1).shuffle(self.passages)

    def batch(self, positions):
        folder = self.folder / f"sources-{positions.stop}"
        self._write(folder, positions)
        return folder

    def one_more(self):
        """Write a source that no vault has yet. If it is made up, it names the busiest subjects."""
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


def grow_vault(folder, sources, smaller_size, size):
    """Make the vault of this size, unless it exists, and return the figures of its bulk ingest."""
    vault = folder / f"vault-{size}"
    figures_file = folder / f"bulk-{size}.json"
    if not figures_file.exists():
        shutil.rmtree(vault, ignore_errors=True)
        if smaller_size:
            shutil.copytree(folder / f"vault-{smaller_size}", vault)
        else:
            Wiki.init(vault)
        usage = run_citewiki(vault, "ingest", sources.batch(range(smaller_size, size)))
        figures = {
            "bulk, each source": usage.cpu_seconds / (size - smaller_size),
            "bulk, peak MB": usage.peak_megabytes,
        }
        figures_file.write_text(json.dumps(figures))
    return json.loads(figures_file.read_text())


def embed_all(vault):
    """Search until every passage is embedded. Each search embeds some of what is left."""
    command = [sys.executable, "-m", "citewiki", "--vault", vault, "search", SEARCH]
    while True:
        output = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
        if "is not ready" not in output:
            break
    if "by meaning is off" in output:
        sys.exit(output)


def measure_without_git(vault, new_source):
    settings = vault / "citewiki.toml"
    text = settings.read_text()
    settings.write_text(text.replace("git = true", "git = false"))
    try:
        return {"one more source, no git": run_citewiki(vault, "ingest", new_source).cpu_seconds}
    finally:
        settings.write_text(text)


def measure_commands(vault, new_source, is_real):
    query = run_citewiki(vault, "query", REAL_QUESTION if is_real else QUESTION)
    lint = run_citewiki(vault, "lint")
    hashing = run_python("-c", HASH_PAGES, vault)
    ingest = run_citewiki(vault, "ingest", new_source)
    search = run_citewiki(vault, "search", REAL_SEARCH if is_real else SEARCH)
    return {
        "one more source": ingest.cpu_seconds,
        "search": search.cpu_seconds,
        "query": query.cpu_seconds,
        "query, peak MB": query.peak_megabytes,
        "lint": lint.cpu_seconds,
        "lint over hashing": lint.cpu_seconds / hashing.cpu_seconds,
    }


def measure_prompt_tokens(folder, size):
    figures_file = folder / f"tokens-{size}.json"
    if not figures_file.exists():
        wiki = Wiki(folder / f"vault-{size}")
        figures = {}
        files = corpus.write(folder / "written", range(2), seed=3, about=BUSIEST)
        for name, file in zip(("prompt tokens, first write", "prompt tokens"), files, strict=True):
            wiki.ingest(file, model="agent")
            figures[name] = cost.answer_all(wiki, terms=BUSIEST).total()
        figures_file.write_text(json.dumps(figures))
    return json.loads(figures_file.read_text())


class Samples:
    """The values that each measure took at each size."""

    def __init__(self):
        self._values = defaultdict(lambda: defaultdict(list))

    def add(self, size, figures):
        for name, value in figures.items():
            self._values[name][size].append(value)

    def medians(self, sizes):
        medians = {}
        for name, values_by_size in self._values.items():
            medians[name] = [median(values_by_size[size]) for size in sizes]
        return medians


def measure(folder, sizes, options):
    """Return, by the name of each measure, its median at each size."""
    sources = Sources(folder, options.data)
    samples = Samples()
    for smaller_size, size in zip([0, *sizes], sizes, strict=False):
        samples.add(size, grow_vault(folder, sources, smaller_size, size))
    if options.local:
        for size in sizes:
            embed_all(folder / f"vault-{size}")
    for _ in range(options.rounds):
        new_source = sources.one_more()
        for size in sizes:
            samples.add(
                size, measure_commands(folder / f"vault-{size}", new_source, is_real=bool(options.data))
            )
    for _ in range(options.rounds):  # These come last, since the next commit holds all that git missed.
        new_source = sources.one_more()
        for size in sizes:
            samples.add(size, measure_without_git(folder / f"vault-{size}", new_source))
    if options.tokens:
        for size in sizes:
            samples.add(size, measure_prompt_tokens(folder, size))
    return samples.medians(sizes)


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
    folder = options.folder.resolve()
    sizes = sorted(options.sizes)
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
