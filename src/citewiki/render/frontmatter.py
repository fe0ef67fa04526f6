"""An alias of `user_edits/frontmatter.py`."""

from citewiki.render.user_edits.frontmatter import extract_properties

harvest_frontmatter = extract_properties
