"""The text that several commands print, for a person or an agent at a terminal."""
