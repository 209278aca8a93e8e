"""`python -m benchmarks.unanswerable FILE.jsonl...` spoils questions, and counts those left unanswered.

Each file lies beside its `graph*` files. The questions about other topics come from the other files.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import typer

from app.pipeline import answer
from kg.linking.mentions import Anchor, Match
from kg.ontology import Hop
from kg.rdf import read_file
from kg.readings.steps import End, Follow, Start
from kg.snapshot import Snapshot
from models.bundle import Models
from models.candidates import read
from models.defaults import DEFAULT_EMBEDDER, DEFAULT_LLM
from models.generator.made_up import coined_word
from models.generator.unanswerable import without
from models.questions import Labelled, read_questions
from models.reader import Reader
from models.training.gold import Gold


class Answerable(NamedTuple):
    """A question that is read rightly, as a walk from a named thing."""

    question: str
    name: str
    anchor: Anchor
    hops: list[Hop]


def main(files: list[Path], each: int = 40, show: bool = False) -> None:
    """Ask up to EACH questions of each kind of each graph."""
    models, rng = Models(DEFAULT_EMBEDDER, DEFAULT_LLM), random.Random(0)
    questions = {file: read_questions(file) for file in files}
    statuses = defaultdict(list)
    for file, own in questions.items():
        triples = (triple for path in file.parent.glob("graph*") for triple in read_file(path).triples())
        reader = Reader(Snapshot.of(triples), models.own_embedder)
        chosen = _answerable(reader, models, rng.sample(own, len(own)), each)
        others = [q.question for other in files if other.parent != file.parent for q in questions[other]]
        for kind, spoilt_reader, question in _spoilt(reader, chosen, rng.sample(others, len(chosen)), rng):
            reply = answer(spoilt_reader, models.shipped, question)
            statuses[kind].append(reply.status)
            if show and reply.answers:
                print(f"{kind}: {question} => {reply.reading} ({reply.confidence:.2f})")
    statuses["all"] = [status for found in statuses.values() for status in found]
    for kind, found in statuses.items():
        shares = (f"{status} {fmean(s == status for s in found):.2f}" for status in ("abstained", "empty"))
        print(f"{kind}: {len(found)} questions, {', '.join(shares)}")


def _answerable(reader: Reader, models: Models, questions: list[Labelled], most: int) -> list[Answerable]:
    found: list[Answerable] = []
    for labelled in questions:
        mentions = reader.link(labelled.question)
        for best in read(models.shipped.scorer, reader.pose(mentions)).ranked[:1]:
            match best.state.reading:
                case (Start(Anchor(match=Match.EXACT) as anchor), Follow(), *_, End.LIST) as steps:
                    if Gold(reader.schema, labelled.answers).f1(best.result.answers) > 0.8:
                        hops = [step.hop for step in steps if isinstance(step, Follow)]
                        found.append(Answerable(labelled.question, mentions.text(anchor.span), anchor, hops))
        if len(found) == most:
            break
    return found


def _spoilt(
    reader: Reader, chosen: list[Answerable], strays: list[str], rng: random.Random
) -> Iterator[tuple[str, Reader, str]]:
    for one in chosen:
        name = " ".join(coined_word(rng) for _ in one.name.split()[:2])
        name = name.lower() if one.name.islower() else name
        yield "made-up entity", reader, one.question.replace(one.name, name)
    yield from (("other topic", reader, question) for question in strays)
    by_hop = defaultdict(list)
    for one in chosen:
        by_hop[rng.choice(one.hops)].append(one.question)
    for hop, questions in by_hop.items():
        lacking = without(reader, [(hop, None)])
        yield from (("absent relation", lacking, question) for question in questions)
    lacking = without(reader, [(one.hops[0], one.anchor) for one in chosen])
    yield from (("removed fact", lacking, one.question) for one in chosen)


if __name__ == "__main__":
    typer.run(main)
