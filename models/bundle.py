"""The loaded models, and for each graph the weights that are its own."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import torch

from kg.errors import BadInput
from kg.graph import Graph
from kg.readings.definitions import Definition
from models.answerer import Answerer, LanguageModel
from models.defaults import DEFAULT_EMBEDDER
from models.embedder import Embedder
from models.reader import Reader
from models.scorer.network import Scorer
from models.weights import SHIPPED, Manifest, load_weights, save_weights, stamp

PARTS = ("scorer", "answerer")


@dataclass(frozen=True)
class Trained:
    scorer: Scorer
    answerer: Answerer
    definitions: Sequence[Definition] = ()
    is_own: bool = False  # trained for one graph, not shipped

    def save(self, folder: Path, **notes: object) -> None:
        """The scorer goes last, so that a crash in between leaves the old one in charge."""
        manifest = Manifest(DEFAULT_EMBEDDER, self.answerer.llm.name, notes)
        save_weights(folder, "answerer", self.answerer.tensors(), manifest)
        notes = notes | {"calibration": self.scorer.calibration, "definitions": self.definitions}
        save_weights(folder, "scorer", self.scorer.state_dict(), Manifest(DEFAULT_EMBEDDER, notes=notes))


class Models:
    def __init__(self, embedder: str, llm: str, device: str = "auto", language: str = "en") -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise BadInput("The device is set to cuda, but PyTorch finds no GPU.")
        self.device = torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")
        self.language = language
        self.embedder = Embedder(embedder, self.device)
        # The index may use any embedder. The scorer and the GNN keep the one that they were trained on.
        is_default = embedder == DEFAULT_EMBEDDER
        self.own_embedder = self.embedder if is_default else Embedder(DEFAULT_EMBEDDER, self.device)
        self.llm = LanguageModel(llm, self.device)
        blank = Trained(Scorer(self.own_embedder.width).eval(), Answerer(self.llm, self.own_embedder))
        self.shipped = self._load(SHIPPED, blank)
        self._readers: weakref.WeakKeyDictionary[Graph, Reader] = weakref.WeakKeyDictionary()
        self._trained: weakref.WeakKeyDictionary[Graph, tuple[object, Trained]] = weakref.WeakKeyDictionary()
        self._lock = Lock()

    def reader(self, graph: Graph) -> Reader:
        """For the graph as it is now."""
        snapshot, indexed = graph.snapshot(), weakref.proxy(graph)

        def neighbours(texts: Sequence[str], count: int) -> list[list[tuple[int, float]]]:
            return indexed.nearest(self.embedder, self.embedder.embed_cached(texts), count)  # type: ignore[no-any-return]

        reader = self._readers.get(graph)
        if reader is None or reader.schema.snapshot is not snapshot:
            reader = self._readers[graph] = Reader(snapshot, self.own_embedder, neighbours, self.language)
        return reader

    def trained(self, graph: Graph) -> Trained:
        """The graph's own weights where it has any, which another process may have just written."""
        stamps = [stamp(graph.directory, part) for part in PARTS]
        with self._lock:
            if graph not in self._trained or self._trained[graph][0] != stamps:
                self._trained[graph] = stamps, self._load(graph.directory, self.shipped)
            return self._trained[graph][1]

    def describe(self, graph: Graph) -> dict[str, bool]:
        trained = self.trained(graph)
        return {
            "trained": trained.is_own,
            "graph_tokens": trained.answerer.tuned,
            "lora": trained.answerer.tuned,
        }

    def _load(self, folder: Path, fallback: Trained) -> Trained:
        scorer, answerer = (load_weights(folder, part, DEFAULT_EMBEDDER, self.llm.name) for part in PARTS)
        return Trained(
            Scorer.of(scorer.tensors, scorer.manifest.notes["calibration"]).to(self.device)
            if scorer
            else fallback.scorer,
            Answerer(self.llm, self.own_embedder, answerer) if answerer else fallback.answerer,
            [Definition(*fields) for fields in scorer.manifest.notes["definitions"]] if scorer else (),
            is_own=folder != SHIPPED and bool(scorer or answerer),
        )
