"""A view as HTML. The server and the static site share these templates, this stylesheet and these scripts."""
