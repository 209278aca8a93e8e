"""The HTTP API, the command line, and the five stages in order."""
