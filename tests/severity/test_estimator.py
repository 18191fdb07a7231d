import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from carpal import SeverityStack
from carpal.errors import UserError
from carpal.severity.settings import PAPER_LEARNERS

TINY = {name: {"n_estimators": 3} for name in PAPER_LEARNERS} | {
    name: {"penalty": 1} for name in ("regression", "spline")
}


def tiny(**changes):
    return SeverityStack(**{"settings": TINY, "inner_folds": 2, "random_state": 0, "n_jobs": 1} | changes)


@parametrize_with_checks([tiny()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture
def clinic():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"area": random.normal(14, 3, 300), "site": random.choice(["north", "south", "east"], 300)})
    grade = pd.cut(frame["area"] + 4 * (frame["site"] == "east"), [0, 14, 17, 99], labels=["None", "Mild", "Bad"])
    frame.loc[::15, "area"] = np.nan
    frame.loc[::20, "site"] = None
    return frame.set_index(frame.index + 1000), grade


def test_text_and_gaps_are_learnt_and_columns_follow_classes(clinic):
    frame, grade = clinic
    stack = tiny().fit(frame, grade, groups=np.arange(300) // 2)
    assert list(stack.classes_) == ["Bad", "Mild", "None"]
    assert stack.stack_.levels == ("None", "Mild", "Bad")
    new = pd.DataFrame({"area": [8, 15.5, 15.5], "site": ["north", "north", "east"]})
    assert list(stack.predict(new)) == ["None", "Mild", "Bad"]


def test_threads_change_nothing(clinic):
    one, two = (tiny(n_jobs=jobs).fit(*clinic).predict_proba(clinic[0]) for jobs in (1, 2))
    assert (one == two).all()


def test_reordered_columns_are_refused(clinic):
    with pytest.raises(ValueError, match="same order"):
        tiny().fit(*clinic).predict(clinic[0][["site", "area"]])


def test_a_mistyped_setting_suggests_the_right_one(clinic):
    with pytest.raises(UserError, match="Did you mean 'max_depth'"):
        tiny(settings={"xgboost": {"maxdepth": 2}}).fit(*clinic)
