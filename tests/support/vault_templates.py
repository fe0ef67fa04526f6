"""Vaults that are built once, and put back as they were for each test that needs them."""

import copy
import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass
class _Template:
    folder: Path
    """It holds the vault, its inbox and the user's config."""
    snapshot: Path
    result: object
    """What the function that built it returned."""


class VaultTemplates:
    """A vault is restored at the path where it was built, since its sources and users are known by paths."""

    def __init__(self, tmp_path_factory):
        self._tmp_path_factory = tmp_path_factory
        self._templates = {}

    def restore(self, monkeypatch, build, *arguments):
        """Return the result of `build(root, *arguments)`, with all files as that call left them."""
        template = self._templates.get((build, arguments))
        folder = template.folder if template else self._tmp_path_factory.mktemp("template") / "case"
        monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
        if template:
            shutil.rmtree(folder)
            shutil.copytree(template.snapshot, folder)
        else:
            result = build(folder / "vault", *arguments)
            snapshot = shutil.copytree(folder, folder.with_name("snapshot"))
            template = _Template(folder, snapshot, result)
            self._templates[build, arguments] = template
        return copy.deepcopy(template.result)
