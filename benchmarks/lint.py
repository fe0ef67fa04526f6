"""Plants faults in the keyless wiki of the Python packaging PEPs, and counts those that `lint` finds.

    python benchmarks/lint.py --data FOLDER [--seed N]

FOLDER holds peps/docs/*.rst. The exit status is 1 if a target is missed.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from citewiki import Wiki

FAULTS_PER_KIND = 5
HASH_ALL = """import hashlib, pathlib
for file in pathlib.Path("wiki").rglob("*.md"): hashlib.sha256(file.read_bytes()).digest()"""
FILLER = "This note is long enough to say something, and it goes on for a while to make sure of that."


@dataclass(frozen=True)
class Fault:
    kind: str
    codes: tuple[str, ...]
    marks: tuple[str, ...]
    """What a finding's path and message must hold between them."""

    def is_among(self, findings):
        for finding in findings:
            text = f"{finding.path} {finding.message}".casefold()
            if finding.code in self.codes and all(mark.casefold() in text for mark in self.marks):
                return True
        return False


class Planter:
    """Plants the faults. Those that take an ingest come first, since a commit would fix some others."""

    def __init__(self, wiki, seed):
        self.wiki = wiki
        self.root = wiki.root
        self.random = random.Random(seed)
        self.subjects = [page for page in wiki.pages() if page.type in ("concept", "entity")]
        self.origins = sorted(file.relative_to(self.root).as_posix() for file in self.root.glob("raw/*.rst"))
        self.random.shuffle(self.subjects)
        self.random.shuffle(self.origins)

    def plant(self):
        faults = [*self.duplicate_names(), *self.contradictions(), *self.stubs(), *self.successors()]
        self.wiki.ingest(self.root / "raw/planted")
        return [*faults, *self.links(), *self.notes(), *self.schema(), *self.files()]

    def take_pages(self, fits=lambda page: True):
        pages = [page for page in self.subjects if fits(page)][:FAULTS_PER_KIND]
        self.subjects = [page for page in self.subjects if page not in pages]
        return pages

    def write(self, path, text, mode="w"):
        (self.root / path).parent.mkdir(exist_ok=True)
        with (self.root / path).open(mode, encoding="utf-8") as file:
            file.write(text)

    def write_source(self, title, text, properties="date: 2026-01-01"):
        name = f"raw/planted/{self.random.getrandbits(32):08x}.md"
        self.write(name, f"---\n{properties}\n---\n\n# {title}\n\n{text}\n")
        return name

    def new_word(self):
        return "".join(self.random.choice("bdgkvz") + self.random.choice("aiou") for _ in range(4)).title()

    def duplicate_names(self):
        """Plant other spellings of names: a lost space, the other word order, or a swap of letters."""
        changes = (
            lambda first, second: f"{first}{second}",
            lambda first, second: f"{second} of {first}",
            lambda first, second: f"{first} {second[:3]}{second[4]}{second[3]}{second[5:]}",
        )
        for number, page in enumerate(
            self.take_pages(lambda page: re.fullmatch(r"[a-z]+ [a-z]{7,}", page.title))
        ):
            name = changes[number % len(changes)](*page.title.split())
            self.write_source(name, f"The {name} is a part of packaging. Each {name} has an owner.")
            yield Fault("near-duplicate subject", ("duplicate-subject",), (f"'{name}'", page.title))

    def contradictions(self):
        for _ in range(FAULTS_PER_KIND):
            name = self.new_word()
            for year, limit in ((2025, 120), (2026, 150)):
                text = f"{name} is a package mirror. {name} keeps each upload for {limit} days."
                self.write_source(name, text, f"date: {year}-01-01")
            yield Fault("conflict", ("open-conflict", "possible-conflict"), (name,))

    def stubs(self):
        for _ in range(FAULTS_PER_KIND):
            thin = self.new_word()
            lone = self.new_word()
            old = self.new_word()
            self.write_source(thin, f"{thin} is a tool that builds archives.")
            facts = ("is a tool for audits", "reads every archive", "writes a report", "needs no network")
            self.write_source(lone, " ".join(f"{lone} {fact}." for fact in facts))
            self.write_source(old, f"{old} is a tape format. {old} was never popular.", "date: 1980-01-01")
            yield Fault("thin page", ("thin-page",), (thin,))
            yield Fault("single source", ("single-source",), (lone,))
            yield Fault("older than the schema allows", ("stale-statement",), (old,))

    def successors(self):
        for _ in range(FAULTS_PER_KIND):
            name = self.new_word()
            gone = self.new_word()
            text = f"{name} is a registry of names. {name} accepts uploads by mail. {name} is free."
            self.write_source(name, text, "date: 2020-01-01\nstatus: Superseded")
            self.write_source(name, f"Today {name} takes uploads over HTTP. Most teams now pay for {name}.")
            self.write_source(gone, f"{gone} is a signing scheme. {gone} uses keys.", "status: Superseded")
            yield Fault("overtaken lead", ("overtaken-lead",), (name,))
            yield Fault("only superseded sources", ("superseded-page",), (gone,))

    def links(self):
        forms = {
            "dead link": "[[{word}]]",
            "dead link in a table": "| a |\n|---|\n| [[{word}\\|it]] |",
            "dead Markdown link": "[it](../{word}.md)",
            "dead embed": "![[{word}.png]]",
            "dead heading": "[[wiki/sources/pep-0427#{word}]]",
            "dead block": "[[text/pep-0427#^{word}]]",
            "undefined footnote": "A remark.[^{word}]",
        }
        for kind, form in forms.items():
            for page in self.take_pages():
                word = self.new_word()
                self.write(page.path, f"\n{form.format(word=word)}\n", "a")
                yield Fault(kind, ("dead-link", "undefined-footnote"), (page.path, word))

    def notes(self):
        for page in self.take_pages():
            note = f"wiki/notes/{self.new_word()}.md"
            wanted = f"{self.new_word()} {self.new_word()}"
            self.write(note, f"We should look at {page.title} again. {FILLER}\n")
            for _ in range(3):
                self.write(f"wiki/notes/{self.new_word()}.md", f"We spoke with {wanted} today. {FILLER}\n")
            broken = f"wiki/notes/{self.new_word()}.md"
            self.write(broken, f"---\ntitle: a: b\n---\n{FILLER}\n")
            yield Fault("orphan", ("orphan",), (note,))
            yield Fault("missing cross-reference", ("missing-link",), (note, page.title))
            yield Fault("much-mentioned, no page", ("wanted-page",), (wanted,))
            yield Fault("broken frontmatter", ("broken-frontmatter",), (broken,))

    def schema(self):
        tags = {"build-tool": "build_tools", "lockfile": "lock-file", "licence": "licences"}
        tags |= {"security": "secuirty", "normalisation": "normalization"}
        schema = (self.root / "AGENTS.md").read_text(encoding="utf-8")
        schema = schema.replace("## Tags\n", f"## Tags\n\n- {', '.join(tags)}\n")
        schema = schema.replace("### entity\n", "### entity\n\n- Fields: maker\n")
        self.write("AGENTS.md", f"{schema}\n## Lint\n\n- Stale after: 40 years\n")
        for tag, duplicate in tags.items():
            note = f"wiki/notes/{self.new_word()}.md"
            self.write(f"wiki/notes/{self.new_word()}.md", f"---\ntags: [{tag}]\n---\n{FILLER}\n")
            self.write(note, f"---\ntype: entity\ntags:\n  - {duplicate}\n---\n{FILLER}\n")
            yield Fault("near-duplicate tag", ("duplicate-tag",), (f"'{tag}'", f"'{duplicate}'"))
            yield Fault("tag outside the schema", ("unlisted-tag",), (note,))
            yield Fault("field missing", ("incomplete-page",), (note,))

    def files(self):
        for page in self.take_pages():
            changed, lost, cut = (self.origins.pop() for _ in range(3))
            text = f"text/{Path(cut).stem}.md"
            (self.root / changed).write_bytes((self.root / changed).read_bytes().replace(b"the", b"tha", 1))
            (self.root / lost).unlink()
            (self.root / page.path).unlink()
            self.write(text, (self.root / text).read_text(encoding="utf-8")[:1500])
            yield Fault("changed original", ("changed-original",), (changed,))
            yield Fault("missing original", ("missing-original",), (lost,))
            yield Fault("deleted page", ("missing-page",), (page.path,))
            yield Fault("cut text", ("damaged-text",), (text,))


def least_seconds(root, *arguments):
    def once():
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], cwd=root, capture_output=True, check=True)
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        wiki = Wiki(Wiki.init(folder, git=False).root, model="builtin")
        for file in (arguments.data / "peps/docs").glob("*.rst"):
            shutil.copy(file, wiki.root / "raw")
        wiki.ingest()
        clean = wiki.lint()
        ratio = least_seconds(folder, "-m", "citewiki", "lint") / least_seconds(folder, "-c", HASH_ALL)
        faults = Planter(wiki, arguments.seed).plant()
        known_ids = {finding.id for finding in clean}
        findings = [finding for finding in wiki.lint() if finding.id not in known_ids]
    missed = [fault for fault in faults if not fault.is_among(findings)]
    missed_by_kind = Counter(fault.kind for fault in missed)
    print("| Fault | Found |\n|---|---|")
    for kind, count in Counter(fault.kind for fault in faults).items():
        print(f"| {kind} | {count - missed_by_kind[kind]} of {count} |")
    share = 1 - len(missed) / len(faults)
    counts = Counter(finding.severity for finding in clean)
    print(f"\nFound {share:.1%} of {len(faults)} (target 95%). Missed: {[fault.marks for fault in missed]}")
    print(
        f"Clean wiki: {counts['error']} errors (target 0), "
        f"{counts['warning']} warnings, {counts['hint']} hints"
    )
    print(f"lint takes {ratio:.1f} times as long as hashing every page, start-up included")
    return int(share < 0.95 or counts["error"] > 0)


if __name__ == "__main__":
    sys.exit(main())
