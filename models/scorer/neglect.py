"""How far a reading passes over a property that the question points to."""

import numpy as np

from kg.ontology import Hop
from kg.readings.tokens import Op
from models.scorer.drafts import Draft
from models.scorer.traits import Pair, Word

_NAMING = [Pair.NEAREST_WORD, Pair.SAME_STEM]
_ACCOUNTING = [*_NAMING, Pair.KIND_MEANT, Pair.KIND_SPELT, Pair.OWNER]


def neglect(draft: Draft) -> float:
    """From 0 to 1: the most by which a word is more like some property than like anything in the reading."""
    problem, features = draft.problem, draft.problem.features
    hops = [i - len(Op) for token, i in problem.index.items() if isinstance(token, Hop)]
    used = features.pairs[:, [problem.index[t] - len(Op) for t in draft.tokens if not isinstance(t, Op)]]
    is_free = (features.word_traits[:, Word.CONTENT] > 0) & ~used[..., Pair.IN_SPAN].any(1)
    nearest = features.pairs[:, hops][..., _NAMING].max((1, 2), initial=0)
    return float(np.max(nearest - used[..., _ACCOUNTING].max((1, 2)), where=is_free, initial=0))
