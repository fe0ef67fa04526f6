"""The SDK's own client, against the real process."""

import json
import os
import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


def over_stdio(vault, *flags, **options):
    arguments = ["-m", "citewiki", "mcp", "--vault", str(vault.root), *map(str, flags)]
    return Client(
        StdioServerParameters(command=sys.executable, args=arguments, env={**os.environ}), **options
    )


@contextmanager
def running(vault, *arguments):
    with vault.spawn(*arguments) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.communicate()


@contextmanager
def http_server(vault, *flags):
    with running(vault, "mcp", "--http", "--port", "0", "--json", *flags) as process:
        yield json.loads(process.stdout.readline())["url"]


@asynccontextmanager
async def over_http(url, token=None, **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client


async def call(client, tool, /, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refusal(client, tool, /, **arguments):
    """Call a tool that must fail, and return its message."""
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text
