"""`python -m benchmarks.speed FOLDER...` times graphask and PyG's G-Retriever side by side, on the CPU.

docs/performance.md gives the method.
"""

import os
import sys
import time
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from app.loading import load_models
from app.settings import Settings
from benchmarks.timing import print_table
from kg.catalog import Catalog
from kg.errors import GraphaskError

_LARGE_EDGES, _LARGE_INSTANCES = 100_000, 3


def main(
    folders: Annotated[list[Path], typer.Argument(help="Each holds graph* and dev*.jsonl files.")],
    questions: Annotated[int, typer.Option(min=1, help="Of each folder.")] = 32,
    peer_seconds: Annotated[
        float, typer.Option(min=0, help="After this long on a folder, and 3 questions, the peer stops.")
    ] = 12,
) -> None:
    """Time graphask through HTTP against PyG's G-Retriever, and print the tables."""
    if not (find_spec("pcst_fast") and find_spec("pandas")):
        sys.exit("The peer is not installed. Run: pip install --no-binary pcst_fast --editable '.[bench]'")
    try:
        with TemporaryDirectory() as data:
            fixed = {"device": "cpu", "host": "127.0.0.1", "port": 0, "require_key": False}
            settings = Settings.load(data=data, log_level="info", log_format="text", **fixed)
            _measure(settings, folders, questions, peer_seconds)
    except GraphaskError as error:
        sys.exit(str(error))


def _measure(settings: Settings, folders: list[Path], questions: int, peer_seconds: float) -> None:
    began = time.monotonic()
    models = load_models(settings)

    import torch

    from benchmarks.peer_model import PeerModel
    from benchmarks.race import Race
    from benchmarks.server import serving
    from benchmarks.solvers import check_pcst_fast, compare_solvers, random_instance
    from benchmarks.workload import inputs, prepare

    def announce(step: str) -> None:
        print(f"{time.monotonic() - began:4.0f} s  {step}", file=sys.stderr)

    check_pcst_fast()
    for folder in folders:
        inputs(folder)  # a mistyped last folder should not fail minutes from now
    workloads, alone, crowds, rivals, solvers = [], [], [], [], []
    with Catalog(settings.data) as catalog:
        for folder in folders:
            announce(f"storing and embedding {folder}")
            workloads.append(prepare(folder, questions, catalog, models))
    announce("loading the peer and starting the server")
    peer = PeerModel(settings.llm, models.embedder.width, models.device)
    with serving(settings) as client:
        for workload in workloads:
            announce(f"{workload.name}: graphask")
            race = Race(client, workload)
            alone.append(race.alone())
            crowds += list(race.in_a_crowd())
            announce(f"{workload.name}: the peer")
            rivals += list(race.against(peer, models.embedder, peer_seconds))
    announce("the PCST solvers")
    for workload in workloads:
        solvers += list(
            compare_solvers(workload.name, (question.instance for question in workload.questions))
        )
    large = (random_instance(_LARGE_EDGES, seed) for seed in range(_LARGE_INSTANCES))
    solvers += list(compare_solvers("random", large))
    announce("done")

    libraries = ", ".join(f"{name} {version(name)}" for name in ("torch", "torch-geometric", "pcst_fast"))
    print(f"{settings.embedder} and {settings.llm} in {models.llm.model.dtype}; {libraries}.")
    print(f"{os.cpu_count()} cores, {torch.get_num_threads()} threads. Times are median (p95).")
    print_table("graphask through HTTP", alone)
    print_table("Against G-Retriever", rivals)
    print_table("PCST against pcst_fast", solvers)
    print_table("Concurrent clients", crowds)


if __name__ == "__main__":
    typer.run(main)
