"""What RDFS, OWL and common modelling idioms make of the stated triples."""
