"""Permutation importance: how much worse held-out hands are graded when one column is shuffled among them."""

import numpy as np
import pandas as pd

from carpal.explain.settings import ExplainSettings
from carpal.explain.spaces import HeldOut
from carpal.runtime.seeds import derive_seed
from carpal.validation.bootstrap import bootstrap
from carpal.validation.metrics import row_losses

MOST_PREDICTIONS = 400_000  # a wide table is shuffled fewer times


def permutation_importance(held: HeldOut, name: str, settings: ExplainSettings, seed: int) -> pd.DataFrame:
    """One row per column of the space called `name`, largest rise in log loss first. Intervals are over patients."""
    space = held.spaces[name]
    hands, columns = space.tested.shape
    repeats = int(np.clip(MOST_PREDICTIONS // space.tested.size, 1, settings.permutations))
    rng = np.random.default_rng(derive_seed(seed, "permutation"))
    donors = np.concatenate([rng.permutation(hands) for _ in range(repeats)])

    def faults(rows: np.ndarray) -> np.ndarray:
        """Each hand's log loss and error, as means over its copies in `rows`."""
        truth, probabilities = np.resize(held.truth, len(rows)), space.predict(rows)
        both = np.array([row_losses(truth, probabilities), probabilities.argmax(axis=1) != truth])
        return both.reshape(2, -1, hands).mean(axis=1)

    rows = np.tile(space.tested, (repeats, 1))
    intact, changes = faults(rows), []
    for column in range(columns):
        shuffled = rows.copy()
        shuffled[:, column] = space.tested[donors, column]
        changes.append(faults(shuffled) - intact)
    loss, error = np.array(changes).transpose(1, 0, 2)

    means = bootstrap(lambda weights: {"loss": loss @ weights / weights.sum(0)}, held.patient, settings.resamples, seed)
    rise = means["loss"].interval()
    table = pd.DataFrame({"input": space.names, "log_loss_rise": rise.pop("value")} | rise)
    table = table.assign(accuracy_drop=error.mean(axis=1), hands=hands, permutations=repeats)
    return table.sort_values("log_loss_rise", ascending=False, kind="stable", ignore_index=True)
