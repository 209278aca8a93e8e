"""The parts of a SPARQL query."""
