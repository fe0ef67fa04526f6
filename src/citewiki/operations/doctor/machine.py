"""What is installed."""

import hashlib
import platform
import re
import shutil
import subprocess
from importlib import metadata

from citewiki.llm.encoders import HubModel, embedding, entailment, is_installed, people, relevance
from citewiki.llm.encoders.session import is_turned_off
from citewiki.operations.doctor.checks import Found
from citewiki.store.index.health import SQLITE_VERSION, find_missing_sqlite_feature

_MODELS = (embedding.MODEL, relevance.MODEL, entailment.MODEL, people.MODEL)
_REQUIREMENT = re.compile(r"([\w.-]+).*extra == ['\"](?!all['\"])([\w-]+)")


def python() -> Found:
    found = f"Python {platform.python_version()} with SQLite {SQLITE_VERSION}"
    error = find_missing_sqlite_feature()
    if error:
        return "problem", f"{found} cannot hold the index ({error}). Install a Python with FTS5 and JSON."
    return "ok", f"{found}, citewiki {metadata.version('citewiki')}"


def git() -> Found:
    if shutil.which("git") is None:
        return "note", "git is not installed, so a wiki keeps no history. Install it to have one."
    done = subprocess.run(["git", "--version"], capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        return "problem", f"git does not run ({done.stderr.strip()}). Install it again."
    return "ok", done.stdout.strip()


def extras() -> Found:
    needs = [own.groups() for own in map(_REQUIREMENT.match, metadata.requires("citewiki") or ()) if own]
    missing = sorted({extra for package, extra in needs if not _has(package)})
    present = ", ".join(sorted({extra for _, extra in needs}.difference(missing))) or "none"
    if not missing:
        return "ok", present
    install = f'pip install ".[{",".join(missing)}]"'
    return "note", f"Installed: {present}. For the others, run this in citewiki's folder: {install}"


def weights() -> Found:
    if not is_installed():
        return "ok", "Not used: " + ("CITEWIKI_LOCAL is off" if is_turned_off() else "no extra 'local'")
    if damaged := [file for model in _MODELS for file in _damaged(model)]:
        return "problem", f"Wrong checksum: {', '.join(damaged)}. Delete each, and it is fetched again."
    absent = [own for own in _MODELS if not all((own.folder / name).exists() for name in own.checksums)]
    if not absent:
        return "ok", f"{len(_MODELS)} local models in {_MODELS[0].folder.parent}"
    names = ", ".join(f"{model.name} ({model.megabytes} MB)" for model in absent)
    return "note", (
        f"Not fetched yet: {names}. Each comes from the model hub when it is first needed. "
        f"With no network, copy {absent[0].folder.parent} from another machine, or set CITEWIKI_LOCAL=off."
    )


def _has(package: str) -> bool:
    return any(metadata.distributions(name=package))


def _damaged(model: HubModel) -> list[str]:
    damaged = []
    for name, expected in model.checksums.items():
        if (path := model.folder / name).exists():
            with path.open("rb") as file:
                damaged += [str(path)] * (hashlib.file_digest(file, "sha256").hexdigest() != expected)
    return damaged
