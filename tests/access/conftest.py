import pytest


@pytest.fixture
def add_user(vault):
    """Return a function that adds a user, and returns their token."""

    def add(name, role="reader", *groups, expires=None):
        options = [f"--group={group}" for group in groups]
        if expires:
            options.append(f"--expires={expires}")
        return vault("users", "add", name, "--role", role, *options)["token"]

    return add
