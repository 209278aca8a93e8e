"""`python -m benchmarks.gpu` checks CUDA against the CPU, trains, and times encode and answer.

The weights are random, at Llama-3.1-8B's shape. docs/performance.md gives the method.
"""

import gc
import math
import random
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, TypeVar

import torch
import typer
from torch_geometric.data import Data
from transformers.utils.logging import disable_progress_bar

from benchmarks import stand_ins
from benchmarks.agreement import TOLERANCE, relative_errors
from benchmarks.peer_model import Generated, PeerModel, Retrieved
from benchmarks.timing import figure, print_table, side_by_side, timed
from models.answerer import Answerer, LanguageModel, fit
from models.answerer.prompt import write_prompt
from models.case import Case
from models.embedder import Embedder
from models.precision import fast_dtype

T = TypeVar("T")
R = TypeVar("R")

_WARM_UP = 2  # rounds, or training steps


def main(
    tiny: Annotated[bool, typer.Option(help="Use tiny models on the CPU, only to try this script.")] = False,
    rounds: Annotated[int, typer.Option(min=1, help="Timed calls at each batch size.")] = 20,
    batch: Annotated[int, typer.Option(min=2, help="Questions in a batch.")] = 32,
) -> None:
    """Check CUDA against the CPU, train, and time encode and answer against GRetriever.inference."""
    if not (tiny or torch.cuda.is_available()):
        sys.exit("PyTorch finds no GPU. To try the script on the CPU, give --tiny.")
    disable_progress_bar()
    device = torch.device("cpu" if tiny else "cuda")
    where = "Tiny shapes on the CPU" if tiny else f"Llama-3.1-8B's shape on {torch.cuda.get_device_name()}"
    print(f"{where}, in {fast_dtype(device)}; torch {torch.__version__}. Times are median (p95).")
    with TemporaryDirectory() as folder:
        bert = stand_ins.save_embedder(
            Path(folder, "bert"), stand_ins.TINY_BERT if tiny else stand_ins.MINI_LM
        )
        llama = stand_ins.save_llm(Path(folder, "tiny"), stand_ins.TINY_LLAMA, device)
        _check(llama, bert, device)
        if not tiny:
            llama = stand_ins.save_llm(Path(folder, "large"), stand_ins.LLAMA_8B, device)
        _measure(llama, Embedder(bert, device), device, _WARM_UP + rounds, batch)


def _check(llm: str, embedder: str, device: torch.device) -> None:
    errors = relative_errors(llm, embedder, device)
    rows = [{"part": part, "relative error": f"{error:.1e}"} for part, error in errors.items()]
    print_table("Against the CPU", rows)
    if apart := [part for part, error in errors.items() if not error <= TOLERANCE]:
        sys.exit(f"Over {TOLERANCE:.0%} from the CPU's results: {'; '.join(apart)}.")


def _measure(llm: str, embedder: Embedder, device: torch.device, rounds: int, batch: int) -> None:
    rng = random.Random(1)
    work = {
        size: [[stand_ins.random_case(rng) for _ in range(size)] for _ in range(rounds)]
        for size in (1, batch)
    }
    _release_memory()
    answerer = Answerer.fresh(LanguageModel(llm, device), embedder)
    print_table("Training", [_train(answerer, [stand_ins.random_case(rng) for _ in range(16)])])
    ours = {size: _laps(_our_stages(answerer), batches)[1] for size, batches in work.items()}
    our_tokens = len(write_prompt(answerer.llm, work[1][0][0]).tokens)
    del answerer  # so that the GPU need hold only one LLM
    _release_memory()

    peer, rows = PeerModel(llm, embedder.width, device), []
    for size, batches in work.items():
        generated, peers = _laps(peer.answer, [[_for_peer(c, embedder) for c in cases] for cases in batches])
        rows.append(_row(size, ours[size], peers, our_tokens, generated))
    print_table("Encode and answer, against GRetriever.inference", rows)


def _train(answerer: Answerer, cases: list[Case]) -> dict[str, str]:
    before, losses, clock = answerer.tensors(), list[float](), list[float]()

    def note(_share: float, loss: float) -> None:
        losses.append(loss)
        clock.append(time.perf_counter())

    fit(answerer, [(case, frozenset({1})) for case in cases], math.inf, note, steps=_WARM_UP + 1)
    still = [name for name, tensor in answerer.tensors().items() if tensor.equal(before[name])]
    if not all(map(math.isfinite, losses)) or any("lora" in name or "projector" in name for name in still):
        sys.exit(f"Training failed. The losses were {losses}, and these did not change: {still}")
    on_gpu = answerer.llm.device.type == "cuda"
    return {
        "steps": str(len(losses)),
        "last loss": figure(losses[-1]),
        "last step, ms": figure((clock[-1] - clock[-2]) * 1000),
        "peak GPU memory, GB": figure(torch.cuda.max_memory_reserved() / 1e9) if on_gpu else "none",
    }


def _our_stages(answerer: Answerer) -> Callable[[list[Case]], object]:
    """Both ways end by reading numbers back from the device, so its work is done when the clock stops."""

    @torch.no_grad()
    def run(cases: list[Case]) -> object:
        tokens = [answerer.encode(case) for case in cases]
        if len(cases) == 1:
            return answerer.choose(cases[0], tokens[0])
        return torch.stack(answerer.logits(cases, tokens)).softmax(1).tolist()

    return run


def _for_peer(case: Case, embedder: Embedder) -> Retrieved:
    """The same subgraph, as `retrieval_via_pcst` would hand it over."""
    sources, relations, targets = zip(*case.edges, strict=True)
    subgraph = Data(
        x=torch.from_numpy(embedder.embed(case.nodes)),
        edge_index=torch.tensor([sources, targets]),
        edge_attr=torch.from_numpy(embedder.embed(relations)),
    )
    table = [("node_id", "node_attr"), *enumerate(case.nodes), (), ("src", "edge_attr", "dst"), *case.edges]
    return Retrieved(case.question, subgraph, "".join(",".join(map(str, row)) + "\n" for row in table))


def _laps(run: Callable[[T], R], batches: Sequence[T]) -> tuple[list[R], list[float]]:
    laps = [timed(run, batch) for batch in batches][_WARM_UP:]
    return [result for result, _ in laps], [ms for _, ms in laps]


def _row(
    size: int, ours: list[float], peers: list[float], our_tokens: int, generated: list[Generated]
) -> dict[str, str]:
    return {
        "batch": str(size),
        **side_by_side(ours, peers),
        "peer's first token, ms": figure(median(one.first_token_ms for one in generated)),
        "our questions/s": figure(1000 * size / median(ours)),
        "peer's questions/s": figure(1000 * size / median(peers)),
        "our text tokens": str(our_tokens),
        "peer's tokens": f"{generated[0].prompt_tokens} + {generated[0].new_tokens} new",
    }


def _release_memory() -> None:
    gc.collect()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()


if __name__ == "__main__":
    typer.run(main)
