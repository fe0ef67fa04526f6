"""Checks of what is installed on this machine."""

import hashlib
import platform
import re
import shutil
import subprocess
from importlib import metadata

from citewiki.llm.encoders import HubModel, embedding, entailment, is_installed, people, relevance
from citewiki.llm.encoders.session import is_turned_off
from citewiki.operations.doctor.results import Diagnosis, note, ok, problem
from citewiki.store.index.health import SQLITE_VERSION, find_missing_sqlite_feature

_LOCAL_MODELS = (embedding.MODEL, relevance.MODEL, entailment.MODEL, people.MODEL)
_EXTRA_REQUIREMENT = re.compile(r"(?P<package>[\w.-]+).*extra == ['\"](?P<extra>[\w-]+)")


def check_python() -> Diagnosis:
    versions = f"Python {platform.python_version()} with SQLite {SQLITE_VERSION}"
    error = find_missing_sqlite_feature()
    if error:
        return problem(f"{versions} cannot hold the index ({error}). Install a Python with FTS5 and JSON.")
    return ok(f"{versions}, citewiki {metadata.version('citewiki')}")


def check_git() -> Diagnosis:
    if shutil.which("git") is None:
        return note("git is not installed, so a wiki keeps no history. Install it to have one.")
    process = subprocess.run(
        ["git", "--version"], capture_output=True, text=True, errors="replace", check=False
    )
    if process.returncode:
        return problem(f"git does not run ({process.stderr.strip()}). Install it again.")
    return ok(process.stdout.strip())


def check_extras() -> Diagnosis:
    extras = set()
    missing = set()
    for requirement in metadata.requires("citewiki") or ():
        match = _EXTRA_REQUIREMENT.match(requirement)
        if match is None or match["extra"] == "all":
            continue
        extras.add(match["extra"])
        if not any(metadata.distributions(name=match["package"])):
            missing.add(match["extra"])
    installed = ", ".join(sorted(extras - missing)) or "none"
    if not missing:
        return ok(installed)
    command = f'pip install ".[{",".join(sorted(missing))}]"'
    return note(f"Installed: {installed}. For the others, run this in citewiki's folder: {command}")


def check_weights() -> Diagnosis:
    """Check the files of the local models, without downloading any."""
    if not is_installed():
        reason = "CITEWIKI_LOCAL is off" if is_turned_off() else "the extra 'local' is not installed"
        return ok(f"Not used: {reason}")
    damaged_files = []
    for model in _LOCAL_MODELS:
        damaged_files += _find_damaged_files(model)
    if damaged_files:
        return problem(f"Wrong checksum: {', '.join(damaged_files)}. Delete each, and it is fetched again.")
    missing = [model for model in _LOCAL_MODELS if not _is_downloaded(model)]
    if not missing:
        return ok(f"{len(_LOCAL_MODELS)} local models in {_LOCAL_MODELS[0].folder.parent}")
    names = ", ".join(f"{model.name} ({model.megabytes} MB)" for model in missing)
    return note(
        f"Not fetched yet: {names}. Each comes from the model hub when it is first needed. "
        f"With no network, copy {missing[0].folder.parent} from another machine, or set CITEWIKI_LOCAL=off."
    )


def _is_downloaded(model: HubModel) -> bool:
    return all((model.folder / name).exists() for name in model.checksums)


def _find_damaged_files(model: HubModel) -> list[str]:
    damaged_files = []
    for name, expected_checksum in model.checksums.items():
        path = model.folder / name
        if not path.exists():
            continue
        with path.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
        if checksum != expected_checksum:
            damaged_files.append(str(path))
    return damaged_files
