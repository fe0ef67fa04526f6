"""Giving an agent many tasks in one turn, in as few bytes as possible."""
