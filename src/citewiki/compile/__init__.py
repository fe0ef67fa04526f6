"""From sources to pages: link, reconcile, plan, write, the gate, render and commit."""
