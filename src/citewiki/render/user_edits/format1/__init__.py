"""Extracting a person's edits from a page file that format 1, the first stored format, laid out.

That layout cannot be made again for comparison. A whole generated line is known by its fingerprint
(`fingerprints.py`), and a passage inside an edited line by its statement (`passages.py`). With these,
`body.py` cuts the file into chunks, and `extract.py` makes notes of those that are a person's. Format 1 kept
no deletions, so none is found here.
"""
