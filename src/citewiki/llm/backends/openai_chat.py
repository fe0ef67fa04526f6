"""The client for chat completions. It keeps the fingerprint that shows which server software answered."""

from typing import Any

from openai.types.chat import ChatCompletion
from pydantic_ai.models.openai import OpenAIChatModel


class FingerprintingClient(OpenAIChatModel):
    def _process_provider_details(self, response: ChatCompletion) -> dict[str, Any]:
        details = super()._process_provider_details(response) or {}
        return {**details, "system_fingerprint": response.system_fingerprint}
