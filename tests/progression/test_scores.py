import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from carpal.progression.scores import error_differences, metrics_file, score_table, weighted_errors
from carpal.progression.settings import AnalysisSettings, ForecastSettings
from carpal.progression.verdict import forecast_verdict, methods
from carpal.validation.bootstrap import IntervalSettings
from carpal.validation.splits import SplitSettings


def forecasts(**sizes):
    """Candidates whose errors are about the given sizes, 1 by default."""
    rng, parts = np.random.default_rng(0), []
    truth = rng.normal(20, 3, 200)
    for candidate in ("no_change", "mean_change", "linear", "random_forest", "mlp", "selected"):
        forecast = truth + sizes.get(candidate, 1) * rng.permutation(np.linspace(-2, 2, 200))
        about = {"candidate": candidate, "split": "outer_1_1", "basis": "baseline", "measure": "score", "visit": 1.0}
        values = {"truth": truth, "forecast": forecast, "low": forecast - 1.8, "high": forecast + 1.8}
        parts.append(pd.DataFrame(about | {"row": range(200), "patient": range(200)} | values))
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("seed", range(6))
def test_weights_act_as_repeated_rows_in_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth, forecast = rng.normal(100, 2, (2, 15))
    weights = rng.integers(0, 3, 15)
    columns = {"truth": truth, "forecast": forecast, "low": forecast - 2, "high": forecast + 1}
    found = weighted_errors(columns, weights[:, None].astype(float))
    truth, forecast = truth.repeat(weights), forecast.repeat(weights)
    expected = {
        "mae": metrics.mean_absolute_error(truth, forecast),
        "mse": metrics.mean_squared_error(truth, forecast),
        "rmse": metrics.root_mean_squared_error(truth, forecast),
        "median_ae": metrics.median_absolute_error(truth, forecast),
        "median_se": np.median((truth - forecast) ** 2),
        "r2": metrics.r2_score(truth, forecast),
        "bias": forecast.mean() - truth.mean(),
        "coverage": np.mean((truth >= forecast - 2) & (truth <= forecast + 1)),
        "width": 3,
    }
    assert {name: value[0] for name, value in found.items()} == pytest.approx(expected)


def test_repeats_of_a_patient_do_not_narrow_the_intervals():
    once = forecasts()
    twice = pd.concat([once, once.assign(split="outer_2_1")])
    pd.testing.assert_frame_equal(score_table(once, 200, 0), score_table(twice, 200, 0))


def test_the_metrics_file_has_a_model_per_horizon_and_no_nan(follow_up):
    found = metrics_file(follow_up(), score_table(forecasts().assign(truth=20.1), 100, 0))
    scores = json.loads(json.dumps(found, allow_nan=False))["models"]["mlp/score/1/baseline"]
    assert scores["mae"]["low"] < scores["mae"]["value"] < scores["mae"]["high"]
    assert "r2" not in scores


@pytest.mark.parametrize(
    ("sizes", "said"),
    [
        ({"mlp": 0.98}, "'no change' wins.*; the MLP .* is not clearly better"),
        ({"linear": 0.5, "random_forest": 0.49}, "the linear model wins.*; the random forest .* is not clearly better"),
        ({"random_forest": 0.5}, "the random forest wins, with a mean absolute error of 0.50 points[^;]*$"),
    ],
)
def test_the_verdict_follows_the_evidence(follow_up, sizes, said):
    table = forecasts(**sizes)
    overall, differences = score_table(table, 200, 0, by=["measure"]), error_differences(table, 200, 0)
    verdict = forecast_verdict(follow_up().dictionary, overall, differences, ForecastSettings())
    assert re.search(said, verdict)
    assert "coverage of 90%" in verdict


def test_the_methods_follow_the_settings(follow_up):
    forecast = ForecastSettings.model_validate({"coverage": 0.8, "forest": {"trees": 37}, "mlp": {"l2": 0}})
    analysis = AnalysisSettings(adjustment="bonferroni")
    text = methods(follow_up(), SplitSettings(folds=7, repeats=2), forecast, analysis, IntervalSettings(resamples=60))
    for words in (
        "37 trees",
        "no penalty",
        "80% conformal",
        "7-fold",
        "repeated 2 times",
        "Bonferroni",
        "60 bootstrap",
    ):
        assert words in text
