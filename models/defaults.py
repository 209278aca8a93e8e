"""The hub models that the shipped weights were trained for."""

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_LLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
