"""One request: whose it is, their wiki, and how to answer them."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from citewiki.core.records.progress import Report, unreported
from citewiki.core.roles import Role, may
from citewiki.interfaces.auth import user_of
from citewiki.interfaces.web.wiki import ReaderWiki
from citewiki.operations.html.addresses import Addresses
from citewiki.operations.html.environment import render
from citewiki.store.proposals import is_in_use
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.wiki import Wiki


@dataclass(frozen=True)
class Problem:
    code: str
    message: str


@dataclass(frozen=True)
class Failure:
    error: Problem


class RequestContext:
    addresses = Addresses()

    def __init__(self, request: Request) -> None:
        self.request = request
        self.user = user_of(request.scope)

    def open(self, report: Report = unreported) -> ReaderWiki:
        owner: Wiki = self.request.app.state.owner
        return ReaderWiki(owner.session.for_web_request(self.user, report))

    @cached_property
    def wiki(self) -> ReaderWiki:
        return self.open()

    @property
    def vault(self) -> Vault:
        return self.wiki.vault

    def reading(self) -> AbstractContextManager[View]:
        return self.wiki.reading()

    def may(self, role: Role) -> bool:
        return may(self.vault.actor, role)

    def render(self, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
        frame = {
            "served": True,
            "root": "/",
            "name": self.vault.root.name,
            "user": self.user,
            "may": self.may,
            "titled": self._titled,
            "here": self.request.url.path,
            "menu": self._menu(),
            "status": status,
        }
        return HTMLResponse(render(template, self.addresses, **frame | values), status)

    def go(self, address: str) -> RedirectResponse:
        return RedirectResponse(address, 303)

    def _titled(self, paths: list[str]) -> list[tuple[str, str]]:
        """Each path with its page's title. A file's name lacks the characters that no file system takes."""
        titled = []
        with self.reading() as view:
            for path in paths:
                page = view.page_at(path)
                titled.append((path, page.title if page else path.rpartition("/")[2].removesuffix(".md")))
        return titled

    def _menu(self) -> list[tuple[str, str]]:
        layout, link = self.vault.layout, self.addresses.link
        return [
            ("/", "Digest"),
            (link(layout.overview), "Overview"),
            (link(layout.index), "Index"),
            ("/graph", "Graph"),
            ("/ask", "Ask"),
            *[("/add", "Add")] * self.may("contributor"),
            ("/disagreements", "Disagreements"),
            *[("/review", "Review")] * (self.may("contributor") and is_in_use(self.vault)),
            ("/lint", "Lint"),
            *[("/spending", "Spending")] * self.may("admin"),
        ]


CurrentRequest = Annotated[RequestContext, Depends()]


def screen_router() -> APIRouter:
    return APIRouter(include_in_schema=False)


def api_router() -> APIRouter:
    return APIRouter(
        prefix="/api", responses={"default": {"model": Failure, "description": "It could not run."}}
    )
