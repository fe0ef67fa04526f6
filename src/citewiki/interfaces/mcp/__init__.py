"""This package serves a vault over the Model Context Protocol.

Only `server` and `transports` need the extra `mcp`.
"""
