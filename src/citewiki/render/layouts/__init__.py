"""The layout of each type of page. `page_types.lay_out` chooses among them."""
