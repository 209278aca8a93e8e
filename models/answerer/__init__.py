"""Encode and answer: a GNN turns the subgraph into tokens, and a LoRA-tuned LLM reads them."""

from models.answerer.answerer import Answerer
from models.answerer.fitting import fit
from models.answerer.llm import LanguageModel
from models.answerer.prose import Prose, write_prose

__all__ = ["Answerer", "LanguageModel", "Prose", "fit", "write_prose"]
