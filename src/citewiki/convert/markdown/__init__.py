"""Reading Markdown as Obsidian shows it. `reader.markdown_blocks` is the way in."""
