"""Answering a question with a language model.

`run.py` leads through the steps. In `rounds.py` the model reads the pages and passages of `material.py`, and
the facts about the collection in `records.py`, until it answers or `budget.py` ends its reading. The gate
then checks each passage that `reuse.py` does not find judged already.
"""
