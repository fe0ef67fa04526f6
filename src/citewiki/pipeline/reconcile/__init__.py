"""The `reconcile` step: finding where sources disagree.

1. `neighbours.py` finds pairs of close quotes, by the words in `words.py` and the score in `closeness.py`.
2. `series.py` leaves out values of different days, and `groups.py` joins the best pairs into groups.
3. `compare.py` asks about the groups, with the task in `task.py`.
4. `verdicts.py` checks each finding, and `record_conflicts.py` enters it among the known conflicts.
"""
