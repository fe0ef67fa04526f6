"""Runs a transformer encoder with onnxruntime."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from citewiki.core.errors import MissingExtraError
from citewiki.llm.encoders.hub import HubModel, WeightsUnavailableError, fetch, mark_unverified

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

TextOrPair = str | tuple[str, str]

_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_TOKENS_PER_BATCH = 512
_LOG_ONLY_FATAL_ERRORS = 4


def is_installed() -> bool:
    """Return whether the local models can be used: the extra is installed, and they are not turned off."""
    return not is_turned_off() and all(find_spec(library) for library in _LIBRARIES)


def is_turned_off() -> bool:
    """Return whether the user has set CITEWIKI_LOCAL to "off"."""
    return os.environ.get("CITEWIKI_LOCAL", "").strip().lower() == "off"


@dataclass(frozen=True)
class _LoadedModel:
    """A model's tokenizer, and its inference session in onnxruntime."""

    tokenizer: Any
    session: Any


class Encoder:
    """A model that is downloaded and loaded on first use."""

    def __init__(self, model: HubModel, *, one_core_per_text: bool = False) -> None:
        """Set `one_core_per_text` for a model that is used through `run_each` on short texts."""
        self.model = model
        self._one_core_per_text = one_core_per_text

    def run(self, texts: Sequence[TextOrPair]) -> list["NDArray[numpy.float32]"]:
        """Return the output for each text, in order. Nothing is truncated, so the texts must be short."""
        if not texts:
            return []
        loaded = self._loaded
        import numpy

        encodings = loaded.tokenizer.encode_batch(list(texts))
        input_names = [graph_input.name for graph_input in loaded.session.get_inputs()]
        outputs: dict[int, NDArray[numpy.float32]] = {}
        for batch in _batches_of_equal_length([len(encoding.ids) for encoding in encodings]):
            rows = [encodings[index] for index in batch]
            inputs = {
                "input_ids": [row.ids for row in rows],
                "attention_mask": [row.attention_mask for row in rows],
                "token_type_ids": [row.type_ids for row in rows],
            }
            arrays = {name: numpy.array(inputs[name], dtype="int64") for name in input_names}
            (batch_output,) = loaded.session.run(None, arrays)
            outputs.update(zip(batch, batch_output, strict=True))
        return [outputs[index] for index in range(len(texts))]

    def token_counts(self, texts: Sequence[str]) -> list[int]:
        """Return the number of tokens in each text, without the two that mark its start and its end."""
        return [len(encoding.ids) - 2 for encoding in self._loaded.tokenizer.encode_batch(list(texts))]

    def run_each(self, texts: Sequence[TextOrPair], max_tokens: int) -> Iterator["NDArray[numpy.float32]"]:
        """Yield the output for the first `max_tokens` of each text.

        Each text runs alone, because in an 8-bit graph the texts of one batch alter each other's output.
        """
        if not texts:
            return
        loaded = self._loaded
        import numpy

        def run_one(token_ids: list[int]) -> Any:
            *body, end_token = token_ids
            row = numpy.array([[*body[: max_tokens - 1], end_token]], dtype="int64")
            arrays = {
                "input_ids": row,
                "attention_mask": numpy.ones_like(row),
                "token_type_ids": numpy.zeros_like(row),
            }
            return loaded.session.run(None, arrays)[0][0]

        encodings = loaded.tokenizer.encode_batch(list(texts))
        with ThreadPoolExecutor(_thread_limit() or os.cpu_count()) as pool:
            yield from pool.map(run_one, [encoding.ids for encoding in encodings])

    @cached_property
    def _loaded(self) -> _LoadedModel:
        if not is_installed():
            raise MissingExtraError(f"The local model {self.model.name}", "local")
        folder = fetch(self.model)
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.log_severity_level = _LOG_ONLY_FATAL_ERRORS
        options.intra_op_num_threads = 1 if self._one_core_per_text else _thread_limit()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(folder))
        graph = files(__package__).joinpath("graphs", self.model.graph).read_bytes()
        try:
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Both libraries raise bare exceptions.
            mark_unverified(self.model)
            raise WeightsUnavailableError(self.model, f"its files could not be loaded ({error})") from error
        tokenizer.padding = None
        tokenizer.truncation = None
        return _LoadedModel(tokenizer=tokenizer.compile(), session=session)


def _thread_limit() -> int:
    """Return the user's limit on threads, or 0, for which onnxruntime takes one thread for each core."""
    setting = os.environ.get("OMP_NUM_THREADS", "")
    return int(setting) if setting.isdecimal() else 0


def _batches_of_equal_length(lengths: list[int]) -> Iterator[list[int]]:
    """Yield the indexes of equally long texts, so that nothing is padded and no output needs a mask."""
    indexes_by_length: dict[int, list[int]] = {}
    for index, length in enumerate(lengths):
        indexes_by_length.setdefault(length, []).append(index)
    for length, indexes in indexes_by_length.items():
        batch_size = max(1, _TOKENS_PER_BATCH // max(1, length))
        for start in range(0, len(indexes), batch_size):
            yield indexes[start : start + batch_size]
