BEGIN TRANSACTION;
CREATE TABLE changes (
        graph INTEGER NOT NULL,
        version BIGINT NOT NULL,
        added BLOB NOT NULL,    -- s, p, o of each triple, as little-endian 32-bit integers
        removed BLOB NOT NULL,
        PRIMARY KEY (graph, version)
    );
INSERT INTO "changes" VALUES(1,1,X'000000000100000002000000000000000100000003000000000000000100000004000000000000000100000005000000000000000100000006000000060000000100000000000000',X'');
CREATE TABLE embeddings (
        model TEXT NOT NULL,
        digest BLOB NOT NULL,   -- of the text
        vector BLOB NOT NULL,   -- little-endian 16-bit floats
        PRIMARY KEY (model, digest)
    );
INSERT INTO "embeddings" VALUES('ones',X'E0A026604A43E43E0D0379C458B49A1A',X'003C');
INSERT INTO "embeddings" VALUES('ones',X'27C35E6E9373877F29E562464E46497E',X'003C');
INSERT INTO "embeddings" VALUES('ones',X'DE7379702E8B2B6A0A021B55EB2BEEB5',X'003C');
INSERT INTO "embeddings" VALUES('ones',X'C54EFD770E4DD86D29EB355C8490DB5A',X'003C');
INSERT INTO "embeddings" VALUES('ones',X'D7FFD31972CE714128DC72BEC5FC1DAD',X'003C');
CREATE TABLE feedback (
        graph INTEGER NOT NULL,
        id TEXT NOT NULL,          -- a digest of the question
        question TEXT NOT NULL,
        answers TEXT NOT NULL,     -- a JSON list
        correct BOOLEAN NOT NULL,
        PRIMARY KEY (graph, id)
    );
INSERT INTO "feedback" VALUES(1,'38bc97b0d3b150f1','Who is it?','["a"]',1);
CREATE TABLE graphs (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        incarnation TEXT NOT NULL UNIQUE,  -- random, so a later graph of the same name has another
        version BIGINT NOT NULL,           -- counts the writes that changed the set of triples
        replacements BIGINT NOT NULL,      -- counts the times that it was replaced whole
        terms INTEGER NOT NULL,
        triples BIGINT NOT NULL
    );
INSERT INTO "graphs" VALUES(1,'g','eabf103af32b6aaff182d704e55226fa',1,0,8,6);
CREATE TABLE sources (
        graph INTEGER NOT NULL,
        id INTEGER NOT NULL,      -- from 1
        name TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        PRIMARY KEY (graph, id),
        UNIQUE (graph, name)
    );
INSERT INTO "sources" VALUES(1,1,'sample','c201813564d9e455298bd403');
CREATE TABLE statements (
        graph INTEGER NOT NULL,
        s INTEGER NOT NULL,
        p INTEGER NOT NULL,
        o INTEGER NOT NULL,
        context INTEGER NOT NULL,  -- the term that names its RDF graph, or -1
        source INTEGER NOT NULL,   -- or 0
        PRIMARY KEY (graph, s, p, o, context, source)
    ) WITHOUT ROWID;
INSERT INTO "statements" VALUES(1,0,1,2,-1,1);
INSERT INTO "statements" VALUES(1,0,1,3,-1,1);
INSERT INTO "statements" VALUES(1,0,1,4,-1,1);
INSERT INTO "statements" VALUES(1,0,1,5,-1,1);
INSERT INTO "statements" VALUES(1,0,1,6,7,1);
INSERT INTO "statements" VALUES(1,6,1,0,7,1);
CREATE TABLE store_format (version INTEGER NOT NULL);
INSERT INTO "store_format" VALUES(2);
CREATE TABLE terms (
        graph INTEGER NOT NULL,
        id INTEGER NOT NULL,      -- dense from 0 in each graph, and never reused
        digest BLOB NOT NULL,
        written TEXT NOT NULL,    -- in N-Triples syntax
        PRIMARY KEY (graph, id)
    ) WITHOUT ROWID;
INSERT INTO "terms" VALUES(1,0,X'03AB9E361D83F074F06D5FE217B0D134','<http://e.test/a>');
INSERT INTO "terms" VALUES(1,1,X'56ECAEE9646663EB958E402A4F3082D3','<http://e.test/p>');
INSERT INTO "terms" VALUES(1,2,X'C25B95EF5336DFF24B35287E189FB004','"Zoë\n"');
INSERT INTO "terms" VALUES(1,3,X'CE44757DF96C629B0D080460216AC61E','"chat"@fr');
INSERT INTO "terms" VALUES(1,4,X'1B9B7C5A10092612B79226CB9A127332','"left"@en--ltr');
INSERT INTO "terms" VALUES(1,5,X'4935E68FE3AA0F2DBD6510455F379210','"007"^^<http://www.w3.org/2001/XMLSchema#integer>');
INSERT INTO "terms" VALUES(1,6,X'33CC77AD100E61FFC73E0BD86D75F106','_:bc201813564d9e455298bd403n0');
INSERT INTO "terms" VALUES(1,7,X'10E87D6639BA208C8C30AAFF785998B5','<http://e.test/g>');
CREATE UNIQUE INDEX terms_by_digest ON terms (graph, digest);
CREATE INDEX statements_by_source ON statements (graph, source) WHERE source <> 0;
COMMIT;
