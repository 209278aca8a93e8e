"""How the shipped weights are made: `python -m models.pretraining`."""
