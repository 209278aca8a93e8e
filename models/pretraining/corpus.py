"""Everything that the shipped weights learn from, and the schemas that are kept back from the scorer."""

import random
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from kg.readings.steps import End
from models.embedder import Embedder
from models.generator.examples import lessons_from
from models.generator.unanswerable import without
from models.pretraining.composing import composed
from models.pretraining.databases import database_questions, database_reader
from models.pretraining.domain_lessons import world_examples
from models.pretraining.pairs import graph_for, read_pairs
from models.pretraining.world import read_domains
from models.questions import Labelled, read_questions
from models.reader import Reader
from models.scorer.lessons import Lesson
from models.scorer.network import Scorer
from models.training.gold import lesson_for
from models.training.teachers import labelled

_ONE_HELD_OUT_IN = 12
_MOST_FROM_A_FILE = 6000
_PAIRS_IN_A_GRAPH = 16


def is_held_out(schema_name: str) -> bool:
    return crc32(schema_name.encode()) % _ONE_HELD_OUT_IN == 0


class Corpus:
    """A folder with `pairs/*.jsonl.gz` and `spider-train/*/`, as docs/model-card.md describes."""

    def __init__(self, folder: Path, embedder: Embedder, rng: random.Random) -> None:
        self._embedder, self._rng = embedder, rng
        self._domains = read_domains()
        self._pairs = [read_pairs(path, rng) for path in sorted(folder.glob("pairs/*.jsonl.gz"))]
        self._databases = sorted(path.parent for path in folder.glob("spider-train/*/train.jsonl"))
        self._off_topic = [pair.question for pairs in self._pairs for pair in pairs[:500]]

    def pair_lessons(self) -> Iterator[Lesson]:
        for source in self._pairs:
            for pairs in (source, list(composed(source, self._rng))):
                chosen = self._rng.sample(pairs, min(len(pairs), _MOST_FROM_A_FILE))
                for start in range(0, len(chosen), _PAIRS_IN_A_GRAPH):
                    snapshot, examples = graph_for(chosen[start : start + _PAIRS_IN_A_GRAPH], self._rng)
                    yield from lessons_from(Reader(snapshot, self._embedder), examples)

    def domain_lessons(self, as_classes: bool = False) -> Iterator[Lesson]:
        """From one new world of each domain."""
        for name, domain in self._domains.items():
            if not is_held_out(name):
                world = world_examples(domain, self._embedder, self._rng, self._off_topic, as_classes)
                yield from lessons_from(*world)

    def database_lessons(self, scorer: Scorer) -> Iterator[Lesson]:
        """These come with answers and SPARQL but no reading, so a part-trained scorer must search for one."""
        for folder in self._databases:
            if not is_held_out(folder.name):
                questions = database_questions(folder, database_reader(folder, self._embedder))
                yield from filter(None, (lesson_for(scorer, problem, gold) for problem, gold in questions))

    def held_out(self) -> dict[str, list[tuple[Reader, Labelled]]]:
        """Questions on schemas that the scorer never saw, by source."""
        sources: dict[str, list[tuple[Reader, Labelled]]] = {
            "databases": [],
            "domains": [],
            "unanswerable": [],
        }
        for folder in filter(lambda folder: is_held_out(folder.name), self._databases):
            reader = database_reader(folder, self._embedder)
            sources["databases"] += [(reader, one) for one in read_questions(folder / "train.jsonl")]
        for name in filter(is_held_out, self._domains):
            reader, examples = world_examples(self._domains[name], self._embedder, self._rng, self._off_topic)
            for example in examples:
                if End.DESCRIBE not in example.reading:
                    hidden = example.hidden
                    asked = without(reader, [(hop, None) for hop in hidden]) if hidden else reader
                    source = "domains" if example.answerable else "unanswerable"
                    sources[source].append((asked, labelled(reader, example)))
        return sources
