"""Whether a provider has retired a model, as far as the installed pydantic-ai knows. Nothing is sent."""

from collections.abc import Iterable
from datetime import date

from citewiki.llm.backends.calls import ModelUnavailableError
from citewiki.llm.backends.providers import PROVIDERS, Endpoint, open_client
from citewiki.llm.backends.specs import split_spec

_PROVIDERS_WITH_SCHEDULES = {"anthropic": "Anthropic", "openai": "OpenAI", "google": "Google"}


def retirement_notices(specs: Iterable[str]) -> list[str]:
    """Return a notice for each of these models that is retired, or is going to be."""
    notices = []
    for spec in dict.fromkeys(specs):
        notice = retirement_notice(spec)
        if notice:
            notices.append(notice)
    return notices


def retirement_notice(spec: str) -> str | None:
    """Say when the provider retires this model and what to use instead, or return None if it does not."""
    provider, model = split_spec(spec)
    if provider not in _PROVIDERS_WITH_SCHEDULES or not model:
        return None
    # Only a client has the model's whole profile. This one makes no request.
    endpoint = Endpoint(provider, model, address=PROVIDERS[provider].default_address or "", key="no-key")
    try:
        deprecation = open_client(endpoint).profile.get("deprecation")
    except ModelUnavailableError:
        # The first call reports what is wrong with the environment.
        return None
    if deprecation is None:
        return None

    company = _PROVIDERS_WITH_SCHEDULES[provider]
    day = deprecation.retirement_date
    if day is None:
        notice = f"{endpoint.name} is deprecated, and {company} is going to retire it."
    elif day > date.today():
        notice = f"{endpoint.name} will be retired by {company} on {day}."
    else:
        notice = f"{endpoint.name} was retired by {company} on {day}."
    if deprecation.rerouted_to:
        notice += f" From then on, {deprecation.rerouted_to} answers in its place."
    if deprecation.replacement:
        return f"{notice} Choose another model, such as {provider}:{deprecation.replacement}."
    return f"{notice} Choose another model: see {deprecation.source_url}"
