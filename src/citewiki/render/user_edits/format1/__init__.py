"""Finding a person's text in a page file that format 1 laid out.

That layout cannot be made again for comparison. A whole generated line is known by its fingerprint, and a
passage inside an edited line by its statement. Format 1 kept no deletions, so none is found here.
"""
