"""Measures replies against gold answers, strictly: whole names only, no substrings."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from app.reply import Node, Reply
from models.questions import answer_key

_RESOURCE = re.compile(r"([a-z][a-z0-9+.-]*|_):\S")


@dataclass(frozen=True)
class Verdict:
    hit: bool
    f1: float
    in_evidence: bool
    evidence_triples: int
    answered: bool
    ms: float


@dataclass(frozen=True)
class Figures:
    """docs/cli.md defines each one."""

    questions: int
    hit1: float
    f1: float
    answered: float
    evidence_recall: float
    evidence_triples: float
    p50_ms: float
    p95_ms: float


def judge(gold_answers: Iterable[str], reply: Reply, ms: float) -> Verdict:
    gold = {answer_key(answer) for answer in gold_answers}
    answers = list(dict.fromkeys(_names(node) for node in reply.answers))
    right = [not names.isdisjoint(gold) for names in answers]
    # Where there is no gold answer, giving none is the right reply.
    hit = right[0] if answers else not gold
    f1 = float(hit)
    if any(right):
        precision, recall = fmean(right), len(gold & set().union(*answers)) / len(gold)
        f1 = 2 * precision * recall / (precision + recall)
    shown = (_names(end) for triple in reply.evidence for end in (triple.subject, triple.object))
    in_evidence = any(names & gold for names in shown)
    return Verdict(hit, f1, in_evidence, len(reply.evidence), bool(answers), ms)


def summarise(verdicts: Sequence[Verdict]) -> Figures:
    times = sorted(verdict.ms for verdict in verdicts)
    return Figures(
        questions=len(verdicts),
        hit1=fmean(verdict.hit for verdict in verdicts),
        f1=fmean(verdict.f1 for verdict in verdicts),
        answered=fmean(verdict.answered for verdict in verdicts),
        evidence_recall=fmean(verdict.in_evidence for verdict in verdicts),
        evidence_triples=fmean(verdict.evidence_triples for verdict in verdicts),
        p50_ms=times[len(times) // 2],
        p95_ms=times[int(len(times) * 0.95)],
    )


def _names(node: Node) -> frozenset[str]:
    """A resource goes by its IRI or its label, a literal only by its value."""
    names = (node.value, node.label) if _RESOURCE.match(node.value) else (node.value,)
    return frozenset(map(answer_key, names))
