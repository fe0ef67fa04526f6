"""Fetching a model's files from the Hugging Face hub, once for each user."""

import hashlib
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from citewiki.core.errors import CitewikiError


@dataclass(frozen=True)
class HubModel:
    repository: str
    revision: str
    checksums: Mapping[str, str]
    """The SHA-256 of each file. A graph holds byte offsets, so no other copy of the weights will do."""
    megabytes: int
    graph: str
    """A file in `graphs/`, written by tools/export_graph.py."""

    @property
    def name(self) -> str:
        return self.repository.rpartition("/")[2]

    @property
    def folder(self) -> Path:
        """A plain folder, since onnxruntime refuses the links of the hub's own cache."""
        models = os.environ.get("CITEWIKI_MODELS") or user_cache_path("citewiki", appauthor=False) / "models"
        return Path(models).expanduser() / f"{self.name}-{self.revision[:8]}"


class WeightsUnavailableError(CitewikiError):
    code = "weights-unavailable"

    def __init__(self, model: HubModel, cause: str) -> None:
        super().__init__(
            f"The local model {model.repository} is not available: {cause.rstrip('.')}. "
            f"Run again when the model hub can be reached, or put its {' and '.join(model.checksums)} "
            f"into {model.folder}"
        )


def fetch(model: HubModel) -> Path:
    """The folder that holds the model's checked files. Once they are there, the network is not used."""
    checked = model.folder / "checked"
    if checked.exists() and all((model.folder / name).exists() for name in model.checksums):
        return model.folder
    try:
        model.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(model.folder / "lock"):
            _download(model, [name for name in model.checksums if not (model.folder / name).exists()])
            _check(model)
            checked.touch()
    except OSError as error:
        raise WeightsUnavailableError(model, str(error)) from error
    return model.folder


def discard(model: HubModel) -> None:
    """Have the next `fetch` check the files again, and replace those that are damaged."""
    (model.folder / "checked").unlink(missing_ok=True)


def _download(model: HubModel, names: list[str]) -> None:
    if not names:
        return
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    print(f"Fetching {model.repository} ({model.megabytes} MB, once) into {model.folder}", file=sys.stderr)
    for name in names:
        try:
            hf_hub_download(model.repository, name, revision=model.revision, local_dir=model.folder)
        except Exception as error:  # The errors of the hub's client and of its transports share no base.
            raise WeightsUnavailableError(model, str(error).partition("\n")[0] or repr(error)) from error


def _check(model: HubModel) -> None:
    for name, expected in model.checksums.items():
        with (model.folder / name).open("rb") as file:
            actual = hashlib.file_digest(file, "sha256").hexdigest()
        if actual != expected:
            (model.folder / name).unlink()
            raise WeightsUnavailableError(model, f"{name} had the wrong checksum, and was removed")
