"""The templates, and what each of them can call."""

from datetime import date
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from citewiki.operations.html.addresses import Addresses
from citewiki.operations.html.answer import typeset_answer
from citewiki.operations.html.markup.formulas import typeset_run
from citewiki.render.links import full_title
from citewiki.store.schema.wording import words_in
from citewiki.text.code_spans import split_runs
from citewiki.text.plurals import counted
from citewiki.text.sentences import shorten

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'"
)


def render(template: str, addresses: Addresses, **values: object) -> str:
    helpers = {
        "link": addresses.link,
        "asset": addresses.asset,
        "typeset_answer": partial(typeset_answer, addresses=addresses),
    }
    return _environment().get_template(template).render(**helpers, **values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("citewiki.operations.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"words": words_in("en"), "policy": POLICY}
    environment.filters |= {
        "counted": counted,
        "day": _day,
        "dollars": _dollars,
        "full_title": full_title,
        "runs": split_runs,
        "shorten": shorten,
        "thousands": "{:,}".format,
        "typeset_run": typeset_run,
        "zip": zip,
    }
    return environment


def _day(time: str) -> str:
    """Of an ISO date or time. A year or a month alone stays as it is."""
    try:
        day = date.fromisoformat(time[:10])
    except ValueError:
        return time
    return f"{day.day} {day:%B %Y}"


def _dollars(amount: float) -> str:
    return f"${amount:,.{4 if 0 < amount < 0.1 else 2}f}"
