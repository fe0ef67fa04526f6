"""The wiki as an agent's memory: notes go in, and briefings come out."""
