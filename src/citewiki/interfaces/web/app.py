"""The ASGI app. It must stand behind the guard, which says whose each request is."""

import pkgutil
from importlib import import_module
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from citewiki.interfaces.web import screens
from citewiki.interfaces.web.errors import handle_errors
from citewiki.interfaces.web.jobs import Jobs
from citewiki.interfaces.web.security_middleware import SecurityMiddleware
from citewiki.wiki import Wiki


def create_app(owner: Wiki) -> FastAPI:
    """Each request opens the vault of `owner` anew, as its own user and with the same model."""
    app = FastAPI(
        title="citewiki",
        version=version("citewiki"),
        description="Each route answers as the command of its name does with --json.",
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.owner, app.state.jobs = owner, Jobs()
    for found in pkgutil.iter_modules(screens.__path__):
        module = import_module(f"{screens.__name__}.{found.name}")
        for name in ("router", "api"):
            if hasattr(module, name):
                app.include_router(getattr(module, name))
    app.mount("/static", StaticFiles(packages=[("citewiki.operations.html", "static")]))
    app.add_middleware(SecurityMiddleware)
    handle_errors(app)
    return app
