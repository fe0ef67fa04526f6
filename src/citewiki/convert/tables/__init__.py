"""Turns tables into rows that can each be read alone, under one header row."""
