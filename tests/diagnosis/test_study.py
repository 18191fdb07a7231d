import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from carpal.clinical.cts6 import FINDINGS, Cts6
from carpal.cohorts.reading import cohort_from_frame
from carpal.cohorts.simulated.diagnosis import simulate
from carpal.diagnosis.baselines import STRENGTHS, fit_regression, fit_rules
from carpal.diagnosis.fitting import fit_variant, validate_baselines, validate_networks
from carpal.diagnosis.preparation import fit_preparation
from carpal.diagnosis.settings import ComparisonSettings, PreparationSettings
from carpal.diagnosis.variants import variants
from carpal.fitted.archive import write_archive
from carpal.validation.predictions import join_predictions
from carpal.validation.splits import SplitSettings, plan_splits

PREPARATION, COMPARISON = PreparationSettings(), ComparisonSettings(optimisers=())
NETWORK_ALONE = ComparisonSettings(optimisers=(), history_groups=(), test_groups=())


def fit_everything(cohort, split, network):
    inputs = cohort.dictionary.inputs
    preparation = fit_preparation(cohort.matrix[split.train], inputs, range(len(inputs)), PREPARATION)
    main = variants(inputs, "adam", COMPARISON)[0]
    return fit_rules(cohort, split, COMPARISON) | {
        "regression": fit_regression(cohort, split, preparation),
        "dnn": fit_variant(cohort, split, main, PREPARATION, network, 0).final,
    }


@pytest.fixture(scope="module")
def models(clinic, split, brief):
    return fit_everything(clinic, split, brief)


def test_the_simulated_cohort_has_the_papers_design(clinic):
    assert np.bincount(clinic.outcome).tolist() == [80, 80]
    assert len(clinic.dictionary.inputs) == 37
    assert len(Counter(item.group for item in clinic.dictionary.inputs)) == 6
    assert (clinic.values["SensoryAbsent"] == "yes").any()
    gaps = simulate(0).isna().sum()
    assert gaps[gaps > 0].between(2, 5).all()
    large = simulate(1, patients=6000)
    cases = large.loc[large["CTS"] == "yes", ["CSA", "SSS", "FSS"]]
    np.testing.assert_allclose([cases.mean(), cases.std()], [[16.6, 36.8, 23.9], [4.2, 5.5, 3.9]], atol=0.25)


def test_variants_cover_the_papers_tables_and_drop_whole_groups(clinic):
    inputs = clinic.dictionary.inputs
    tried = {one.name: one for one in variants(inputs, "adam", ComparisonSettings())}
    assert len(tried) == 7 and next(iter(tried)) == "dnn"
    for name, dropped in [
        ("dnn_sgd_without_history", {"history"}),
        ("dnn_without_tests", {"ultrasound", "nerve conduction"}),
    ]:
        assert tried[name].used == tuple(place for place, item in enumerate(inputs) if item.group not in dropped)
    ungrouped = [item.model_copy(update={"group": ""}) for item in inputs]
    assert [one.name for one in variants(ungrouped, "sgd", ComparisonSettings())] == ["dnn", "dnn_adagrad", "dnn_adam"]


def test_test_rows_inform_no_fit(clinic, split, brief, models, tmp_path):
    values, outcome = clinic.values.copy(), clinic.outcome.copy()
    values.iloc[split.test] = values.iloc[split.train[: len(split.test)]]
    values.loc[split.test, ["Age", "CSA"]] = [np.nan, 90]
    outcome[split.test] ^= 1
    write_archive(models, tmp_path / "before")
    write_archive(fit_everything(replace(clinic, values=values, outcome=outcome), split, brief), tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


def test_shuffled_diagnoses_score_at_chance_and_true_ones_do_not(brief):
    cohort = cohort_from_frame(simulate(2, patients=600), "diagnosis")
    shuffled = replace(cohort, outcome=np.random.default_rng(0).permutation(cohort.outcome))
    for rows, low, high in [(shuffled, 0.42, 0.58), (cohort, 0.9, 1)]:
        plan = plan_splits(rows, SplitSettings(folds=2, inner_folds=2, holdout=0), 0)
        predictions = join_predictions(
            validate_networks(rows, plan, PREPARATION, brief, NETWORK_ALONE, 0).predictions,
            validate_baselines(rows, plan, PREPARATION, COMPARISON),
        )
        for name in ("dnn", "regression"):
            part = predictions[predictions["candidate"] == name]
            assert sorted(part["row"]) == list(range(600))
            assert low < roc_auc_score(part["truth"], part["p1"]) <= high


def test_the_rules_make_their_published_calls(clinic, models):
    whole = clinic.values[[*FINDINGS, "CSA"]].notna().all(axis=1).to_numpy()
    findings = (clinic.values.loc[whole, list(FINDINGS)] == "yes").to_numpy()
    matrix, column = clinic.matrix[whole], list(clinic.values).index("CSA")
    matrix[:4, column] = [9, 9.1, 11, 11.1]
    np.testing.assert_allclose(models["cts6"].predict(matrix)[:, 1], Cts6().probability(findings))
    for name, calls in [
        ("cts6_from_12_points", Cts6().score(findings) >= 12),
        ("csa_over_9", matrix[:, column] > 9),
        ("csa_over_11", matrix[:, column] > 11),
    ]:
        np.testing.assert_array_equal(models[name].predict(matrix).argmax(axis=1), calls)


def test_rules_without_their_columns_are_not_tried(split):
    cohort = cohort_from_frame(simulate(0).drop(columns=["Tinel", "CSA"]), "diagnosis")
    assert fit_rules(cohort, split, COMPARISON) == {}


def test_regression_matches_a_grid_search(clinic, split, models):
    prepared = models["regression"].preparation.apply(clinic.matrix)
    search = GridSearchCV(
        LogisticRegression(max_iter=1000), {"C": STRENGTHS}, scoring="neg_log_loss", cv=PredefinedSplit(split.inner)
    ).fit(prepared[split.train], clinic.outcome[split.train])
    np.testing.assert_allclose(models["regression"].predict(clinic.matrix), search.predict_proba(prepared), atol=1e-6)


def test_a_stored_network_predicts_without_its_training_libraries(clinic, models, tmp_path):
    write_archive([models["dnn"], clinic.matrix, models["dnn"].predict(clinic.matrix)], tmp_path / "model.zip")
    script = (
        "import sys, pathlib, numpy, carpal.diagnosis.model, carpal.fitted.archive as archive;"
        "model, matrix, expected = archive.read_archive(pathlib.Path(sys.argv[1]));"
        "print(numpy.allclose(model.predict(matrix), expected), {'tensorflow', 'keras', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "model.zip"], text=True) == "True set()\n"


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_workers_change_nothing_and_print_nothing(clinic, plan, brief, backend, capfd):
    network = brief.model_copy(update={"xla": True})
    alone = validate_networks(clinic, plan, PREPARATION, network, COMPARISON, 0)
    with parallel_config(backend, n_jobs=2):
        shared = validate_networks(clinic, plan, PREPARATION, network, COMPARISON, 0)
    pd.testing.assert_frame_equal(alone.predictions, shared.predictions, atol=1e-12, rtol=0)
    assert capfd.readouterr() == ("", "")
