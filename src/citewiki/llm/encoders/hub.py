"""Downloads a model's files from the Hugging Face hub, once for each user."""

import hashlib
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from citewiki.core.errors import CitewikiError

_VERIFIED_MARKER = "checked"
"""An empty file in a model's folder, which says that the checksums have been verified."""


@dataclass(frozen=True)
class HubModel:
    """A model on the hub, pinned to one revision."""

    repository: str
    revision: str
    checksums: Mapping[str, str]
    """The SHA-256 of each file. A graph holds byte offsets, so no other copy of the weights will do."""
    megabytes: int
    graph: str
    """The name of its ONNX graph in `graphs/`, which tools/export_graph.py writes."""

    @property
    def name(self) -> str:
        return self.repository.rpartition("/")[2]

    @property
    def folder(self) -> Path:
        """The folder for its files. It is outside the hub's own cache, whose links onnxruntime refuses."""
        models = os.environ.get("CITEWIKI_MODELS") or user_cache_path("citewiki", appauthor=False) / "models"
        return Path(models).expanduser() / f"{self.name}-{self.revision[:8]}"


class WeightsUnavailableError(CitewikiError):
    """A local model's files could not be downloaded or loaded."""

    code = "weights-unavailable"

    def __init__(self, model: HubModel, cause: str) -> None:
        super().__init__(
            f"The local model {model.repository} is not available: {cause.rstrip('.')}. "
            f"Run again when the model hub can be reached, or put its {' and '.join(model.checksums)} "
            f"into {model.folder}"
        )


def fetch(model: HubModel) -> Path:
    """Return the folder with the model's verified files. Once they are there, the network is not used."""
    marker = model.folder / _VERIFIED_MARKER
    if marker.exists() and not _missing_files(model):
        return model.folder
    try:
        model.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(model.folder / "lock"):
            _download_missing_files(model)
            _verify_checksums(model)
            marker.touch()
    except OSError as error:
        raise WeightsUnavailableError(model, str(error)) from error
    return model.folder


def mark_unverified(model: HubModel) -> None:
    """Make the next `fetch` verify the files again, and replace those that are damaged."""
    (model.folder / _VERIFIED_MARKER).unlink(missing_ok=True)


def _missing_files(model: HubModel) -> list[str]:
    return [name for name in model.checksums if not (model.folder / name).exists()]


def _download_missing_files(model: HubModel) -> None:
    names = _missing_files(model)
    if not names:
        return
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    print(f"Fetching {model.repository} ({model.megabytes} MB, once) into {model.folder}", file=sys.stderr)
    for name in names:
        try:
            hf_hub_download(model.repository, name, revision=model.revision, local_dir=model.folder)
        except Exception as error:  # The errors of the hub's client and of its transports share no base.
            first_line = str(error).partition("\n")[0]
            raise WeightsUnavailableError(model, first_line or repr(error)) from error


def _verify_checksums(model: HubModel) -> None:
    for name, expected in model.checksums.items():
        path = model.folder / name
        with path.open("rb") as file:
            actual = hashlib.file_digest(file, "sha256").hexdigest()
        if actual != expected:
            path.unlink()
            raise WeightsUnavailableError(model, f"{name} had the wrong checksum, and was removed")
