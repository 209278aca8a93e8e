"""Models with random weights, and cases of made-up words, so that nothing need be downloaded."""

import math
import random
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    BertConfig,
    LlamaConfig,
    PreTrainedConfig,
    PreTrainedTokenizerFast,
)

from models.case import Case, Option

LLAMA_8B: dict[str, Any] = {
    "vocab_size": 128_256,
    "hidden_size": 4096,
    "intermediate_size": 14_336,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
}
TINY_LLAMA: dict[str, Any] = {
    "vocab_size": 2048,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
}
MINI_LM: dict[str, Any] = {
    "vocab_size": 30_522,
    "hidden_size": 384,
    "intermediate_size": 1536,
    "num_hidden_layers": 6,
    "num_attention_heads": 12,
}
TINY_BERT: dict[str, Any] = {
    "vocab_size": 2048,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}

_FIXED_TOKENS = ("[PAD]", "[UNK]", "[BOS]", "[EOS]", "\n", ":", ".", ",", *ascii_uppercase)
_WORDS = 2000  # every vocabulary has these
_EDGES, _OPTIONS = 20, 4


def save_llm(folder: Path, shape: dict[str, Any], device: torch.device) -> str:
    """It has no end-of-text token, so that it writes as many tokens as it is allowed."""
    config = LlamaConfig(**shape, eos_token_id=None, dtype=torch.bfloat16)
    return _save(folder, AutoModelForCausalLM, config, device)


def save_embedder(folder: Path, shape: dict[str, Any]) -> str:
    return _save(folder, AutoModel, BertConfig(**shape, dtype=torch.float32), torch.device("cpu"))


def random_case(rng: random.Random, question_words: int = 16) -> Case:
    """A tree with four readings. Its texts are new, so that no cache helps."""

    def words(count: int) -> str:
        return " ".join(f"w{rng.randrange(_WORDS)}" for _ in range(count))

    relations = [words(2) for _ in range(_OPTIONS)]
    edges = tuple((rng.randrange(node), rng.choice(relations), node) for node in range(1, _EDGES + 1))
    options = tuple(
        Option(words(14), math.log(0.5) * rank, (source, target), (target,))
        for rank, (source, _, target) in enumerate(edges[:_OPTIONS], start=1)
    )
    names = tuple(words(4) for _ in range(_EDGES + 1))
    return Case(words(question_words), names, edges, options, options[-1].prior)


def _save(folder: Path, kind: Any, config: PreTrainedConfig, device: torch.device) -> str:
    torch.manual_seed(0)
    with device:
        kind.from_config(config, dtype=config.dtype).save_pretrained(folder)
    _tokenizer(config.vocab_size).save_pretrained(folder)
    return str(folder)


def _tokenizer(size: int) -> PreTrainedTokenizerFast:
    """One token for each word, mark or line break."""
    tokens = [*_FIXED_TOKENS, *(f"w{i}" for i in range(size - len(_FIXED_TOKENS)))]
    tokenizer = Tokenizer(models.WordLevel({token: i for i, token in enumerate(tokens)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"\w+|[^ ]"), "removed", invert=True)
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]", bos_token="[BOS]", eos_token="[EOS]"
    )
