"""Builds a keyless wiki from the Python packaging PEPs in a fresh base install, and measures it.

    python benchmarks/peps.py --data FOLDER

FOLDER holds peps/docs/*.rst and peps/gold.jsonl. CPU time and memory come from `os.wait4`, so this
runs on Linux and macOS. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
SUBJECT_TYPES = ("entity", "concept")
FIRST_LOOKED_UP = (
    "wheel",
    "sdist",
    "PyPI",
    "pip",
    "pyproject.toml",
    "setuptools",
    "virtual environment",
    "lock file",
)


@dataclass
class Row:
    measure: str
    value: float
    least: float | None = None
    most: float | None = None
    note: str = ""

    @property
    def met(self):
        return (self.least is None or self.value >= self.least) and (
            self.most is None or self.value <= self.most
        )

    def __str__(self):
        target = f"≥ {self.least}" if self.most is None else f"≤ {self.most}"
        value = f"{round(self.value, 2):g}" + (f" ({self.note})" if self.note else "")
        return f"| {self.measure} | {value} | {target} | {'met' if self.met else 'MISSED'} |"


@dataclass
class Run:
    json: dict
    cpu_seconds: float
    peak_megabytes: float


class Vault:
    def __init__(self, program: Path, root: Path):
        self.program = program
        self.root = root
        root.mkdir()
        self.run("init")

    def run(self, *arguments, statuses=(0,)):
        environment = {**os.environ, "XDG_CONFIG_HOME": str(self.root.parent / "config")}
        command = [self.program, *arguments, "--json"]
        with subprocess.Popen(command, cwd=self.root, env=environment, stdout=subprocess.PIPE) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in statuses:
            sys.exit(f"citewiki {arguments[0]} failed: {output.decode()[:2000]}")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(json.loads(output), usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)

    def ingest(self, *paths):
        return self.run("ingest", *paths, "--model", "builtin")


def install(folder: Path) -> Path:
    venv.create(folder, with_pip=True, symlinks=True)
    subprocess.run([folder / "bin" / "python", "-m", "pip", "install", "--quiet", PROJECT], check=True)
    return folder


def subject_rows(sources, subjects):
    paths = {page["path"] for page in subjects}
    reach = [len(paths.intersection(page["links"])) for page in sources]
    names = set()
    for page in subjects:
        names.update(name.casefold() for name in (page["title"], *page["aliases"]))
    missing = [term for term in FIRST_LOOKED_UP if term.casefold() not in names]
    yield Row("Subject pages that a source links to, median", statistics.median(reach), least=10)
    yield Row(
        "Subject pages for each source", len(subjects) / len(sources), most=12, note=f"{len(subjects)} in all"
    )
    yield Row("Terms looked up first that have no page", len(missing), most=0, note=", ".join(missing))


def reference_row(sources, gold_file: Path):
    gold = [json.loads(line) for line in gold_file.read_text(encoding="utf-8").splitlines()]
    by_file = {Path(page["origins"][0]).name: page for page in sources}
    page_of = {entry["pep"]: by_file[Path(entry["file"]).name] for entry in gold}
    linked = []
    for entry in gold:
        for cited in entry["links_in_corpus"]:
            linked.append(page_of[cited]["path"] in page_of[entry["pep"]]["links"])
    note = f"{sum(linked)} of {len(linked)}"
    return Row("References that became links, %", 100 * statistics.mean(linked), least=90, note=note)


def soundness_rows(vault: Vault, ingested: Run):
    findings = vault.run("lint", statuses=(0, 1)).json["findings"]
    yield Row("Dead links", sum(finding["code"] == "dead-link" for finding in findings), most=0)
    yield Row(
        "Problems that `verify` finds", len(vault.run("verify", statuses=(0, 1)).json["problems"]), most=0
    )
    texts = {
        source["id"]: bare_letters(vault.root / source["text_path"]) for source in ingested.json["sources"]
    }
    claims = vault.run("claims").json["claims"]
    strays = sum(re.sub(r"[\W_]", "", claim["quote"]) not in texts[claim["source"]] for claim in claims)
    yield Row("Quotes that are not in their source's text", strays, most=0, note=f"of {len(claims)}")
    largest = max(
        (path for path in (vault.root / "wiki").rglob("*.*") if path.name != "log.md"), key=file_size
    )
    yield Row("Largest file in wiki/, KB", file_size(largest) / 1e3, most=60, note=largest.name)


def cost_rows(program: Path, scratch: Path, documents: list[Path], whole: Run):
    """The second ratio leaves out start-up, which would otherwise flatter the large batch."""
    ten = documents[:: len(documents) // 10][:10]
    part = Vault(program, scratch / "ten").ingest(*ten)
    (scratch / "note.rst").write_text("Orbit 2\n=======\n\nOrbit 2 is a satellite.\n", encoding="utf-8")
    start_up = Vault(program, scratch / "one").ingest(scratch / "note.rst").cpu_seconds
    growth = count_words(documents) / count_words(ten)
    measure = f"CPU time for each word, {len(documents)} sources over 10"
    note = f"{whole.cpu_seconds:.1f} s and {part.cpu_seconds:.1f} s"
    yield Row(measure, whole.cpu_seconds / part.cpu_seconds / growth, most=1.3, note=note)
    net = (whole.cpu_seconds - start_up) / (part.cpu_seconds - start_up) / growth
    yield Row("The same, less start-up", net, most=1.3, note=f"{start_up:.1f} s")
    yield Row("Peak memory, MB", whole.peak_megabytes, most=500)


def install_rows(environment: Path):
    python = environment / "bin" / "python"
    program = environment / "bin" / "citewiki"
    times = [(wall_seconds(program, "--help"), wall_seconds(python, "-c", "")) for _ in range(15)]
    help_seconds, start_seconds = map(min, zip(*times, strict=True))
    yield Row("`--help` over an empty Python start", help_seconds / start_seconds, most=10)
    blocks = sum(path.lstat().st_blocks for path in environment.rglob("*"))
    yield Row("Whole environment on disk, as `du -m` counts", blocks * 512 / 2**20, most=350)


def bare_letters(path: Path) -> str:
    """Return a text file without its block ids, markup and white space."""
    return re.sub(r"(?m)(?<!\\)\^[\w-]+$|[\W_]", "", path.read_text(encoding="utf-8"))


def count_words(paths: list[Path]) -> int:
    return sum(len(path.read_text(encoding="utf-8").split()) for path in paths)


def file_size(path: Path) -> int:
    return path.stat().st_size


def wall_seconds(*command) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--environment", type=Path, help="measure this virtual environment, not a fresh one")
    parser.add_argument("--seed", type=int, default=1, help="of the sample of titles")
    options = parser.parse_args()
    peps = options.data.resolve() / "peps"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        environment = (options.environment or install(scratch / "environment")).resolve()
        program = environment / "bin" / "citewiki"
        vault = Vault(program, scratch / "all")
        ingested = vault.ingest(peps / "docs")
        pages = vault.run("pages").json["pages"]
        sources = [page for page in pages if page["type"] == "source"]
        subjects = [page for page in pages if page["type"] in SUBJECT_TYPES]
        rows = [
            *subject_rows(sources, subjects),
            reference_row(sources, peps / "gold.jsonl"),
            *soundness_rows(vault, ingested),
            *cost_rows(program, scratch, sorted((peps / "docs").iterdir()), ingested),
            *install_rows(environment),
        ]
    print("| Measure | Value | Target | |", "|---|---|---|---|", *rows, sep="\n")
    titles = sorted(page["title"] for page in subjects)
    print("\nSubject pages to label; 92 of 100 must be real topics:")
    print("; ".join(random.Random(options.seed).sample(titles, min(100, len(titles)))))
    return int(not all(row.met for row in rows))


if __name__ == "__main__":
    sys.exit(main())
