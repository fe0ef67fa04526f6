"""`lint` checks the wiki's health, and `verify` checks the vault's integrity.

The lint rules are in `rules/`. Each one reads a `Site` and yields `Problem`s, which `findings.py` turns into
the findings that a user sees.
"""
