"""RDF in and out: `read` turns files and bodies into documents, and `write` turns a graph into bytes."""
