"""The neural parts, and their training."""
