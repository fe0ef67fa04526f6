"""The steps of `reconcile`: finding close quotes, grouping them, asking, and recording the verdicts."""
