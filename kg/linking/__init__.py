"""Linking: finding the things, values and numbers that a question mentions."""
