"""Changes to page records that need no model: assigning, pruning and withdrawing."""
