"""The `check` step: the rules, and then a judge, read each passage against its quotes.

`cases.py` says what must be judged on a page, `judge.py` rules on each case, and `gate.py` notes the
rulings on the passages. `run.py` gives a model's failed passages their one repair.
"""
