"""Reading PDF files, which hold placed characters and shapes in place of paragraphs and tables.

`document.py` leads through a file and `pages.py` through one page, from its objects to glyphs, rows of
glyphs, and lines of text. `layout.py` then makes blocks of the lines of all pages.
"""
