"""Pages as resources."""

from urllib.parse import quote

from citewiki.core.records.tasks import Json
from citewiki.interfaces.mcp.pagination import Paged, items_from, text_from
from citewiki.interfaces.mcp.read_tools import Text
from citewiki.interfaces.mcp.toolbox import BadArgumentsError, Call
from citewiki.store.vault import Vault

TEMPLATE = "citewiki://page/{+path}"
_PREFIX = TEMPLATE.partition("{")[0]
_OFFSET = "?offset="
_PER_LIST = 200


class Listing(Paged):
    catalog: list[tuple[str, str]]
    """Paths and titles."""


def listing(call: Call, cursor: str | None) -> Listing:
    index = Vault(call.policy.root).layout.index
    pages = [(index, "Index"), *((card.path, card.title) for card in call.wiki.catalog())]
    shown, next_offset = items_from(pages, _offset(cursor or "0"), _PER_LIST)
    return Listing(catalog=shown, next_offset=next_offset)


def uri_of(path: str) -> str:
    return _PREFIX + quote(path)


def page_at(call: Call, uri: str) -> Text:
    """`uri` has had its percent signs decoded."""
    if not uri.startswith(_PREFIX):
        raise BadArgumentsError(f"A page's address starts with {_PREFIX}")
    name, _, offset = uri.removeprefix(_PREFIX).partition(_OFFSET)
    markdown, next_offset = text_from(call.wiki.show(name), _offset(offset or "0"))
    return Text(markdown=markdown, next_offset=next_offset)


def as_markdown(part: Json, uri: str) -> str:
    """A long page ends with the address of its rest."""
    rest = (
        part["next_offset"]
        and f" The page goes on at {uri.partition(_OFFSET)[0]}{_OFFSET}{part['next_offset']}"
    )
    return f"{part['markdown']}\n<!-- {part['notice']}{rest or ''} -->\n"


def _offset(text: str) -> int:
    if not (text.isdecimal() and len(text) < 12):
        raise BadArgumentsError(f"{text!r} is no cursor or offset that this server gave.")
    return int(text)
