"""One person's place in the wiki: what they have read, and the subjects that they follow or mute."""

from collections.abc import Iterable
from typing import Literal, get_args

from citewiki.core.errors import CitewikiError
from citewiki.core.records.pages import REDIRECT, Page
from citewiki.operations.digest.results import PageName
from citewiki.operations.digest.standing import Present
from citewiki.store.queries import change_events
from citewiki.store.queries.lookup import find_page, find_source
from citewiki.store.reading_marks import EVERYTHING, Marks
from citewiki.store.vault import Vault
from citewiki.store.view import View

Interest = Literal["follow", "mute", "normal"]


class BadInterestError(CitewikiError):
    code = "bad-interest"

    def __init__(self, interest: str) -> None:
        super().__init__(f"'{interest}' is none of {', '.join(get_args(Interest))}.")


class Reader:
    def __init__(self, vault: Vault, present: Present) -> None:
        marks = Marks(vault)
        self._read, self._present = marks.every("read"), present
        self.caught_up = self._read.get(EVERYTHING, "")
        interests = marks.every("interest")
        self.following, self.muted = (
            {page.id: page for own in interests if interests[own] == wanted and (page := present.page(own))}
            for wanted in ("follow", "mute")
        )

    def has_read(self, dated: change_events.DatedEvent) -> bool:
        return dated.time <= max(self.caught_up, self._read.get(dated.event.topic, ""))

    def has_read_original(self, source: str) -> bool:
        return source in self._read

    def follows(self, pages: Iterable[str]) -> Page | None:
        return self._among(pages, self.following)

    def mutes(self, pages: Iterable[str]) -> bool:
        return bool(self._among(pages, self.muted))

    def _among(self, pages: Iterable[str], chosen: dict[str, Page]) -> Page | None:
        present = filter(None, map(self._present.page, pages if chosen else ()))
        return next((page for page in present if page.id in chosen), None)


def names(pages: dict[str, Page]) -> list[PageName]:
    return sorted((PageName(own.title, own.path) for own in pages.values()), key=lambda own: own.path)


def set_interest(vault: Vault, view: View, name: str, interest: Interest) -> PageName:
    if interest not in get_args(Interest):
        raise BadInterestError(interest)
    page = find_page(vault, view, name)
    merged = [own.id for own in view.pages_of(page.id, REDIRECT)]
    Marks(vault).put("interest", [page.id, *merged], interest)
    return PageName(page.title, page.path)


def mark_read(vault: Vault, view: View, read: Iterable[str] | None) -> None:
    def topic(name: str) -> str:
        dated = change_events.find(view, name.encode(errors="replace").decode())
        return dated.event.topic if dated else find_source(vault, view, name).id

    Marks(vault).put("read", [EVERYTHING] if read is None else list(map(topic, read)), change_events.stamp())
