"""The part of an erasure that follows its commit, and that any command finishes after a kill."""
