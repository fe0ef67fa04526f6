"""From entered sources to written pages. `run.py` names the steps in their order."""
