"""Taking over a wiki that was written freely, without changing a line of it."""
