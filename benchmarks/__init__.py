"""Measurements of speed and of abstention. None of this is installed."""
