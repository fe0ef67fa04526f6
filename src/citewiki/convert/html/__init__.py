"""Reading HTML as a browser shows it, for web pages, books, mail, notebooks and Markdown.

`reader.read_html` is the way in. It finds the formulas, applies the style sheets, and then walks the page.
"""
