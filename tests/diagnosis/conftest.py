import pytest

from carpal.cohorts.reading import cohort_from_frame
from carpal.cohorts.simulated.diagnosis import simulate
from carpal.diagnosis.settings import NetworkSettings
from carpal.validation.splits import SplitSettings, plan_splits, splits_of


@pytest.fixture(scope="session")
def clinic():
    return cohort_from_frame(simulate(0), "diagnosis", simulated=True)


@pytest.fixture(scope="session")
def plan(clinic):
    return plan_splits(clinic, SplitSettings(folds=3, inner_folds=3, holdout=0), 0)


@pytest.fixture(scope="session")
def split(clinic, plan):
    return splits_of(plan, clinic)[0]


@pytest.fixture(scope="session")
def brief():
    return NetworkSettings(epochs=12, bags=2, xla=False)
