"""Converting inputs into documents. The file formats themselves are in `citewiki.convert`."""
