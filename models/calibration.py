"""Making the scorer's probabilities mean what they say, on questions that it has not seen."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import numpy.typing as npt

_SHARPNESSES = np.linspace(0.3, 1.0, 15)  # never sharper: questions in use are less familiar than any at hand
_DOUBTS = np.linspace(-1.0, 2.0, 13)
NEUTRAL = (1.0, 0.0)

Calibration = tuple[float, float]  # the power to which probabilities are raised; the log-odds added to "none"


def calibrated(probabilities: Sequence[float], calibration: Calibration) -> npt.NDArray[np.float64]:
    """The last probability is that no candidate is right."""
    sharpness, doubt = calibration
    weights = np.array(probabilities) ** sharpness
    weights[-1] *= np.exp(doubt)
    return np.asarray(weights / weights.sum())


def fit_calibration(outcomes: Sequence[tuple[Sequence[float], frozenset[int]]]) -> Calibration:
    """The one under which the right options of uncalibrated probabilities are likeliest."""

    def likelihood(calibration: Calibration) -> float:
        return sum(
            float(np.log(calibrated(given, calibration)[list(right)].sum())) for given, right in outcomes
        )

    return max(((float(s), float(d)) for s, d in product(_SHARPNESSES, _DOUBTS)), key=likelihood)
