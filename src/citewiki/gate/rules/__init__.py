"""One file for each thing that a statement could invent. A rule gives a reason, or None."""
