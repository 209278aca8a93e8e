"""Bounds on what a document may cost to read. Each is far above real use."""

MAX_BODY_BYTES = 1 << 30  # after decompression; the default of `read_body`
MAX_FILE_BYTES = 64 << 30  # after decompression; the default of `read_file`
MAX_UNSTREAMED_BYTES = 128 << 20  # JSON, JSON-LD, CSV and TSV, which are held whole while they are read
MAX_STATEMENT_BYTES = 32 << 20  # read without giving a triple
MAX_LITERAL_CHARACTERS = 2_000_000  # fully escaped, this still fits pyoxigraph's 16 MiB token buffer
MAX_IRI_CHARACTERS = 65_536
MAX_NESTING = 256  # JSON values, XML elements, JSON-LD term definitions, Turtle triple terms
MAX_OPEN_BRACKETS = 500_000  # in Turtle, read without giving a triple
MAX_ENTITY_CHARACTERS = 4_096  # one XML entity, expanded
MAX_XML_GROWTH = 20  # times the document's own size, past the first MAX_STATEMENT_BYTES
