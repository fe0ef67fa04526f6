"""How the pipeline respects closed sources: whom it writes for, and what it shows the user who runs it.

The hiding itself is done by `store/view/restricted_view.py`.
"""
