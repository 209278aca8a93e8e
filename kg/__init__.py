"""The knowledge graph: its store, its indexes, and the readings that it executes."""
