"""What changed, and what of it is most worth a person's time. It calls no model."""
