"""What an interrupted training leaves behind, so that the same one can go on from there."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from kg.readings.definitions import Definition
from models.defaults import DEFAULT_EMBEDDER
from models.questions import Labelled
from models.scorer.network import Scorer
from models.weights import Manifest, load_weights, save_weights


class Saved(NamedTuple):
    scorer: Scorer
    definitions: Sequence[Definition]
    seconds: float
    rounds: int


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    task: str  # tells one training's checkpoint from another's

    @classmethod
    def of(cls, directory: Path, questions: list[Labelled] | None, replacements: int) -> "Checkpoint":
        return cls(directory / "checkpoint", blake2b(repr((questions, replacements)).encode()).hexdigest())

    def load(self) -> Saved | None:
        weights = load_weights(self.folder, "scorer", DEFAULT_EMBEDDER)
        if weights is None or (notes := weights.manifest.notes)["task"] != self.task:
            return None
        definitions = [Definition(*fields) for fields in notes["definitions"]]
        return Saved(Scorer.of(weights.tensors), definitions, notes["seconds"], notes["rounds"])

    def save(self, saved: Saved) -> None:
        notes = {
            "task": self.task,
            "seconds": saved.seconds,
            "rounds": saved.rounds,
            "definitions": saved.definitions,
        }
        save_weights(
            self.folder, "scorer", saved.scorer.state_dict(), Manifest(DEFAULT_EMBEDDER, notes=notes), False
        )

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
