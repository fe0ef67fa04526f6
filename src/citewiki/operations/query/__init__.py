"""Reading the wiki: search, answers, checks and listings. Only saving an answer changes a page.

`asker.py` is the entry point. A question goes through `gather.py`, which finds the quotes, and `answer.py`.
That has a model write the answer (`model_answer/`), or picks the best quotes (`pick_quotes.py`).
"""
