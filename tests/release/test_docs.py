"""The docs' links and source paths lead somewhere, and the tutorial runs."""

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


def test_the_source_paths_that_the_docs_name_exist():
    package = ROOT / "src/citewiki"
    code_folders = {"src", "tests", "tools", "benchmarks", "examples"}
    # A vault has a folder `text/` too, but the docs name no file in it.
    code_folders.update(folder.name for folder in package.iterdir() if folder.is_dir())
    paths = set()
    for file in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")):
        for path in re.findall(r"(?<=[` ])[a-z_]+/[\w./-]*(?=[` ])", file.read_text(encoding="utf-8")):
            is_source = path.partition("/")[0] in code_folders or path.endswith(".py")
            if is_source and "KIND" not in path:
                paths.add(path)

    assert "pipeline/run.py" in paths
    assert [path for path in sorted(paths) if not ((package / path).exists() or (ROOT / path).exists())] == []


def test_the_tutorial_runs(vault):
    shutil.copytree(ROOT / "examples/sources", vault.root / "raw", dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples/drafts", vault.root.parent / "examples/drafts")
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"))
    steps = re.findall(r"(?m)^citewiki (?!init)(.*)", "".join(blocks))
    assert len(steps) > 5
    for step in steps:
        vault.plain(*shlex.split(step, comments=True), status=int("exit status 1" in step))
