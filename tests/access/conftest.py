import pytest


@pytest.fixture
def token(vault):
    """Adds a user, and gives their token."""

    def add(name, role="reader", *groups, expires=None):
        options = [f"--group={group}" for group in groups] + [f"--expires={expires}"] * bool(expires)
        return vault("users", "add", name, "--role", role, *options)["token"]

    return add
