"""Fetching what is not a plain file: a web address, or the commit messages of a repository."""
