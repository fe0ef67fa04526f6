"""How the pipeline respects closed sources: whom it writes for, and what a user's view shows.

The hiding itself is done by `store/view/restricted_view.py`. Changes of access are in `team/access/`.
"""
