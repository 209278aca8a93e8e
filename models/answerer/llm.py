"""The frozen base LLM, and LoRA-adapted views of it that share its weights."""

import copy
import re
from collections.abc import Sequence
from itertools import chain
from string import ascii_uppercase
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.pytorch_utils import Conv1D

from models.precision import fast_dtype

ANSWER_CUE = "\nAnswer:"
_ADAPTED_SHARE = 1 / 3  # of the layers, from the top


class LanguageModel:
    """Any causal model of the hub or in a folder. Nothing changes it once loaded, so threads may share it."""

    def __init__(self, name: str, device: torch.device) -> None:
        self.name, self.device = name, device
        dtype = fast_dtype(device)
        self.model: Any = AutoModelForCausalLM.from_pretrained(name, dtype=dtype, use_safetensors=True)
        self.model.to(device).eval().requires_grad_(False)
        # With special tokens split, "<|im_end|>" in a question or a name is spelt out like any other text.
        self._tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
        self.start = [token for token in self._tokenizer.encode("") if token == self._tokenizer.bos_token_id]
        self.letters = [self.tokens(f"{ANSWER_CUE} {letter}")[-1] for letter in ascii_uppercase]
        if len(set(self.letters)) < len(ascii_uppercase):
            raise ValueError(f"The tokenizer of {name} has no token of its own for each capital letter.")
        self.letter_vectors = self.embed(self.letters).float()  # (26, width)
        self.width = self.letter_vectors.shape[1]

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def embed(self, tokens: Sequence[int]) -> Tensor:
        vectors: Tensor = self.model.get_input_embeddings()(torch.tensor(tokens, device=self.device))
        return vectors

    def letter_logits(self, states: Tensor) -> Tensor:
        """(..., width) -> (..., 26): the only rows of the LM head that constrained decoding needs."""
        head = self.model.get_output_embeddings()
        bias = None if head.bias is None else head.bias[self.letters].float()
        return nn.functional.linear(states.float(), head.weight[self.letters].float(), bias)

    def adapted(self) -> nn.Module:
        """The decoder with a new LoRA adapter, in modules of its own around the shared weights.

        No adapter is ever switched on or off, so none can leak into another's pass, and each is freed
        with its view.
        """
        decoder = self.model.base_model
        shared = {id(tensor): tensor for tensor in chain(decoder.parameters(), decoder.buffers())}
        view: nn.Module = copy.deepcopy(decoder, shared)
        depths = {
            name: int(depth[1])
            for name, module in view.named_modules()
            if isinstance(module, nn.Linear | Conv1D) and (depth := re.search(r"\.(\d+)\.", name))
        }
        layers = max(depths.values()) + 1
        targets = [
            name for name, depth in depths.items() if layers - depth <= max(layers * _ADAPTED_SHARE, 2)
        ]
        transposed = isinstance(view.get_submodule(targets[0]), Conv1D)
        config = LoraConfig(r=8, lora_alpha=16, target_modules=targets, fan_in_fan_out=transposed)
        inject_adapter_in_model(config, view)
        for parameter in view.parameters():
            if parameter.requires_grad:  # small updates would vanish in bfloat16
                parameter.data = parameter.data.float()
        return view.eval()

    @torch.no_grad()
    def continue_line(self, prompt: str, limit: int) -> str:
        """The base model's greedy continuation, up to the end of the line or `limit` tokens."""
        tokens = torch.tensor([self.start + self.tokens(prompt)], device=self.device)
        cache, written = None, list[int]()
        while len(written) < limit and "\n" not in self._tokenizer.decode(written):
            output = self.model.base_model(input_ids=tokens, cache=cache, use_cache=True)
            tokens = self.model.get_output_embeddings()(output.last_hidden_state[:, -1:]).argmax(-1)
            if int(tokens) in self._tokenizer.all_special_ids:
                break
            cache = output.cache
            written.append(int(tokens))
        return str(self._tokenizer.decode(written)).partition("\n")[0]
