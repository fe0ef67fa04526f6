"""The text toolkit: sentences, languages, stems, names, dates, frontmatter and links. It holds no state."""
