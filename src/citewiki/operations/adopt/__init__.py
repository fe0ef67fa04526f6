"""`adopt` takes over a wiki that was written without citewiki, and changes no line of it.

`survey.py` learns the wiki's layout, `create_vault.py` makes it a vault, and `audit.py` checks what its pages
say against its sources.
"""
