"""The first step of an erasure: finding the sources, their files and the words that identify them."""
