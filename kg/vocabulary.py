"""The standard IRIs that carry meaning for us."""

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
FOAF = "http://xmlns.com/foaf/0.1/"
OBO = "http://www.geneontology.org/formats/oboInOwl#"
SCHEMA_ORG = ("https://schema.org/", "http://schema.org/")
DUBLIN_CORE = ("http://purl.org/dc/terms/", "http://purl.org/dc/elements/1.1/")

# Best first.
LABELS = (
    RDFS + "label",
    SKOS + "prefLabel",
    *(base + "name" for base in SCHEMA_ORG),
    FOAF + "name",
    *(base + "title" for base in DUBLIN_CORE),
)
SYNONYMS = (
    SKOS + "altLabel",
    SKOS + "hiddenLabel",
    *(base + "alternateName" for base in SCHEMA_ORG),
    FOAF + "nick",
    DUBLIN_CORE[0] + "alternative",
    *(OBO + f"has{scope}Synonym" for scope in ("Exact", "Related", "Narrow", "Broad")),
)
