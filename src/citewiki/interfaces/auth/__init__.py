"""This package authenticates each HTTP request to the web reader, the API and MCP. It denies by default."""

from citewiki.interfaces.auth.address import Address
from citewiki.interfaces.auth.middleware import AuthMiddleware, user_of
from citewiki.interfaces.auth.server import serve

__all__ = ["Address", "AuthMiddleware", "serve", "user_of"]
