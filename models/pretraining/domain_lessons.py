"""Lessons from one random world of a domain: written questions, generated ones, and ones to decline."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice

from models.embedder import Embedder
from models.generator.examples import Example, lessons_from
from models.generator.phrasebook import Phrasebook
from models.generator.questions import generate
from models.generator.unanswerable import spoilt
from models.pretraining.world import Domain, World, read_domains
from models.pretraining.written import written_examples
from models.reader import Reader
from models.scorer.lessons import Lesson

_GENERATED = 64
_OFF_TOPIC = 3


def world_examples(
    domain: Domain,
    embedder: Embedder,
    rng: random.Random,
    off_topic: Sequence[str] = (),
    as_classes: bool = False,
) -> tuple[Reader, list[Example]]:
    world = World(domain, rng, as_classes)
    reader = Reader(world.snapshot, embedder)
    schema = reader.schema
    examples = list(written_examples(world, schema, rng))
    examples += islice(generate(schema, world.phrasebook(schema), rng), _GENERATED)
    examples += islice(generate(schema, Phrasebook.from_labels(schema), rng), _GENERATED // 8)
    strays = rng.sample(off_topic, min(_OFF_TOPIC, len(off_topic)))
    return reader, examples + spoilt(examples, schema, rng) + [Example(text, (), False) for text in strays]


def general_lessons(embedder: Embedder, rng: random.Random) -> Iterator[list[Lesson]]:
    """World after world, without end."""
    domains = list(read_domains().values())
    while True:
        yield lessons_from(*world_examples(rng.choice(domains), embedder, rng, as_classes=rng.random() < 0.1))
