"""Makes tests/release/vaults/format-1-names.tar.gz, in which format 1 fused some names and kept others apart.

Run it as tools/format1_vault.py is run. The sources are fiction, and the model is scripted.
"""

import os
import tarfile
import tempfile
from pathlib import Path

from support import scripted
from support.cli_driver import Driver

ARCHIVE = Path(__file__).parents[1] / "tests/release/vaults/format-1-names.tar.gz"
NOTES = {
    "Andrea Keller": ("entity", "Andrea Keller keeps the lighthouse."),
    "Andreas Keller": ("entity", "Andreas Keller steers the ferry."),
    "anger": ("concept", "The crew showed anger at the delay."),
    "Angers": ("entity", "Angers is the home town of the cook."),
    "Calorie": ("concept", "A calorie is a unit of energy."),
    "Calories": ("concept", "Calories are counted in the galley."),
    "Lukas Weber": ("entity", "Lukas Weber mends the nets."),
    "Luka Weber": ("entity", "Luka Weber paints the hull."),
    "Cookie": ("concept", "A cookie is baked on Sundays."),
    "Brownie": ("concept", "A brownie is baked on Mondays."),
    "Brownies": ("concept", "Brownies are the young scouts on board."),
    "Orlo Works": ("entity", "Orlo Works builds the pumps."),
    "Orlo Foundry": ("entity", "Orlo Foundry casts the valves."),
    "Tarn Mills": ("entity", "Tarn Mills grinds the flour."),
}


def read(given):
    name = given["source"]["title"]
    subject = {"name": name, "type": NOTES[name][0]}
    prose = [sentence for sentence in given["sentences"] if "kind" not in sentence]
    claims = [{"sentences": [sentence["n"]], "about": [name]} for sentence in prose]
    return {"subjects": [subject], "claims": claims}


def fill(vault):
    vault("init", "--no-git")
    files = []
    for number, (name, (_, text)) in enumerate(NOTES.items()):
        path = f"raw/note-{number:02}.md"
        vault.write(path, f"---\ntitle: {name}\n---\n{text}\n")
        files.append(path)
    scripted.ingest(vault, *files, read=read)
    vault("split", "Luka Weber", "Lukas Weber")
    vault("merge", "Brownies", "Brownie")
    vault("split", "Brownie", "Brownies")
    vault("merge", "Orlo Foundry", "Orlo Works")
    vault("alias", "Orlo Works", "Orlo Yards")
    vault("rename", "Tarn Mills", "Tarn Millers")
    for path in ("wiki/concepts/Calories.md", "wiki/entities/Andrea Keller.md"):
        vault.write(path, vault.read(path) + "\nMy own remark.\n")


def main():
    os.environ["CITEWIKI_LOCAL"] = "off"
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        vault = Driver(Path(folder) / "vault")
        fill(vault)
        with tarfile.open(ARCHIVE, "w:gz") as archive:
            archive.add(vault.root, "vault", filter=without_cache)


def without_cache(member):
    return (
        None if ".citewiki" in member.name else member.replace(uid=0, gid=0, uname="", gname="", deep=False)
    )


if __name__ == "__main__":
    main()
