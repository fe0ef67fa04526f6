"""This package renders a view as HTML. The server and the static site share its templates and assets."""
