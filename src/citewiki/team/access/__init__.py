"""Users, their tokens, and who may see a source."""
