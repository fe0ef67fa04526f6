"""Small models that run on the CPU, from the extra `local`. Importing this package loads none of them."""

from citewiki.llm.encoders.hub import HubModel, WeightsUnavailableError
from citewiki.llm.encoders.session import Encoder, is_installed

__all__ = ["Encoder", "HubModel", "WeightsUnavailableError", "is_installed"]
