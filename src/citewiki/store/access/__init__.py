"""Who may use a vault and what it may reach: users and tokens, their reads, restrictions and origins.

`store/view/restricted_view.py` hides closed sources, and `core/roles.py` says what each role may do.
"""
