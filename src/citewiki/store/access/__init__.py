"""Who may use a vault and what it may reach: users and tokens, their reads, restrictions and origins.

`store/view/restricted.py` hides closed sources from a user, and `core/roles.py` says what each role may do.
"""
