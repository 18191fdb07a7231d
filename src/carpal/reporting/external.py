"""The report of an external validation. It is built from aggregate tables alone."""

import json
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from carpal.bundle.external import Validation
from carpal.bundle.recalibration import NO_CHANGE
from carpal.bundle.updating import FOLDS, RECALIBRATED
from carpal.reporting import style
from carpal.reporting.document import Block, Document, Picture, Points, Section
from carpal.reporting.figures import performance, progression, usefulness
from carpal.reporting.html import to_html
from carpal.reporting.tables import tabulate
from carpal.reporting.verdicts import with_interval
from carpal.reporting.word import to_word
from carpal.runtime.files import replacing
from carpal.validation.conformal import DEFAULT_CONFIDENCE
from carpal.validation.performance import columns_of

LARGE_DIFFERENCE = 0.25  # standardised
_THRESHOLDS = (0.1, 0.2, 0.3, 0.5)


def write_validation(validation: Validation, folder: Path) -> list[Path]:
    """Everything is drawn before anything is saved, so that a failure leaves no mixture of two validations."""
    document = validation_document(validation)
    files = {
        folder / "validation_metrics.json": json.dumps(validation.metrics, indent=1, allow_nan=False).encode(),
        folder / "validation_report.html": to_html(document),
        folder / "validation_report.docx": to_word(document),
    }
    with ExitStack() as saves:
        for path, content in files.items():
            saves.enter_context(replacing(path)).write_bytes(content)
    return list(files)


def validation_document(validation: Validation) -> Document:
    bundle, cohort = validation.bundle, validation.cohort
    mix = tabulate(
        validation.tables["case_mix"].loc[:, lambda table: (table.notna() & (table != 0)).any()],
        "Mean (SD) or share in the development cohort and here. The difference is standardised, and is positive "
        "where this site's is higher.",
        most_rows=None,
    )
    flow = pd.DataFrame(cohort.flow.items(), columns=["stage", "count"])
    sources = {
        "This file (SHA-256)": cohort.file_sha256,
        "The development file (SHA-256)": bundle.provenance.get("file_sha256"),
        "The development cohort's fingerprint": bundle.provenance.get("fingerprint"),
    }
    sections = [
        Section("Summary", [Points(summary(validation))]),
        Section("Case mix", [mix]),
        *(_forecast_sections if bundle.dictionary.study == "progression" else _classifier_sections)(validation),
        Section(
            "Data and methods",
            [
                _methods(validation),
                tabulate(flow, "Rows read and analysed."),
                *cohort.assumptions,
                Points([(name, str(value)) for name, value in sources.items() if value]),
            ],
        ),
    ]
    kind = "Apparent performance" if bundle.has_seen(cohort) else "External validation"
    return Document(f"{kind} of a {bundle.dictionary.study} model", sections, simulated=_simulated(validation))


def summary(validation: Validation) -> list[tuple[str, str]]:
    """The findings in plain sentences, each with a few words to lead it. The terminal shows the same."""
    bundle, cohort, mix = validation.bundle, validation.cohort, validation.tables["case_mix"]
    reasons = [f"{why} ({count:,})" for why, count in cohort.flow.items() if why not in ("read", "analysed") and count]
    left_out = f" Left out here: {'; '.join(reasons)}." if reasons else ""
    points = [("Caution", caution) for caution in validation.cautions]
    points.append(
        (
            "Data",
            f"{len(cohort):,} rows of {cohort.patients:,} patients. The model was developed on "
            f"{bundle.case_mix.rows:,} rows of {bundle.case_mix.patients:,} patients.{left_out}",
        )
    )
    large = mix[mix["difference"].abs() >= LARGE_DIFFERENCE].sort_values("difference", key=abs, ascending=False)
    named = "; ".join(f"{row.characteristic} {row.difference:+.2f}" for row in large.head(5).itertuples())
    none = f"No standardised difference from the development cohort reaches {LARGE_DIFFERENCE}."
    points.append(("Case mix", f"The largest standardised differences from development: {named}." if named else none))
    points += (_forecast_points if bundle.dictionary.study == "progression" else _classifier_points)(validation)
    if update := validation.update:
        text = f"Chosen: {_counted(update.choices)}. In cross-validation: {_counted(update.fold_choices)}."
        if (gain := validation.tables.get("gain")) is not None and update.fold_choices.keys() != {NO_CHANGE}:
            loss = gain.set_index("metric").loc["log_loss"]
            text += f" On unseen patients it changed log loss (lower is better) by {with_interval(loss, '+z.3f')}."
        points.append(("Recalibration", text))
    return points


def _classifier_points(validation: Validation) -> list[tuple[str, str]]:
    name, tables = validation.bundle.model_name, validation.tables
    here, there = validation.metrics["models"][name], validation.bundle.figures.get(name, {})
    scores = [
        f"{words} {with_interval(here[metric], form)}"
        + (f", against the bundle's own {there[metric]['value']:{form}}" if metric in there else "")
        for metric, words, form in (
            ("accuracy", "Accuracy", ".1%"),
            ("roc_auc", "ROC AUC", ".3f"),
            ("log_loss", "Log loss", ".3f"),
        )
        if metric in here
    ]
    faults = []
    for row in tables["calibration"][tables["calibration"]["candidate"] == name].itertuples():
        if row.intercept_low > 0 or row.intercept_high < 0 or not row.observed:
            faults.append(f"'{row.level}' is predicted in {row.predicted:.0%} of rows and occurs in {row.observed:.0%}")
        if row.slope_low > 1 or row.slope_high < 1:
            manner = "timid" if row.slope > 1 else "extreme"
            faults.append(f"probabilities of '{row.level}' are too {manner} (slope {row.slope:.2f})")
    calm = "No intercept clearly differs from 0 and no slope from 1; their intervals show how much this rules out."
    points = [
        ("Performance", ". ".join(scores) + "."),
        ("Calibration", f"Here, {'; '.join(faults)}." if faults else calm),
    ]
    if "coverage" in tables:
        _, coverage, *_, size = tables["coverage"].set_index("confidence", drop=False).loc[DEFAULT_CONFIDENCE]
        held = f"The {DEFAULT_CONFIDENCE}% sets held the true grade in {coverage:.1%} of rows"
        points.append(("Plausible grades", f"{held}, with {size:.2f} grades on average."))
    return points


def _forecast_points(validation: Validation) -> list[tuple[str, str]]:
    points, bundle = [], validation.bundle
    for measure, part in validation.tables["overall"].groupby("measure", sort=False):
        scores = part.set_index("candidate")
        own = scores.loc[bundle.model_name]
        error = with_interval({"value": own["mae"], "low": own["mae_low"], "high": own["mae_high"]}, ".3g")
        text = (
            f"Mean absolute error {error}, against {scores.loc['no_change', 'mae']:.3g} for forecasting no change. "
            f"The {bundle.forecaster.coverage:.0%} intervals held {own['coverage']:.0%} of the later values."
        )
        if RECALIBRATED in scores.index:
            new = scores.loc[RECALIBRATED]
            text += f" Recalibrated: an error of {new['mae']:.3g}, and {new['coverage']:.0%} held."
        points.append((str(measure), text))
    return points


def _classifier_sections(validation: Validation) -> list[Section]:
    tables, bundle = validation.tables, validation.bundle
    found, name = validation.metrics["models"], bundle.model_name
    columns = {"here": found[name], "in_the_bundle": bundle.figures.get(name), RECALIBRATED: found.get(RECALIBRATED)}
    parts = [pd.DataFrame(columns_of(title, pd.DataFrame(own, dtype=float).T)) for title, own in columns.items() if own]
    scores = pd.concat(parts, axis=1).rename_axis("metric")
    decisions = tables["decision"][tables["decision"]["threshold"].isin(_THRESHOLDS)].query("candidate != 'treat_none'")
    sections: dict[str, list[Block]] = {
        "Discrimination": [
            tabulate(scores.dropna(subset="here").reset_index(), "Scores here, beside those that the bundle reports."),
            tabulate(
                tables["per_class"],
                "Each level against the rest.",
                ["candidate", "level", "recall", "specificity", "precision", "roc_auc"],
            ),
            *_picture(validation, performance.confusion_figure(tables["confusion"]), "True and predicted levels."),
            *_picture(validation, performance.roc_figure(tables["roc"]), "ROC curves, each level against the rest."),
        ],
        "Calibration": [
            tabulate(
                tables["calibration"], "Ideally the intercept is 0 and the slope 1. A level that is absent has neither."
            ),
            *_picture(
                validation, performance.calibration_figure(tables["calibration_curve"]), "Smooth calibration curves."
            ),
        ],
        "Net benefit": [
            *_picture(validation, usefulness.decision_figure(tables["decision"]), "Decision curves."),
            tabulate(
                decisions.sort_values("threshold", kind="stable").sort_values("decision", kind="stable"),
                "Net benefit at four thresholds. Treating none has a net benefit of 0.",
                ["decision", "threshold", "candidate", "net_benefit"],
                most_rows=None,
            ),
        ],
        "Plausible grades": [
            tabulate(tables[name], f"How often the {which} sets held the true grade here.")
            for name, which in (("coverage", "bundle's"), ("new_coverage", "recalibrated"))
            if name in tables
        ],
    }
    return [Section(title, blocks) for title, blocks in sections.items() if blocks]


def _forecast_sections(validation: Validation) -> list[Section]:
    errors, shown = validation.tables["errors"], ["candidate", "patients", "mae", "bias", "coverage"]
    drawn = progression.forecast_errors(errors, validation.bundle.dictionary)
    blocks = [
        tabulate(
            validation.tables["overall"],
            "All forecasts of each measure. Bias is the forecast less the truth.",
            ["measure", *shown],
            most_rows=None,
        ),
        *_picture(validation, drawn, "Mean absolute error at each visit."),
        tabulate(
            errors.query("candidate != 'no_change'"),
            "Each visit.",
            ["measure", "visit", "basis", *shown],
            ["basis"],
            most_rows=None,
        ),
    ]
    return [Section("Forecasts", blocks)]


def _methods(validation: Validation) -> str:
    text = (
        "The model was frozen, and missing inputs were handled by the steps stored with it. Intervals are 95% "
        f"percentile intervals from {validation.resamples:,} bootstrap resamples of patients."
    )
    if validation.update:
        text += (
            " Recalibration chose among no change, new intercepts, and new intercepts and slopes by closed "
            "likelihood-ratio tests at 5%, counting each patient once. Figures marked as recalibrated come from "
            f"{FOLDS}-fold cross-validation by patient, with the choice made anew in each fold."
        )
    return text


def _picture(validation: Validation, drawn: Figure | None, caption: str) -> list[Block]:
    if drawn is None:
        return []
    if _simulated(validation):
        style.stamp_simulated(drawn)
    return [Picture(style.render(drawn, "svg"), style.render(drawn, "png"), caption)]


def _simulated(validation: Validation) -> bool:
    return validation.bundle.simulated or validation.cohort.simulated


def _counted(choices: Mapping[str, int]) -> str:
    alone = sum(choices.values()) == 1
    return ", ".join(choice if alone else f"{choice} ({count})" for choice, count in choices.items())
