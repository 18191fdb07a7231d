"""The one way from new cases to predictions, for the command line, the page and Python alike."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from carpal.bundle.remarks import SIMULATED, doubts, refusals, unforecast
from carpal.clinical.management import USUAL_MANAGEMENT
from carpal.cohorts.cases import Cases, Problem
from carpal.errors import UserError
from carpal.explain.shapley import shap_values
from carpal.progression.model import Forecast
from carpal.validation.conformal import DEFAULT_CONFIDENCE

if TYPE_CHECKING:
    from carpal.bundle.bundle import Bundle

DECIMALS = 8  # in a file


@dataclass(frozen=True, eq=False)
class Reasons:
    """SHAP values for one level of each case: its grade, or in diagnosis the case level."""

    level: np.ndarray
    base: np.ndarray
    values: np.ndarray  # cases x inputs
    error: np.ndarray


@dataclass(frozen=True, eq=False)
class Predictions:
    """Each array has a row for every case. That of a refused case is NaN."""

    bundle: "Bundle"
    cases: Cases
    refused: np.ndarray
    remarks: dict[int, list[Problem]]  # by case: why it was refused, or else any doubts
    probabilities: np.ndarray | None = None
    plausible: np.ndarray | None = None
    reasons: Reasons | None = None
    forecast: Forecast | None = None

    def grades(self) -> np.ndarray:
        """The likeliest level, or None."""
        assert self.probabilities is not None
        names = np.array(self.bundle.dictionary.levels, dtype=object)[self.probabilities.argmax(axis=1)]
        return np.where(self.refused, np.array(None), names)

    def management(self) -> dict[str, str]:
        """By grade. It is the paper's, so it goes with the paper's grades only."""
        dictionary = self.bundle.dictionary
        return USUAL_MANAGEMENT if dictionary.built_in and dictionary.levels == tuple(USUAL_MANAGEMENT) else {}

    def describe_refusals(self, most: int = 5) -> str:
        cases = np.flatnonzero(self.refused)
        lines = [f"- Row {self.cases.source_row[case]}: {self.remarks[case][0].message}" for case in cases[:most]]
        more = [f"- and {len(cases) - most:,} more."] * (len(cases) > most)
        return "\n".join([f"{len(cases):,} of {len(self.cases):,} rows cannot be predicted.", *lines, *more])

    def table(self) -> pd.DataFrame:
        """One row per case, in order, led by the user's ids and the row's number in the file."""
        columns: dict[str, Any] = {"row": self.cases.source_row}
        columns |= self._level_columns() if self.forecast is None else self._forecast_columns(self.forecast)
        always = [SIMULATED] * self.bundle.simulated
        warnings = np.full(len(self.cases), "".join(always), dtype=object)
        for case, remarks in self.remarks.items():
            text = " | ".join([*(remark.message for remark in remarks), *always])
            warnings[case] = f"No prediction: {text}" if self.refused[case] else text
        columns["warnings"] = warnings
        if self.reasons:
            names = (f"shap_{item.name}" for item in self.bundle.dictionary.inputs)
            columns |= dict(zip(names, self.reasons.values.T, strict=True))
            # An input may itself be called "base".
            columns["shap_base_" if "shap_base" in columns else "shap_base"] = self.reasons.base
            if np.nan_to_num(self.reasons.error).any():
                columns["largest_shap_error"] = self.reasons.error.max(axis=1)
        ids = self.cases.ids.rename(columns=lambda name: f"{name} (yours)" if name in columns else name)
        return pd.concat([ids, pd.DataFrame(columns)], axis=1)

    def _level_columns(self) -> dict[str, Any]:
        assert self.probabilities is not None
        levels, columns = self.bundle.dictionary.levels, {}
        if self.bundle.dictionary.study == "severity":
            columns["grade"] = self.grades()
        columns |= {f"p_{level}": column for level, column in zip(levels, self.probabilities.T, strict=True)}
        if self.plausible is not None:
            # A contiguous set is known by its first grade and its size.
            count = len(levels)
            runs = np.array(
                [["|".join(levels[at : at + size]) or None for size in range(count + 1)] for at in range(count)]
            )
            columns["plausible_grades"] = runs[self.plausible.argmax(axis=1), self.plausible.sum(axis=1)]
        if management := self.management():
            columns["usual_management"] = pd.Series(columns["grade"]).map(management)
        return columns

    def _forecast_columns(self, forecast: Forecast) -> dict[str, Any]:
        dictionary = self.bundle.dictionary
        return {
            f"{measure.name}_{visit:g}_{name}": values[:, row, place]
            for row, measure in enumerate(dictionary.measures)
            for place, visit in enumerate(dictionary.visits[1:], 1)
            for name, values in (("forecast", forecast.value), ("low", forecast.low), ("high", forecast.high))
        }


def predict(bundle: "Bundle", cases: Cases, explain: bool = False, confidence: int = DEFAULT_CONFIDENCE) -> Predictions:
    """A case that cannot be predicted is refused, and the others go on."""
    if explain and cases.course is not None:
        raise UserError("A progression model gives no reasons for its forecasts. Ask without them.")
    stops, refused = refusals(cases), np.zeros(len(cases), dtype=bool)
    refused[[stop.case for stop in stops]] = True
    notes, found = doubts(cases, bundle.dictionary, bundle.case_mix), dict[str, Any]()

    # An input with no stated limit may be so large that the arithmetic overflows.
    with np.errstate(all="ignore"):
        if cases.course is None:
            probabilities = bundle.classifier.predict(cases.matrix).astype(float)
            failed = ~np.isfinite(probabilities).all(axis=1)
        else:
            forecast = bundle.forecaster.predict(cases.matrix, cases.course)
            failed = ((forecast.origin >= 0) & ~np.isfinite(forecast.high - forecast.low)).any(axis=(1, 2))
        overflow = "A value is too far from the training range to compute with"
        stops += [Problem(case, "", overflow, True) for case in np.flatnonzero(failed & ~refused).tolist()]
        refused |= failed

        if cases.course is None:
            probabilities[refused] = np.nan
            found["probabilities"] = probabilities
            if bundle.conformal:
                found["plausible"] = bundle.conformal.sets(probabilities, confidence) & ~refused[:, None]
            if explain:
                found["reasons"] = _reasons(bundle, cases.matrix, probabilities, refused)
        else:
            notes += unforecast(cases.course, forecast.origin >= 0, bundle.dictionary)
            for values in (forecast.value, forecast.low, forecast.high):
                values[refused] = np.nan
            found["forecast"] = forecast

    remarks: dict[int, list[Problem]] = {}
    for remark in (*stops, *(note for note in notes if not refused[note.case])):
        remarks.setdefault(int(remark.case), []).append(remark)
    return Predictions(bundle, cases, refused, remarks, **found)


def _reasons(bundle: "Bundle", matrix: np.ndarray, probabilities: np.ndarray, refused: np.ndarray) -> Reasons:
    assert bundle.background
    graded = bundle.dictionary.study == "severity"
    level = probabilities.argmax(axis=1) if graded else np.full(len(matrix), probabilities.shape[1] - 1)
    found = shap_values(bundle.classifier.predict, bundle.background, matrix[~refused])
    values, error = np.full((2, *matrix.shape), np.nan)
    own = np.s_[np.arange(len(found.values)), :, level[~refused]]
    values[~refused], error[~refused] = found.values[own], found.error[own]
    return Reasons(level, np.where(refused, np.nan, found.base[level]), values, error)
