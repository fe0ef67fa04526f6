"""Which embedding model the user has chosen."""

import os
from collections.abc import Callable
from importlib.util import find_spec

from citewiki.core.errors import MissingExtraError
from citewiki.llm import encoders
from citewiki.llm.backends.providers import ProviderModel
from citewiki.llm.backends.specs import split_spec
from citewiki.llm.budget import Budget
from citewiki.llm.embedders.base import Embedder
from citewiki.llm.embedders.local import LocalEmbedder
from citewiki.llm.embedders.provider import ProviderEmbedder
from citewiki.store import config
from citewiki.store.history.spending import Spending
from citewiki.store.vault import Vault

LOCAL = "local"
OFF = "off"
_PROVIDERS = ("openai", "google", "azure", "ollama")
_LIBRARIES = ("numpy", "tiktoken")
"""pydantic-ai imports tiktoken for its OpenAI embeddings."""


def chosen_embedder(vault: Vault) -> tuple[str, str | None]:
    """Return the model's name and its address. A saved address belongs to the saved model alone."""
    from_environment = os.environ.get("CITEWIKI_EMBEDDINGS", "").strip()
    if from_environment:
        return from_environment, None
    settings = config.saved(vault)
    return settings.get("embeddings", LOCAL), settings.get("embeddings-url")


def has_embedder(vault: Vault) -> bool:
    """Return whether search by meaning is turned on."""
    spec, _ = chosen_embedder(vault)
    return encoders.is_installed() if spec == LOCAL else spec != OFF


def check_spec(spec: str) -> None:
    """Raise unless this can be the value of the setting `embeddings`."""
    provider, model = split_spec(spec)
    if spec not in (LOCAL, OFF) and not (provider in _PROVIDERS and model):
        forms = ", ".join(f"{name}:MODEL" for name in _PROVIDERS)
        raise config.BadSettingError(
            f"embeddings must be one of: {LOCAL}, {OFF}, {forms}. "
            "For any OpenAI-compatible server, use openai:MODEL and set embeddings-url."
        )


def open_embedder(
    vault: Vault, budget: Budget, *, work: str, on_spending: Callable[[Spending], None] | None = None
) -> Embedder | None:
    """Return the chosen model, or None if search by meaning is off. `work` names it in the spending."""
    if not has_embedder(vault):
        return None
    spec, address = chosen_embedder(vault)
    if spec == LOCAL:
        return LocalEmbedder()
    check_spec(spec)
    if not all(find_spec(library) for library in _LIBRARIES):
        raise MissingExtraError("Search with a provider's embeddings", "embeddings")
    provider, name = split_spec(spec)
    timeout = config.saved(vault).get("timeout", config.ModelConfig.timeout)
    model = ProviderModel(provider, name, address, timeout)
    return ProviderEmbedder(vault, model, budget, timeout=timeout, work=work, on_spending=on_spending)
