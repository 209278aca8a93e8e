"""Readings: small queries, built only from what the graph holds, that it can execute and prove."""
