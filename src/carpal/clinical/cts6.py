"""Graham's CTS-6: a probability of carpal tunnel syndrome from six bedside findings."""

import numpy as np

from carpal.runtime.options import Options

# As the built-in diagnosis dictionary names them: numbness in the median territory, numbness at night,
# thenar atrophy or weakness, Phalen's test, loss of two-point discrimination, and Tinel's sign.
FINDINGS = ("Numbness", "NightNumbness", "Weakness", "Phalen", "TwoPoint", "Tinel")

Six = tuple[float, float, float, float, float, float]


class Cts6(Options):
    """Both methods take one row per hand, with 0 or 1 for each of `FINDINGS`. A missing finding gives NaN."""

    points: Six = (3.5, 4, 5, 5, 4.5, 4)
    logits: Six = (1.03, 1.16, 1.44, 1.44, 1.30, 1.16)
    intercept: float = -2.14

    def score(self, findings: np.ndarray) -> np.ndarray:
        return findings @ np.array(self.points)

    def probability(self, findings: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-self.intercept - findings @ np.array(self.logits)))
