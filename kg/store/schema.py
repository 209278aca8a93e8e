"""The stored format. A change to it takes a new FORMAT_VERSION and a migration from every earlier one."""

FORMAT_VERSION = 2

_FEEDBACK = """CREATE TABLE feedback (
        graph INTEGER NOT NULL,
        id TEXT NOT NULL,          -- a digest of the question
        question TEXT NOT NULL,
        answers TEXT NOT NULL,     -- a JSON list
        correct BOOLEAN NOT NULL,
        PRIMARY KEY (graph, id)
    )"""

# What takes a directory in each earlier format to the next.
MIGRATIONS = {1: (_FEEDBACK,)}

# {bytes} and {clustered} are all that a database has to fill in its own way.
TABLES = (
    "CREATE TABLE store_format (version INTEGER NOT NULL)",
    """CREATE TABLE graphs (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        incarnation TEXT NOT NULL UNIQUE,  -- random, so a later graph of the same name has another
        version BIGINT NOT NULL,           -- counts the writes that changed the set of triples
        replacements BIGINT NOT NULL,      -- counts the times that it was replaced whole
        terms INTEGER NOT NULL,
        triples BIGINT NOT NULL
    )""",
    """CREATE TABLE terms (
        graph INTEGER NOT NULL,
        id INTEGER NOT NULL,      -- dense from 0 in each graph, and never reused
        digest {bytes} NOT NULL,
        written TEXT NOT NULL,    -- in N-Triples syntax
        PRIMARY KEY (graph, id)
    ) {clustered}""",
    "CREATE UNIQUE INDEX terms_by_digest ON terms (graph, digest)",
    """CREATE TABLE sources (
        graph INTEGER NOT NULL,
        id INTEGER NOT NULL,      -- from 1
        name TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        PRIMARY KEY (graph, id),
        UNIQUE (graph, name)
    )""",
    """CREATE TABLE statements (
        graph INTEGER NOT NULL,
        s INTEGER NOT NULL,
        p INTEGER NOT NULL,
        o INTEGER NOT NULL,
        context INTEGER NOT NULL,  -- the term that names its RDF graph, or -1
        source INTEGER NOT NULL,   -- or 0
        PRIMARY KEY (graph, s, p, o, context, source)
    ) {clustered}""",
    "CREATE INDEX statements_by_source ON statements (graph, source) WHERE source <> 0",
    """CREATE TABLE changes (
        graph INTEGER NOT NULL,
        version BIGINT NOT NULL,
        added {bytes} NOT NULL,    -- s, p, o of each triple, as little-endian 32-bit integers
        removed {bytes} NOT NULL,
        PRIMARY KEY (graph, version)
    )""",
    """CREATE TABLE embeddings (
        model TEXT NOT NULL,
        digest {bytes} NOT NULL,   -- of the text
        vector {bytes} NOT NULL,   -- little-endian 16-bit floats
        PRIMARY KEY (model, digest)
    )""",
    _FEEDBACK,
)

# Each connection's own, so that a write is a few statements over sets. Not part of the format.
SCRATCH_TABLES = (
    """CREATE TEMPORARY TABLE staged (
        s INTEGER, p INTEGER, o INTEGER, context INTEGER, source INTEGER,
        PRIMARY KEY (s, p, o, context, source)
    ) {clustered}""",
)
