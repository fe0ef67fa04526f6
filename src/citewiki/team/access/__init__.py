"""Users, their tokens and roles, and who may see a source.

`role_check.py` guards each method of the facade. The view that hides closed sources from a user is
`store/view/restricted_view.py`.
"""
