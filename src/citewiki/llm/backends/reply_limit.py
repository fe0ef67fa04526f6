"""Sending a reply's limit of tokens in a form that the server takes."""

import re

from pydantic_ai.settings import ModelSettings

from citewiki.llm.backends.providers import PROVIDERS, Endpoint

_LOWEST_LIMIT = 1_000
_NAMES_THE_LIMIT = re.compile(r"max_?(completion|output)?_?tokens|in the completion", re.IGNORECASE)
_NAMES_A_COUNT = re.compile(r"\d{4}")


class ReplyLimit:
    def __init__(self, endpoint: Endpoint) -> None:
        # Many compatible servers know only `max_tokens`, and ignore OpenAI's `max_completion_tokens`.
        self._sends_both_names = (
            endpoint.provider == "openai" and endpoint.address != PROVIDERS["openai"].default_address
        )
        self._highest: int | None = None

    def settings(self, tokens: int | None) -> ModelSettings:
        if tokens is None:
            return ModelSettings()
        tokens = min(tokens, self._highest or tokens)
        if self._sends_both_names:
            return ModelSettings(max_tokens=tokens, extra_body={"max_tokens": tokens})
        return ModelSettings(max_tokens=tokens)

    def give_way(self, rejected: ModelSettings, complaint: str) -> bool:
        """Prepare another try after the server has rejected these settings. Return whether there is one."""
        if not _NAMES_THE_LIMIT.search(complaint):
            return False
        if "extra_body" in rejected and not _NAMES_A_COUNT.search(complaint):
            self._sends_both_names = False
            return True
        lower = rejected.get("max_tokens", 0) // 2
        if lower < _LOWEST_LIMIT:
            return False
        self._highest = min(lower, self._highest or lower)
        return True
