"""The parts of a methods section that the studies share, written from what ran."""

from typing import Any

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.runtime.words import listed
from carpal.validation.calibration import BINS
from carpal.validation.splits import SplitSettings


def describe_cohort(cohort: Cohort) -> str:
    dictionary = cohort.dictionary
    rows = f"{len(cohort):,} rows from " * (len(cohort) > cohort.patients)
    size = f"{rows}{cohort.patients:,} {'simulated ' * cohort.simulated}patients"
    inputs = f"{len(dictionary.inputs)} input{'s' * (len(dictionary.inputs) != 1)}"
    if not dictionary.levels:
        measures = listed(measure.name for measure in dictionary.measures)
        return f"{size}, with {measures} at up to {len(dictionary.visits)} visits, and {inputs} at baseline."
    counts = np.bincount(cohort.outcome, minlength=len(dictionary.levels))
    levels = listed(f"'{level}' in {count:,}" for level, count in zip(dictionary.levels, counts, strict=True))
    return f"{size}, with {inputs}. The outcome, {dictionary.outcome}, is {levels}."


def data_methods(cohort: Cohort) -> str:
    blank = np.isnan(cohort.matrix)
    missing = (
        f"{blank.sum():,} input values ({blank.mean():.1%}) were missing, in {blank.any(axis=1).sum():,} rows."
        if blank.any()
        else "No input had a missing value."
    )
    return (
        f"We analysed {describe_cohort(cohort)} {missing} Values were checked against the kinds and limits of a data "
        "dictionary: an impossible value stops the analysis, and an implausible one is queried and kept."
    )


def validation_methods(splits: SplitSettings) -> str:
    repeated = f", repeated {splits.repeats} times," if splits.repeats > 1 else ""
    holdout = (
        f" A single hold-out of {splits.holdout:.1%} of the patients is shown beside it." if splits.holdout else ""
    )
    return (
        f"Performance was estimated by {splits.folds}-fold cross-validation{repeated} stratified by outcome, with all "
        f"of a patient's rows in one fold.{holdout} Every step of fitting was repeated within each training set, which "
        f"had {splits.inner_folds} inner folds of its own, and only real rows were tested. Training and test rows "
        "come from one cohort, so this is internal validation. The saved model was fitted to all rows."
    )


def evaluation_methods(report: dict[str, Any], comparator: str | None) -> list[str]:
    """`report` is the section of the parameters, and `comparator` the input with a decision curve of its own."""
    refits = report["instability"].refits
    alone = f", and with a regression on {comparator} alone, fitted within each training set" if comparator else ""
    stability = f" Instability was assessed by refitting to {refits} resamples of the patients, stratified by outcome."
    stability += " Any tuned settings were kept."
    return [
        "Predictions were pooled over the folds, and each row was given its likeliest level. ROC AUC took each level "
        "against the rest, averaged without weights. Intervals are 95% percentile intervals from "
        f"{report['intervals'].resamples:,} bootstrap resamples of patients, with the predictions held fixed; a "
        "proportion of 0 or 1 has an exact binomial interval. The model was compared with penalised regression by the "
        "paired difference in log loss, on the same resamples.",
        "Calibration was assessed for each level by a lowess curve, the calibration intercept and slope, and the "
        f"expected calibration error over {BINS} equal bins. Net benefit was compared with treating all and treating "
        f"none{alone}. Subgroups of fewer than {report['subgroups'].smallest} patients were suppressed."
        f"{stability if refits else ''}",
    ]


def saved_model(dictionary: Dictionary) -> str:
    output = (
        "It gives a probability for each level, and calls the likeliest; no threshold was tuned."
        if dictionary.levels
        else "It forecasts each measure at the visits still to come, with a prediction interval."
    )
    return (
        f"The file {dictionary.study}.carpal holds the whole fitted model, and “carpal predict” applies it to new "
        f"rows. {output} A row with an impossible value gets no prediction. A missing value is handled as in "
        "training; it, or a value outside the training range, brings a warning. “carpal validate” tests the model on "
        "another cohort."
    )


def inputs_table(dictionary: Dictionary) -> pd.DataFrame:
    rows = [
        (item.name, item.title, item.kind, ", ".join(item.levels) or str(item.possible or "any"))
        for item in (*dictionary.measures, *dictionary.inputs)
    ]
    return pd.DataFrame(rows, columns=["input", "meaning", "kind", "allowed_values"])


def splits_table(cohort: Cohort, plan: pd.DataFrame) -> pd.DataFrame:
    """Rows, patients and outcomes on each side of each split."""
    rows = []
    for (split, test), part in plan.groupby(["split", "test"], sort=False):
        chosen = part["row"].to_numpy()
        counts = {"rows": len(chosen), "patients": len(np.unique(cohort.patient[chosen]))}
        counts |= {f"'{name}'": (cohort.outcome[chosen] == n).sum() for n, name in enumerate(cohort.dictionary.levels)}
        rows.append({"split": split, "side": "test" if test else "training"} | counts)
    place = {split: number for number, split in enumerate(plan["split"].unique())}
    return pd.DataFrame(sorted(rows, key=lambda row: (place[row["split"]], row["side"] == "test")))
