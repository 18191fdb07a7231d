"""The tests that hold the design: nothing leaks, nothing is fitted twice, and the stack is a plain stack."""

from collections import Counter
from dataclasses import replace

import joblib
import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.ensemble import StackingClassifier
from sklearn.isotonic import IsotonicRegression
from sklearn.model_selection import PredefinedSplit

from carpal.augmentation.rows import synthetic_rows
from carpal.fitted.archive import read_archive, write_archive
from carpal.pipelines.severity_stacking.pipeline import create_pipeline
from carpal.severity.calibrate import calibrate, fit_calibration
from carpal.severity.cross_fit import cross_fit
from carpal.severity.fitting import fit_stack
from carpal.severity.learners import LEARNERS
from carpal.severity.learners.contract import log_loss
from carpal.severity.model import logit
from carpal.severity.settings import PAPER_LEARNERS, StackSettings
from carpal.severity.training import features_for, training_for
from carpal.validation.predictions import probabilities_of
from carpal.validation.splits import SplitSettings, plan_splits, splits_of

SPLITS = SplitSettings(folds=2, inner_folds=2, holdout=0)
TINY = {name: {"n_estimators": 5} for name in PAPER_LEARNERS}
FULL_RECIPE = TINY | {
    "members": [*PAPER_LEARNERS, "one_vs_rest"],
    "calibration": "isotonic",
    "meta": {"learner": "lightgbm", "passthrough": True, "keep": 0.75, "lightgbm": {"n_estimators": 5}},
}


def splits(cohort, settings=SPLITS):
    return splits_of(plan_splits(cohort, settings, 0), cohort)


def stored(content, folder):
    write_archive(content, folder / "stored.zip")
    return (folder / "stored.zip").read_bytes()


def run_stages(cohort, settings, sampler):
    """The pipeline's own nodes, up to the predictions."""
    plan = plan_splits(cohort, SPLITS, 0)
    values = {
        "severity_cohort": cohort,
        "severity_split_plan": plan,
        "severity_synthetic_rows": synthetic_rows(cohort, plan, sampler, 0),
        "params:severity.stack": settings,
        "params:severity.sampler": sampler,
        "params:seed": 0,
        "params:cluster.storage": None,
    }
    for node in create_pipeline().to_outputs("severity_predictions").nodes:
        values |= node.run({name: values[name] for name in node.inputs})
    return values


@pytest.mark.parametrize(
    ("settings", "sampler"), [(TINY, "none"), (FULL_RECIPE | {"search": {"trials": 2, "meta_trials": 2}}, "adasyn")]
)
def test_test_rows_cannot_change_synthetic_rows_settings_or_models(hands, settings, sampler, tmp_path):
    split = splits(hands)[0]
    values, outcome = hands.values.copy(), hands.outcome.copy()
    values.loc[split.test, ["CSA", "Age"]] = [90.0, np.nan]
    outcome[split.test] = (outcome[split.test] + 1) % 3
    contents = []
    for cohort in hands, replace(hands, values=values, outcome=outcome):
        training = training_for(cohort, split, features_for(cohort, split), sampler, 0)
        contents.append(stored([training, fit_stack(cohort, split, StackSettings(**settings), sampler, 0)], tmp_path))
    assert contents[0] == contents[1]


@pytest.mark.parametrize("name", ["xgboost", "random_forest"])
def test_an_inner_folds_labels_cannot_change_its_out_of_fold_predictions(hands, name):
    split = splits(hands)[0]
    settings = StackSettings(**TINY | {"xgboost": {"n_estimators": 5, "patience": 0}}).of(name)
    held = split.inner == 0
    outcome = hands.outcome.copy()
    outcome[split.train[held]] = (outcome[split.train[held]] + 1) % 3
    first, second = (
        cross_fit(name, settings, training_for(cohort, split, features_for(hands, split), "adasyn", 0)).out_of_fold
        for cohort in (hands, replace(hands, outcome=outcome))
    )
    assert (first[held] == second[held]).all()
    assert (first[~held] != second[~held]).any()


@pytest.mark.parametrize(("settings", "sampler"), [(TINY, "none"), (FULL_RECIPE, "adasyn")])
def test_shuffled_labels_score_at_chance(hands, settings, sampler):
    shuffled = replace(hands, outcome=np.random.default_rng(0).permutation(hands.outcome))
    predictions = run_stages(shuffled, StackSettings(**settings), sampler)["severity_predictions"]
    stack = predictions[predictions["candidate"] == "stack"]
    shares = np.bincount(shuffled.outcome) / len(shuffled)
    assert (probabilities_of(stack).argmax(axis=1) == stack["truth"]).mean() < shares.max() + 0.04
    assert log_loss(stack["truth"].to_numpy(), probabilities_of(stack)) > -(shares @ np.log(shares)) - 0.02


def test_each_candidate_is_fitted_once_per_split_and_inner_fold(hands, monkeypatch):
    fits = Counter()
    for name, learner in LEARNERS.items():

        def counting(rows, *rest, name=name, learner=learner):
            fits[name, joblib.hash(rows.x)] += 1
            return learner(rows, *rest)

        monkeypatch.setitem(LEARNERS, name, counting)
    settings = StackSettings(**TINY)
    run_stages(hands, settings, "smote")
    assert set(fits.values()) == {1}
    assert Counter(name for name, _ in fits) == dict.fromkeys([*settings.candidates, "blend"], 3 * (2 + 1))


def test_the_pipeline_and_the_python_path_fit_the_same_stack_on_any_number_of_workers(hands, tmp_path):
    settings, final = StackSettings(**FULL_RECIPE), splits(hands)[-1]
    from_pipeline = run_stages(hands, settings, "adasyn")["severity_stacks"]["final"]
    with joblib.parallel_config("threading", n_jobs=2):
        direct = fit_stack(hands, final, settings, "adasyn", 0).stack
    assert stored(from_pipeline, tmp_path) == stored(direct, tmp_path)
    assert (read_archive(tmp_path / "stored.zip").predict(hands.matrix) == direct.predict(hands.matrix)).all()
    assert len(direct.meta_names) == np.ceil(0.75 * (5 * 3 + 55))


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_with_everything_off_it_equals_scikit_learns_stacking(hands):
    class FromPrior(LGBMClassifier):
        """LightGBM's own classifier, started from the smoothed prior as ours is."""

        def fit(self, X, y):
            self.prior_ = np.log((np.bincount(y) + 0.5) / (len(y) + 1.5))
            return super().fit(X.astype("float32"), y, init_score=np.tile(self.prior_, (len(y), 1)))

        def predict_proba(self, X):
            odds = np.exp(self.booster_.predict(X.astype("float32"), raw_score=True) + self.prior_)
            return odds / odds.sum(axis=1, keepdims=True)

    shared = {"n_estimators": 8, "learning_rate": 0.2, "num_leaves": 4, "min_child_samples": 15}
    ours = shared | {"patience": 0, "colsample": 1, "l2": 0, "extra_trees": False}
    meta = {"learner": "lightgbm", "lightgbm": ours}
    settings = StackSettings(**TINY | {"members": ["lightgbm"], "lightgbm": ours, "meta": meta})
    split = splits(hands, SplitSettings())[0]
    oracle = StackingClassifier(
        [("member", FromPrior(**shared, verbose=-1, n_jobs=1))],
        FromPrior(**shared, verbose=-1, n_jobs=1),
        cv=PredefinedSplit(split.inner),
    ).fit(hands.matrix[split.train], hands.outcome[split.train])
    tested = hands.matrix[split.test]
    predicted = fit_stack(hands, split, settings, "none", 0).stack.predict(tested)
    assert predicted == pytest.approx(oracle.predict_proba(tested), abs=1e-5)


def test_isotonic_curves_are_scikit_learns():
    random = np.random.default_rng(0)
    probabilities, labels = random.dirichlet(np.ones(3), 300), random.integers(0, 3, 300)
    ours = fit_calibration(probabilities, labels, "isotonic").apply(logit(probabilities))
    for level in range(3):
        assert ours[:, level] == pytest.approx(
            IsotonicRegression().fit_transform(probabilities[:, level], labels == level)
        )


@pytest.mark.parametrize("method", ["auto", "isotonic"])
def test_calibration_undoes_the_shift_from_oversampling_and_never_says_never(hands, method):
    split = splits(hands, SplitSettings())[-1]
    training = training_for(hands, split, features_for(hands, split), "smote", 0)
    settings = StackSettings(calibration=method, xgboost={"n_estimators": 3})
    raw = cross_fit("xgboost", settings.xgboost, training)
    fixed = calibrate({"xgboost": raw}, training, settings)["xgboost"]
    mild = np.mean(hands.outcome == 0)
    assert raw.out_of_fold[:, 0].mean() < mild - 0.08
    assert fixed.out_of_fold[:, 0].mean() == pytest.approx(mild, abs=0.03)
    assert fixed.member.predict(training.x).min() > 1e-4
