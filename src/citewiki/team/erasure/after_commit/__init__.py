"""The part of an erasure that follows its commit: cleaning `.citewiki/` and git's history.

The caller holds the vault's lock. Each step can be repeated, so the next command resumes after a crash.
"""
