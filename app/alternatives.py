"""The readings of a question as a caller sees them, and picks among them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from app.queries import InvalidQuestion
from app.reply import Alternative
from models.candidates import verdict
from models.case import Case


class Readings:
    def __init__(self, case: Case, probabilities: list[float], wanted: str | None) -> None:
        """The caller's `wanted` reading is chosen however unlikely it is; otherwise the models decide."""
        self._texts = _told_apart([option.text for option in case.options])
        self._probabilities = probabilities
        self.chosen, self.confidence = verdict(probabilities)
        if wanted is not None:
            if wanted not in self._texts:
                raise InvalidQuestion(
                    "`reading` is not a reading of this question; take it from a reply's `alternatives`."
                )
            self.chosen = self._texts.index(wanted)
            self.confidence = probabilities[self.chosen]

    def reply_fields(self) -> dict[str, Any]:
        others = [
            Alternative(reading=text, confidence=self._probabilities[place])
            for place, text in enumerate(self._texts)
            if place != self.chosen
        ]
        chosen = {} if self.chosen is None else {"reading": self._texts[self.chosen]}
        return {"alternatives": sorted(others, key=lambda other: -other.confidence), **chosen}


def _told_apart(texts: Sequence[str]) -> list[str]:
    """Things can share a name, so readings that sound alike are numbered."""
    seen: Counter[str] = Counter()
    numbered = []
    for text in texts:
        seen[text] += 1
        numbered.append(f"{text} ({seen[text]})" if seen[text] > 1 else text)
    return numbered
