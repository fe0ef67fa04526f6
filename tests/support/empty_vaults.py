"""The first step of a function for the `built_once` fixture."""

from support.cli_driver import Driver


def init_vault(root, *options):
    """Run `init` in this folder, and return the vault's driver."""
    vault = Driver(root)
    vault("init", *options)
    return vault
