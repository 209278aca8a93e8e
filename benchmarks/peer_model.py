"""The peer's encode and answer stages: PyG's `GRetriever` at the paper's settings."""

import io
import math
import time
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any, NamedTuple

import torch
from torch_geometric.data import Batch, Data
from torch_geometric.llm.models import LLM, GRetriever
from torch_geometric.nn import TransformerConv
from torch_geometric.nn.models.basic_gnn import BasicGNN

from models.precision import fast_dtype

NEW_TOKENS = 32
_WIDTH, _LAYERS, _HEADS = 1024, 4, 4


class Retrieved(NamedTuple):
    question: str
    subgraph: Data
    text: str  # the subgraph as CSV


class Generated(NamedTuple):
    prompt_tokens: int
    new_tokens: int
    first_token_ms: float  # the least that any tuning could bring it to


class _GraphTransformer(BasicGNN):  # type: ignore[misc]
    supports_edge_weight, supports_edge_attr = False, True

    def init_conv(self, in_channels: int, out_channels: int, **options: Any) -> TransformerConv:
        return TransformerConv(in_channels, out_channels // _HEADS, heads=_HEADS, **options)


class PeerModel:
    def __init__(self, llm: str, text_width: int, device: torch.device) -> None:
        # PyG picks the device by whether the parameters would fit on the GPUs.
        place = {"n_gpus": 1} if device.type == "cuda" else {"num_params": math.inf}
        warnings.filterwarnings("ignore", "LLM is being used on CPU|HuggingFace model .* chat template")
        with redirect_stdout(io.StringIO()):
            # With no system prompt it uses the paper's prompt, and cuts the subgraph's text to 512 tokens.
            wrapped = LLM(llm, dtype=fast_dtype(device), **place)
        torch.manual_seed(0)
        gnn = _GraphTransformer(text_width, _WIDTH, _LAYERS, norm="batch_norm", edge_dim=text_width)
        # No adapter costs what a merged one does. PyG's `use_lora` would also turn the LLM into float32.
        self._model = GRetriever(wrapped, gnn, use_lora=False).eval()

    def answer(self, batch: Sequence[Retrieved]) -> Generated:
        began = time.perf_counter()
        passes: list[tuple[int, float]] = []  # through the LLM, one for each new token

        def note(_module: object, _arguments: object, options: dict[str, Any], _output: object) -> None:
            if not passes and self._model.llm.device.type == "cuda":
                torch.cuda.synchronize()
            prompt = options.get("inputs_embeds")
            passes.append((0 if prompt is None else prompt.shape[1], (time.perf_counter() - began) * 1000))

        graphs = Batch.from_data_list([one.subgraph for one in batch])
        with self._model.llm_generator.register_forward_hook(note, with_kwargs=True):
            self._model.inference(
                [f"Question: {one.question}\nAnswer: " for one in batch],
                graphs.x,
                graphs.edge_index,
                graphs.batch,
                graphs.edge_attr,
                [one.text for one in batch],
                max_out_tokens=NEW_TOKENS,
            )
        return Generated(passes[0][0], len(passes), passes[0][1])
