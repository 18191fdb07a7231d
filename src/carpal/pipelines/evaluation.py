"""The nodes that score a study's predictions, the same for severity and diagnosis."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from kedro.pipeline import Node

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.pipelines import fixing
from carpal.reporting.figures import performance as figures
from carpal.reporting.verdicts import performance_verdict
from carpal.validation import curves, impact, performance
from carpal.validation.bootstrap import IntervalSettings
from carpal.validation.performance import BASELINE
from carpal.validation.predictions import in_splits
from carpal.validation.splits import HOLDOUT, OUTER


def evaluation_nodes(study: str, model: str) -> list[Node]:
    def named(*names: str) -> list[str]:
        return [name if name.startswith("params:") else f"{study}_{name}" for name in names]

    def step(work: Callable[..., Any], inputs: list[str], outputs: list[str], name: str) -> Node:
        made = named(*outputs)
        return Node(work, named(*inputs), made if len(made) > 1 else made[0], name=name.format(study))

    scored = ["cohort", "predictions", "params:report.intervals", "params:seed"]
    drawings: dict[str, tuple[Callable[..., Any], str]] = {
        "performance": (figures.performance_figure, "performance"),
        "confusion": (figures.confusion_figure, "confusion"),
        "roc": (figures.roc_figure, "roc"),
        "precision_recall": (figures.precision_recall_figure, "precision_recall"),
        "calibration": (figures.calibration_figure, "calibration_curve"),
    }
    return [
        step(
            fixing(score_models, model=model),
            scored,
            ["metrics", "performance_table", "holdout_table"],
            "score_{}_models",
        ),
        step(
            fixing(compare_with_regression, model=model), scored[1:], ["baseline_table"], "compare_{}_with_regression"
        ),
        step(
            fixing(count_errors, model=model),
            scored,
            ["per_class_table", "confusion_table", "impact_table"],
            "count_{}_errors",
        ),
        step(
            fixing(trace_curves, model=model),
            ["dictionary", "predictions"],
            ["roc_table", "precision_recall_table"],
            "trace_{}_curves",
        ),
        step(
            fixing(check_calibration, model=model),
            scored,
            ["calibration_table", "calibration_curve_table"],
            "check_{}_calibration",
        ),
        step(
            fixing(performance_verdict, model=model),
            ["metrics", "baseline_table", "confusion_table"],
            ["performance_verdict"],
            "judge_{}_model",
        ),
        *(
            step(draw, [f"{table}_table"], [f"{name}_figure"], f"draw_{{}}_{name}")
            for name, (draw, table) in drawings.items()
        ),
    ]


def score_models(
    cohort: Cohort, predictions: pd.DataFrame, intervals: IntervalSettings, seed: int, model: str
) -> tuple[dict[str, Any], pd.DataFrame, pd.DataFrame]:
    outer, holdout = (
        performance.performance(tested_rows(predictions, model, kind), intervals.resamples, seed)
        for kind in (OUTER, HOLDOUT)
    )
    metrics = performance.metrics_file(cohort, outer, holdout)
    return metrics, performance.by_candidate(outer), performance.by_candidate(holdout)


def compare_with_regression(
    predictions: pd.DataFrame, intervals: IntervalSettings, seed: int, model: str
) -> pd.DataFrame:
    return performance.side_by_side(in_splits(predictions), model, BASELINE, intervals.resamples, seed)


def count_errors(
    cohort: Cohort, predictions: pd.DataFrame, intervals: IntervalSettings, seed: int, model: str
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    tested, levels = tested_rows(predictions, model), cohort.dictionary.levels
    return (
        performance.level_performance(tested, levels, intervals.resamples, seed),
        impact.confusion_table(tested, levels),
        impact.impact_table(with_baseline(tested, model), levels, intervals.resamples, seed),
    )


def trace_curves(dictionary: Dictionary, predictions: pd.DataFrame, model: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    tested = tested_rows(predictions, model)
    return curves.roc_table(tested, dictionary.levels), curves.precision_recall_table(tested, dictionary.levels)


def check_calibration(
    cohort: Cohort, predictions: pd.DataFrame, intervals: IntervalSettings, seed: int, model: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    tested, levels = tested_rows(predictions, model), cohort.dictionary.levels
    return (
        performance.calibration_performance(tested, levels, intervals.resamples, seed),
        curves.calibration_curve_table(with_baseline(tested, model), levels, intervals.resamples, seed),
    )


def tested_rows(predictions: pd.DataFrame, model: str, kind: str = OUTER) -> pd.DataFrame:
    """The test rows of one kind of split, with the model first and its baseline second, as every table shows them."""
    place = {model: 0, BASELINE: 1}
    return in_splits(predictions, kind).sort_values(
        "candidate", key=lambda names: names.astype(str).map(place).fillna(2), kind="stable"
    )


def with_baseline(tested: pd.DataFrame, model: str) -> pd.DataFrame:
    return tested[tested["candidate"].isin([model, BASELINE])]
