"""Opening a bundle that may have come from anywhere."""

from pathlib import Path

import numpy as np

# Importing a step's module makes it known to the archive. A file can name no other code.
import carpal.bundle.recalibrated
import carpal.diagnosis.model
import carpal.severity.model  # noqa: F401
from carpal.bundle.bundle import Bundle
from carpal.cohorts.declaration import Written, adapted
from carpal.fitted.archive import blaming, read_archive

MAX_UNPACKED = 2**30


def load_model(path: str | Path, dictionary: Written | None = None) -> Bundle:
    """Open a `.carpal` file. A damaged one, or one of a newer format, raises a `UserError` that says so.

    `dictionary` says how your files differ from the training file in their headers, codes and units.
    """
    path = Path(path).expanduser()
    bundle = read_archive(path, MAX_UNPACKED)
    with blaming(path), np.errstate(all="ignore"):
        if not isinstance(bundle, Bundle):
            raise ValueError("it holds a step of a run, and no final model")
        # Steps that are each well formed may still not fit together, which one trial shows for all of them.
        (_try_forecaster if bundle.dictionary.study == "progression" else _try_classifier)(bundle)
    return bundle.replace(dictionary=adapted(bundle.dictionary, dictionary)) if dictionary else bundle


def _try_classifier(bundle: Bundle) -> None:
    assert bundle.background
    rows = np.vstack([bundle.background.centroids[:1], np.full(len(bundle.dictionary.inputs), np.nan)])
    found = bundle.classifier.predict(rows)
    if found.shape != (2, len(bundle.dictionary.levels)) or found.min() < 0 or not np.allclose(found.sum(axis=1), 1):
        raise ValueError("the model does not give one probability for each level")


def _try_forecaster(bundle: Bundle) -> None:
    dictionary, forecaster = bundle.dictionary, bundle.forecaster
    measures, visits = len(dictionary.measures), len(dictionary.visits)
    if not (
        forecaster.predictors.visit_means.shape == (measures, visits)
        and forecaster.limits.shape == (measures, 2)
        and 0 < forecaster.coverage < 1
        and (np.diff(dictionary.visits) > 0).all()
        and all(0 <= step.measure < measures and 0 <= step.origin < step.visit < visits for step in forecaster.steps)
    ):
        raise ValueError("the forecaster does not match the measures and visits")
    origins = np.unique([step.origin for step in forecaster.steps])
    course = np.where(np.arange(visits) <= origins[:, None, None], forecaster.predictors.visit_means, np.nan)
    found = forecaster.predict(np.full((len(origins), len(dictionary.inputs)), np.nan), course)
    made = found.origin >= 0
    if not (np.isfinite(found.high[made] - found.low[made]).all() and (found.low <= found.high)[made].all()):
        raise ValueError("the forecasts are not numbers")
