"""Reads OpenDocument content: the text, lists, tables and drawings that texts and slides share."""
