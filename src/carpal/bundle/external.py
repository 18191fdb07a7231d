"""External validation: a frozen bundle on another site's cohort, as tables of aggregates."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from carpal.bundle.bundle import Bundle
from carpal.bundle.case_mix import compare_case_mix
from carpal.bundle.recalibration import rescaled
from carpal.bundle.updating import EXTERNAL, RECALIBRATED, Update, update_classifier, update_forecaster
from carpal.cohorts.cohort import Cohort
from carpal.errors import UserError
from carpal.progression import scores
from carpal.progression.forecasts import forecast_rows
from carpal.validation import curves, impact, net_benefit, performance
from carpal.validation.conformal import coverage_table, measure
from carpal.validation.predictions import join_predictions, prediction_rows

ENOUGH_EVENTS = 100  # Collins, Ogundimu and Altman 2016
FEWEST_PATIENTS = 10  # figures from fewer would describe individuals


@dataclass(frozen=True, eq=False)
class Validation:
    bundle: Bundle
    cohort: Cohort
    metrics: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    cautions: list[str]
    update: Update | None
    resamples: int


def validate(
    bundle: Bundle, cohort: Cohort, recalibrate: bool = False, resamples: int = 1000, seed: int = 0
) -> Validation:
    """`cohort` was read with the bundle's dictionary. The new bundle, if one is asked for, is `update.bundle`."""
    if cohort.patients < FEWEST_PATIENTS:
        raise UserError(
            f"Validation needs at least {FEWEST_PATIENTS} patients with an outcome, and the file has "
            f"{cohort.patients}. Add patients, or use `carpal predict` to look at these."
        )
    if recalibrate and bundle.has_seen(cohort):
        raise UserError(
            "The model was fitted to these very rows, so recalibrating on them would make it overconfident. "
            "Give a file of other patients, or leave out --recalibrate."
        )
    assess = _assess_forecaster if bundle.dictionary.study == "progression" else _assess_classifier
    metrics, tables, update = assess(bundle, cohort, recalibrate, resamples, seed)
    metrics |= {"model": {"simulated": bundle.simulated, "fitted_to_these_rows": bundle.has_seen(cohort)}}
    tables["case_mix"] = compare_case_mix(bundle.case_mix, cohort)
    if update:
        update = replace(update, bundle=_with_figures(update, cohort, metrics))
        metrics |= {"recalibration": {"chosen": dict(update.choices), "in_folds": dict(update.fold_choices)}}
    return Validation(bundle, cohort, metrics, tables, _cautions(bundle, cohort), update, resamples)


Assessed = tuple[dict[str, Any], dict[str, pd.DataFrame], Update | None]


def _assess_classifier(bundle: Bundle, cohort: Cohort, recalibrate: bool, resamples: int, seed: int) -> Assessed:
    levels, probabilities = bundle.dictionary.levels, bundle.classifier.predict(cohort.matrix)
    predictions = prediction_rows(cohort, bundle.model_name, EXTERNAL, np.arange(len(cohort)), probabilities)
    update = update_classifier(bundle, cohort, probabilities, seed) if recalibrate else None
    if update:
        predictions = join_predictions(predictions, update.unseen)
    found = performance.performance(predictions, resamples, seed)
    tables = {
        "per_class": performance.level_performance(predictions, levels, resamples, seed),
        "confusion": impact.confusion_table(predictions, levels),
        "roc": curves.roc_table(predictions, levels),
        "calibration": performance.calibration_performance(predictions, levels, resamples, seed),
        "calibration_curve": curves.calibration_curve_table(predictions, levels, resamples, seed),
        "decision": net_benefit.decision_table(predictions, levels, resamples, seed),
    }
    if update:
        tables["gain"] = performance.paired_difference(predictions, RECALIBRATED, [bundle.model_name], resamples, seed)
    if bundle.conformal:
        frozen = bundle.conformal.thresholds
        tables["coverage"] = coverage_table(measure(frozen, [(frozen, probabilities, cohort.outcome)]), levels)
    if update and update.bundle.conformal:
        tables["new_coverage"] = coverage_table(update.bundle.conformal, levels)
    return performance.metrics_file(cohort, found), tables, update


def _assess_forecaster(bundle: Bundle, cohort: Cohort, recalibrate: bool, resamples: int, seed: int) -> Assessed:
    frozen, rows = bundle.forecaster, np.arange(len(cohort))
    still = frozen.replace(steps=[step.replace(regressor=rescaled(step.regressor, 0, 0)) for step in frozen.steps])
    parts = [
        forecast_rows(cohort, forecaster, name, EXTERNAL, rows)
        for name, forecaster in (("no_change", still), (bundle.model_name, frozen))
    ]
    if parts[0].empty:
        raise UserError("No patient has a measure at two visits, so no forecast can be checked. Add follow-up visits.")
    update = update_forecaster(bundle, cohort, seed) if recalibrate else None
    forecasts = pd.concat([*parts, *([update.unseen] if update else [])], ignore_index=True)
    tables = {
        "errors": scores.score_table(forecasts, resamples, seed),
        "overall": scores.score_table(forecasts, resamples, seed, by=["measure"]),
    }
    for table in tables.values():  # "no change" has no interval of its own
        table.loc[table["candidate"] == "no_change", table.filter(regex="^(coverage|width)").columns] = np.nan
    return scores.metrics_file(cohort, tables["errors"]), tables, update


def _with_figures(update: Update, cohort: Cohort, metrics: dict[str, Any]) -> Bundle:
    """The old figures describe another model at another site, so the new bundle carries this site's."""
    bundle = update.bundle
    models = {
        bundle.model_name + name.removeprefix(RECALIBRATED): found
        for name, found in metrics["models"].items()
        if name.startswith(RECALIBRATED)
    }
    record = {"file_sha256": cohort.file_sha256, "fingerprint": cohort.fingerprint, "chosen": dict(update.choices)}
    return bundle.replace(
        simulated=bundle.simulated or cohort.simulated,
        metrics={"cohort": metrics["cohort"], "models": models},
        provenance=bundle.provenance | {"recalibrations": [*bundle.recalibrations, record]},
    )


def _cautions(bundle: Bundle, cohort: Cohort) -> list[str]:
    dictionary, cautions = bundle.dictionary, []
    if bundle.has_seen(cohort):
        cautions.append(
            "This is not an external validation: the model was fitted to these very rows, so the figures flatter it."
        )
    if bundle.simulated:
        cautions.append("The model was trained on simulated data.")
    blank = [item.name for item, gone in zip(dictionary.inputs, np.isnan(cohort.matrix).all(0), strict=True) if gone]
    if blank:
        cautions.append(f"No row has {', '.join(blank)}, so the model worked without what it was trained to use.")
    if dictionary.study == "progression":
        followed = len(np.unique(cohort.patient[~np.isnan(cohort.outcome[:, :, 1:]).all(axis=(1, 2))]))
        if followed < ENOUGH_EVENTS:
            cautions.append(f"Too few patients for precise figures: {followed} have a follow-up visit.")
        return cautions
    counts = dict(zip(dictionary.levels, np.bincount(cohort.outcome, minlength=len(dictionary.levels)), strict=True))
    if absent := [f"'{level}'" for level, count in counts.items() if not count]:
        cautions.append(
            f"No row is {' or '.join(absent)}. Nothing here shows that the model finds such patients, averages over "
            "levels leave them out, and recalibration leaves their probability as it was."
        )
    if few := [f"{count} '{level}'" for level, count in counts.items() if 0 < count < ENOUGH_EVENTS]:
        cautions.append(
            f"Too few events: {', '.join(few)}. External validation needs at least {ENOUGH_EVENTS} rows of each "
            f"level, and better {2 * ENOUGH_EVENTS}: go by the intervals."
        )
    return cautions
