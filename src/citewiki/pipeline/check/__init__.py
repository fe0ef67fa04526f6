"""The `check` step: the rules, and then a judge, read each passage against its quotes."""
