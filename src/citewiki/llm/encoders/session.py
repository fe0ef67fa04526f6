"""Running a transformer encoder with onnxruntime."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from importlib.resources import files
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from citewiki.core.errors import MissingExtraError
from citewiki.llm.encoders.hub import HubModel, WeightsUnavailableError, discard, fetch

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

Text = str | tuple[str, str]

_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_BATCH_TOKENS = 512


def is_installed() -> bool:
    """Whether the local models can be used: the extra is there, and CITEWIKI_LOCAL is not "off"."""
    return not is_turned_off() and all(map(find_spec, _LIBRARIES))


def is_turned_off() -> bool:
    return os.environ.get("CITEWIKI_LOCAL", "").strip().lower() == "off"


class Encoder:
    """A model that is fetched and loaded when it is first asked something."""

    def __init__(self, model: HubModel, *, side_by_side: bool = False) -> None:
        """With `side_by_side` each text gets one core, which suits `run_each` on short texts."""
        self.model, self._side_by_side = model, side_by_side

    def run(self, texts: Sequence[Text]) -> list["NDArray[numpy.float32]"]:
        """The graph's output for each text or pair, in order. Nothing is cut: the caller keeps them short."""
        if not texts:
            return []
        tokenizer, session = self._loaded
        import numpy

        encodings = tokenizer.encode_batch(list(texts))
        wanted = [expected.name for expected in session.get_inputs()]
        outputs: dict[int, NDArray[numpy.float32]] = {}
        for batch in _batches([len(encoding.ids) for encoding in encodings]):
            rows = [encodings[index] for index in batch]
            feed = {
                "input_ids": [row.ids for row in rows],
                "attention_mask": [row.attention_mask for row in rows],
                "token_type_ids": [row.type_ids for row in rows],
            }
            (output,) = session.run(None, {name: numpy.array(feed[name], dtype="int64") for name in wanted})
            outputs.update(zip(batch, output, strict=True))
        return [outputs[index] for index in range(len(texts))]

    def token_counts(self, texts: Sequence[str]) -> list[int]:
        """Without the two tokens that frame each text."""
        return [len(encoding.ids) - 2 for encoding in self._loaded[0].encode_batch(list(texts))]

    def run_each(self, texts: Sequence[Text], most_tokens: int) -> Iterator["NDArray[numpy.float32]"]:
        """The output for each text's start. In an 8-bit graph, texts of one batch would alter each other."""
        if not texts:
            return
        tokenizer, session = self._loaded
        import numpy

        def run(ids: list[int]) -> Any:
            row = numpy.array([[*ids[:-1][: most_tokens - 1], ids[-1]]], dtype="int64")
            feed = {"input_ids": row, "attention_mask": numpy.ones_like(row), "token_type_ids": row * 0}
            return session.run(None, feed)[0][0]

        with ThreadPoolExecutor(_threads() or os.cpu_count()) as pool:
            yield from pool.map(run, [encoding.ids for encoding in tokenizer.encode_batch(list(texts))])

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        if not is_installed():
            raise MissingExtraError(f"The local model {self.model.name}", "local")
        folder = fetch(self.model)
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = 1 if self._side_by_side else _threads()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(folder))
        graph = files(__package__).joinpath("graphs", self.model.graph).read_bytes()
        try:
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Both libraries raise bare exceptions.
            discard(self.model)
            raise WeightsUnavailableError(self.model, f"its files could not be loaded ({error})") from error
        tokenizer.truncation = tokenizer.padding = None
        return tokenizer.compile(), session


def _threads() -> int:
    """0 lets onnxruntime take one for each core."""
    wish = os.environ.get("OMP_NUM_THREADS", "")
    return int(wish) if wish.isdecimal() else 0


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Indexes of texts that are equally long, so that nothing is padded and no output needs a mask."""
    by_length: dict[int, list[int]] = {}
    for index, length in enumerate(lengths):
        by_length.setdefault(length, []).append(index)
    for length, indexes in by_length.items():
        size = max(1, _BATCH_TOKENS // max(1, length))
        yield from (indexes[start : start + size] for start in range(0, len(indexes), size))
