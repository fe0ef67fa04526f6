"""Embeddings from a provider or a local server, under the vault's privacy settings and the cost cap."""

import time
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import anyio

from citewiki.core.errors import CitewikiError
from citewiki.core.records.ids import derive_id
from citewiki.core.records.tasks import Usage
from citewiki.llm.backends.calls import (
    CallError,
    ModelUnavailableError,
    NoReplyInTimeError,
    TransientError,
    UnreachableError,
)
from citewiki.llm.backends.providers import ProviderModel
from citewiki.llm.budget import Budget, UnknownPriceError
from citewiki.llm.embedders.base import Matrix
from citewiki.llm.outbound import Outbound, is_local
from citewiki.llm.prices import price
from citewiki.store.history import spending
from citewiki.store.vault import Vault

if TYPE_CHECKING:
    from pydantic_ai.embeddings import EmbeddingResult

_InputType = Literal["query", "document"]

_TEXTS_PER_CALL = 96
"""Google takes at most 100."""
_FRAMING_TOKENS = 16
"""An allowance for the marks and the task prefix that a model puts around each text."""
_QUESTION_TIMEOUT = 30
"""A person waits for a search, and its keywords give results without the provider."""
_LONGEST_WAIT = 60


class CostCapError(CitewikiError):
    code = "cost-cap"

    def __init__(self, model: str) -> None:
        super().__init__(f"The next call to {model} would pass the cost cap.")


class ProviderEmbedder:
    """The `Embedder` that is reached over HTTP. It makes one call at a time."""

    def __init__(
        self,
        vault: Vault,
        model: ProviderModel,
        budget: Budget,
        *,
        timeout: float,
        work: str,
        on_spending: Callable[[spending.Spending], None] | None,
    ) -> None:
        self._vault = vault
        self._model = model
        self._budget = budget
        self._timeout = timeout
        self._work = work
        self._on_spending = on_spending
        self._endpoint = replace(model.endpoint(), address_setting="embeddings-url")
        # Two servers may give one name to different models.
        self.key = derive_id(model.name, self._endpoint.server, length=12)

    def local_only_sources(self, outbound: Outbound) -> set[str]:
        return set() if is_local(self._model.destination) else outbound.local_only

    def sendable(self, outbound: Outbound, texts: Sequence[str], source: str | None) -> list[str]:
        return outbound.sendable_texts(texts, source)

    def embed_sentences(self, texts: Sequence[str]) -> Matrix:
        import numpy

        matrices = []
        for start in range(0, len(texts), _TEXTS_PER_CALL):
            matrices.append(self._call_with_retries(texts[start : start + _TEXTS_PER_CALL]))
        return numpy.concatenate(matrices)

    def embed_questions(self, texts: Sequence[str]) -> Matrix:
        try:
            return self._call(texts, "query", min(self._timeout, _QUESTION_TIMEOUT))
        except CallError as error:
            raise self._final_error(error) from None

    def _call_with_retries(self, texts: Sequence[str]) -> Matrix:
        tries = 0
        while True:
            tries += 1
            try:
                return self._call(texts, "document", self._timeout)
            except TransientError as error:
                wait = 2 ** (tries - 1) if error.wait is None else error.wait
                if tries >= error.tries or wait > _LONGEST_WAIT:
                    raise self._final_error(error) from None
                time.sleep(wait)
            except CallError as error:
                raise self._final_error(error) from None

    def _final_error(self, error: CallError) -> CitewikiError:
        """A server's message may quote its input, so the users of a team's server do not get it."""
        if isinstance(error, UnreachableError):
            return error.unavailable
        cause = "its call failed" if self._vault.actor else error.cause
        return ModelUnavailableError(self._model.name, cause, "Try again, or check the setting embeddings.")

    def _call(self, texts: Sequence[str], input_type: _InputType, timeout: float) -> Matrix:
        Outbound(self._vault).check(self._model.destination)
        worst_case = self._reserve(texts)
        try:
            with anyio.from_thread.start_blocking_portal() as portal:
                result = portal.call(self._request, texts, input_type, timeout)
        except CallError as error:
            if error.may_be_billed:
                self._settle(Usage(calls=1), worst_case)
            raise
        self._settle(Usage(calls=1, prompt_tokens=result.usage.input_tokens), worst_case)
        return _unit_vectors(result, len(texts))

    async def _request(
        self, texts: Sequence[str], input_type: _InputType, timeout: float
    ) -> "EmbeddingResult":
        from citewiki.llm.backends.clients import embedding_client_for
        from citewiki.llm.backends.diagnosis import diagnose

        try:
            async with embedding_client_for(self._endpoint) as client:
                with anyio.fail_after(timeout):
                    return await client.embed(texts, input_type=input_type)
        except TimeoutError:
            raise NoReplyInTimeError(timeout) from None
        except Exception as error:
            # An odd response makes an SDK raise anything. The cause is dropped: it may quote the key.
            raise diagnose(error, self._endpoint, timeout) from None

    def _reserve(self, texts: Sequence[str]) -> float:
        """Return the most dollars that a call can cost, and raise if they do not fit under the cap."""
        budget = self._budget
        is_free = self._endpoint.provider == "ollama" and is_local(self._model.destination)
        if budget.cap is None or is_free:
            return 0
        # Each token holds at least one byte, but some tokenizers normalise the text first.
        text = "".join(texts)
        size = max(len(form.encode(errors="replace")) for form in (text, unicodedata.normalize("NFKC", text)))
        dollars = self._cost(Usage(calls=1, prompt_tokens=size + _FRAMING_TOKENS * len(texts)))
        if dollars is None:
            raise UnknownPriceError(self._model.name)
        if budget.used + dollars > budget.cap:
            raise CostCapError(self._model.name)
        return dollars

    def _settle(self, usage: Usage, worst_case: float) -> None:
        """Record a call. If the server does not count its tokens, the cap is charged the worst case."""
        dollars = self._cost(usage) if usage.prompt_tokens else None
        if worst_case:
            self._budget.used += worst_case if dollars is None else dollars
        spent = spending.Spending(self._model.name, usage, dollars)
        spending.keep_receipt(self._vault, replace(spent, work=self._work, month=spending.this_month()))
        if self._on_spending:
            self._on_spending(spent)

    def _cost(self, usage: Usage) -> float | None:
        """The price that the user gave is their language model's, so a list price comes first."""
        listed = price(self._model.name, usage)
        return self._budget.cost(self._model.name, usage) if listed is None else listed


def _unit_vectors(result: "EmbeddingResult", count: int) -> Matrix:
    import numpy

    bad_reply = CallError("it did not give one vector for each text", "Check the model's name.")
    try:
        matrix = numpy.array(result.embeddings, dtype="float32")
    except (TypeError, ValueError):
        raise bad_reply from None
    if matrix.ndim != 2 or len(matrix) != count or not matrix.size or not numpy.isfinite(matrix).all():
        raise bad_reply
    matrix /= numpy.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1e-12)
    return matrix
