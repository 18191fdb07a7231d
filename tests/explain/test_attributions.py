from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inputs import Input
from carpal.explain.attributions import explain_cohort, importance, plot_points, typical_reasons
from carpal.explain.background import make_background
from carpal.explain.lime import typical_weights
from carpal.explain.settings import ExplainSettings, ShapSettings
from carpal.explain.shapley import shap_values
from carpal.fitted.base import Classifier, softmax
from carpal.reporting import style
from carpal.reporting.figures import reasons, shap

INPUTS = (
    Input(name="unused"),
    Input(name="_area", label=r"$\area$", unit="mm²"),
    Input(name="site", kind="category", levels=("$a", "b", "c")),
)


class Graded(Classifier):
    levels: int

    def predict(self, matrix):
        return softmax(np.outer(np.nan_to_num(matrix[:, 1:]) @ [1, 0.2], np.arange(self.levels)))


def study(levels=("None", "low", "high")):
    rng, rows = np.random.default_rng(0), np.arange(90)
    site = pd.Categorical.from_codes(rng.integers(-1, 3, 90), INPUTS[2].levels)
    values = pd.DataFrame(
        {"unused": rng.random(90), "_area": np.where(rows % 9, rng.normal(size=90), np.nan), "site": site}
    )
    cohort = Cohort(
        Dictionary(study="severity", inputs=INPUTS, levels=levels), values, rows % len(levels), rows, rows + 2
    )
    return cohort, Graded(levels=len(levels)), make_background(cohort.matrix, INPUTS)


def test_stored_values_are_those_of_the_named_row_and_add_up():
    cohort, model, background = study()
    rows = explain_cohort(cohort, model, background, ShapSettings(hands=60), seed=0)
    hands = cohort.matrix[rows["source_row"].unique() - 2]
    assert len(hands) == 60
    np.testing.assert_array_equal(rows["shap"], shap_values(model.predict, background, hands).values.ravel())
    sums = rows.groupby(["source_row", "level"]).agg({"shap": "sum", "base": "first", "probability": "first"})
    np.testing.assert_allclose(sums["shap"] + sums["base"], sums["probability"], atol=1e-12)

    table = importance(rows)
    assert list(table["input"]) == ["_area", "site", "unused"]
    assert list(table.filter(like="for_")) == ["for_None", "for_low", "for_high"]
    assert table["for_high"][0] == pytest.approx(
        rows.query("input == '_area' and level == 'high'")["shap"].abs().mean()
    )


def test_the_limit_on_predictions_limits_the_hands():
    # Nine centroids, each with four or eight coalitions.
    rows = explain_cohort(*study(), ShapSettings(predictions=1000), seed=0)
    assert 1000 // 72 <= rows["source_row"].nunique() <= 1000 // 36


def test_plot_points_do_not_say_which_values_belong_together():
    rows = explain_cohort(*study(), ShapSettings(hands=30), seed=0)
    reordered = rows.sort_values("source_row", kind="stable").assign(source_row=0)
    pd.testing.assert_frame_equal(plot_points(rows), plot_points(reordered))


def test_two_levels_are_explained_as_the_chance_of_the_second():
    cohort, model, background = study(("no", "yes"))
    rows = explain_cohort(cohort, model, background, ShapSettings(hands=5), seed=0)
    typical = typical_reasons(cohort, model, background)
    assert set(plot_points(rows)["level"]) == set(typical["level"]) == {"yes"}
    figure = reasons.force_figure(typical, cohort.dictionary.model_copy(update={"outcome": "CTS"}))
    assert figure.axes[0].get_title("left").startswith("Typical of no CTS\nP(CTS) = ")


def test_a_waterfall_runs_from_the_base_to_the_prediction(monkeypatch):
    cohort, model, background = study()
    table = typical_reasons(replace(cohort, outcome=np.zeros(90, dtype=int)), model, background)
    monkeypatch.setattr(reasons, "MOST_REASONS", 2)
    top, others = reasons.waterfall_figure(table, cohort.dictionary).axes[0].patches
    assert others.get_x() == pytest.approx(table["base"][0])
    assert top.get_x() + top.get_width() == pytest.approx(table["probability"][0])


def test_figures_keep_awkward_names_as_text():
    cohort, model, background = study()
    rows = explain_cohort(cohort, model, background, ShapSettings(hands=30), seed=0)
    points, typical = plot_points(rows), typical_reasons(cohort, model, background)
    for figure in (
        shap.importance_figure(importance(rows), cohort.dictionary),
        shap.summary_figure(points, cohort.dictionary),
        shap.dependence_figure(points, cohort.dictionary),
        reasons.force_figure(typical, cohort.dictionary),
        reasons.lime_figure(
            typical_weights(cohort, model, ExplainSettings(lime_samples=100), seed=0), cohort.dictionary
        ),
    ):
        assert rb"$\area$" in style.render(figure, "svg", dpi=50)
