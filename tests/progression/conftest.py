import numpy as np
import pandas as pd
import pytest

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inputs import Input
from carpal.progression.settings import ForecastSettings
from carpal.validation.splits import SplitSettings, plan_splits


@pytest.fixture(scope="session")
def follow_up():
    """Makes a two-arm trial of one score at four visits, in which the treated arm falls by a point a visit."""

    def make(patients=60, missed=0.1, seed=0, measures=1):
        rng = np.random.default_rng(seed)
        arm = np.arange(patients) % 2
        course = 20 + rng.normal(size=(patients, measures, 4)).cumsum(axis=2) - np.outer(arm, range(4))[:, None]
        course[:, :, 1:][rng.random((patients, measures, 3)) < missed] = np.nan
        age = np.where(rng.random(patients) < missed, np.nan, rng.normal(50, 9, patients))
        dictionary = Dictionary(
            study="progression",
            inputs=(Input(name="arm", kind="category", levels=("control", "treated")), Input(name="age")),
            measures=tuple(Input(name=name, unit="points") for name in ("score", "other")[:measures]),
            visits=(0, 1, 3, 6),
            visit_unit="months",
            group="arm",
        )
        values = pd.DataFrame({"arm": pd.Categorical.from_codes(arm, ["control", "treated"]), "age": age})
        return Cohort(dictionary, values, course, np.arange(patients), np.arange(patients) + 2, simulated=True)

    return make


@pytest.fixture(scope="session")
def small():
    return ForecastSettings.model_validate({"forest": {"trees": 15}, "mlp": {"epochs": 10}})


@pytest.fixture(scope="session")
def plan():
    return lambda cohort, **changes: plan_splits(
        cohort, SplitSettings(**{"folds": 3, "inner_folds": 3, "holdout": 0} | changes), seed=0
    )
