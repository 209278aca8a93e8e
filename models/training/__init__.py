"""Teaching the models one graph."""
