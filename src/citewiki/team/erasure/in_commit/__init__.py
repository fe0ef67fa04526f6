"""The part of an erasure that is one commit. These modules only stage changes in its transaction."""
