"""Ingesting what lands in a folder."""
