"""This package lists what changed in the wiki, and picks what is most worth reading. It calls no model."""
