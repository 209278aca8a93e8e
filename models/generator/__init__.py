"""Questions with known readings, written out of a graph itself."""
