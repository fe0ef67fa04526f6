"""The docs' links lead somewhere, and the tutorial runs."""

import re
import shlex
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]


def prose(file):
    return re.sub(r"(?s)```.*?```", "", file.read_text(encoding="utf-8"))


def anchors(file):
    headings = re.findall(r"(?m)^#+ (.*)", prose(file))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_no_link_is_dead():
    dead = []
    for file in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")):
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", prose(file))):
            target = file.parent / path if path else file
            if not target.exists() or (anchor and anchor not in anchors(target)):
                dead.append(f"{file.name}: {path}#{anchor}")
    assert dead == []


def test_the_tutorial_runs(vault):
    shutil.copytree(ROOT / "examples/sources", vault.root / "raw", dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples/drafts", vault.root.parent / "examples/drafts")
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"))
    steps = re.findall(r"(?m)^citewiki (?!init)(.*)", "".join(blocks))
    assert len(steps) > 5
    for step in steps:
        vault.plain(*shlex.split(step, comments=True), status=int("exit status 1" in step))
