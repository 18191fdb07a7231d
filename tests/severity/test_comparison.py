from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from carpal.severity import comparison
from carpal.severity.cross_fit import cross_fit
from carpal.severity.fitting import fit_stack, stack_fits
from carpal.severity.learners import LEARNERS
from carpal.severity.meta import assemble_meta_features
from carpal.severity.rivals import RIVALS, rival_predictions
from carpal.severity.settings import META_LEARNERS, PAPER_LEARNERS, StackSettings
from carpal.severity.training import features_for, training_for
from carpal.severity.variants import ENGINEERED, STACKED, Fold, meta_predictions, recipe_predictions
from carpal.validation.predictions import probabilities_of
from carpal.validation.splits import SplitSettings, plan_splits, splits_of

# The paper's Table 17, as counts of correct rows.
SIZES = (244, 243, 243, 243, 243)
CORRECT = {
    "stack": (217, 202, 212, 222, 222),
    "regression": (170, 170, 165, 175, 166),  # not in the paper
    "xgboost": (217, 205, 219, 217, 224),
    "random_forest": (213, 189, 217, 216, 221),
    "lightgbm": (214, 205, 221, 220, 225),
    "catboost": (211, 198, 216, 210, 220),
}


def table_of(correct):
    parts = []
    for candidate, counts in correct.items():
        for fold, (size, count) in enumerate(zip(SIZES, counts, strict=True)):
            rows = 300 * fold + np.arange(size)
            called = (rows + (np.arange(size) >= count)) % 3
            keys = {"candidate": candidate, "split": f"outer_1_{fold + 1}", "row": rows, "patient": rows}
            parts.append(pd.DataFrame(0.1 + 0.7 * np.eye(3)[called]).add_prefix("p").assign(**keys, truth=rows % 3))
    return pd.concat(parts, ignore_index=True)


def settings_of(**own):
    return StackSettings.model_validate(
        {name: {"n_estimators": 5} | own for name in ("xgboost", "lightgbm", "catboost")}
    )


def engineered_or_not(settings, engineered):
    changed = {name: settings.of(name).model_copy(update={"engineered": engineered}) for name in PAPER_LEARNERS}
    return settings.model_copy(update=changed)


def fold_of(cohort, split, settings, sampler):
    features = features_for(cohort, split)
    training = training_for(cohort, split, features, sampler, 0)
    fits = {name: cross_fit(name, settings.of(name), training) for name in settings.candidates}
    stack = stack_fits(fits, features, training, settings).stack
    return Fold(cohort, split, features, settings, fits, stack.predict(cohort.matrix[split.test])), training


def of(table, candidate):
    return probabilities_of(table[table["candidate"] == candidate])


@pytest.fixture(scope="module")
def split(hands):
    return splits_of(plan_splits(hands, SplitSettings(inner_folds=2), 0), hands)[0]


def test_fold_scores_are_the_papers_table_17():
    table = comparison.fold_table(comparison.fold_scores(table_of(CORRECT))).set_index("fold")
    assert table["lightgbm"].round(4).tolist()[:6] == [0.8770, 0.8436, 0.9095, 0.9053, 0.9259, 0.8923]
    assert table.loc["Mean", "stack"] == pytest.approx(0.8840, abs=5e-5)


def test_the_corrected_t_is_the_papers_t_shrunk_for_overlap():
    tests = comparison.stack_tests(table_of(CORRECT), folds=5, resamples=50, seed=0).set_index(["metric", "against"])
    row = tests.loc["accuracy", "catboost"]
    assert row["difference"] == pytest.approx(0.0164, abs=1e-4)
    assert row["corrected_t"] == pytest.approx(1.533 / np.sqrt(1 + 5 / 4), abs=1e-3)
    assert tests.loc[("log_loss", "regression"), "difference_high"] < 0


def test_each_change_is_taken_from_the_step_before():
    counts = {
        "none": 180,
        "class_weights": 181,
        "smote": 182,
        "adasyn": 183,
        "mixup": 184,
        ENGINEERED: 190,
        STACKED: 189,
    }
    recipes = table_of({name: [count] * 5 for name, count in counts.items()})
    changes = comparison.change_table(recipes, 50, 0)["accuracy"] * sum(SIZES) / 5
    assert changes.tolist() == pytest.approx([1, 2, 3, 4, 7, -1])
    assert (comparison.ablation_table(recipes)["accuracy"] * 243.2).round().tolist() == [180, 183, 190, 189]


@pytest.mark.parametrize("sampler", ["none", "adasyn"])
@pytest.mark.parametrize("engineered", [False, True])
def test_nothing_is_fitted_twice(hands, split, monkeypatch, sampler, engineered):
    fitted = Counter()

    def counting(name, learner):
        def fit(rows, *rest):
            fitted[name, rows.x.tobytes(), rows.weight is None] += 1
            return learner(rows, *rest)

        return fit

    for name, learner in list(LEARNERS.items()):
        monkeypatch.setitem(LEARNERS, name, counting(name, learner))
    fold, _ = fold_of(hands, split, engineered_or_not(settings_of(), engineered), sampler)
    table = recipe_predictions(fold, sampler, 0)

    assert set(fitted.values()) == {1}
    assert len({of(table, name).tobytes() for name in table["candidate"].unique()}) == 7


@pytest.mark.parametrize("patience", [0, 3])
def test_recipes_do_not_depend_on_the_sampler_in_use_or_on_test_labels(hands, split, patience):
    settings = settings_of(patience=patience)
    shifted = replace(hands, outcome=(hands.outcome + np.isin(np.arange(len(hands)), split.test)) % 3)
    first, second = (
        recipe_predictions(fold_of(cohort, split, settings, sampler)[0], sampler, 0)
        for cohort, sampler in [(hands, "none"), (shifted, "smote")]
    )
    assert np.array_equal(probabilities_of(first), probabilities_of(second))


def test_the_last_step_of_the_ablation_is_the_stack_that_its_settings_give(hands, split):
    settings = settings_of()
    table = recipe_predictions(fold_of(hands, split, settings, "none")[0], "none", 0)
    stack = fit_stack(hands, split, engineered_or_not(settings, True), "adasyn", 0).stack
    assert np.array_equal(of(table, STACKED), stack.predict(hands.matrix[split.test]))


def test_each_meta_learner_gives_the_stack_that_choosing_it_would(hands, split):
    settings = settings_of()
    fold, training = fold_of(hands, split, settings, "none")
    table = meta_predictions(fold, assemble_meta_features(fold.fits, training, settings), training)
    chosen = settings.model_copy(update={"meta": settings.meta.model_copy(update={"learner": "lightgbm"})})

    assert tuple(table["candidate"].unique()) == META_LEARNERS
    assert np.array_equal(of(table, "lightgbm"), fit_stack(hands, split, chosen, "none", 0).stack.predict(fold.test))


@pytest.mark.parametrize("sampler", ["class_weights", "adasyn"])
def test_rivals_beat_chance_on_real_test_rows(hands, split, sampler):
    features = features_for(hands, split)
    table = rival_predictions(hands, split, features, training_for(hands, split, features, sampler, 0))
    assert table["row"].tolist() == split.test.tolist() * len(RIVALS)
    assert comparison.classifier_table(table)["mcc"].min() > 0.2
