"""The fitted forecaster: what is known of a patient in, a forecast and its interval for each later visit out."""

from typing import NamedTuple

import numpy as np

from carpal.cohorts.inputs import indicators
from carpal.fitted.base import Array, Fitted
from carpal.fitted.dense import Dense
from carpal.fitted.trees import Trees


class Forecast(NamedTuple):
    """Each is rows x measures x visits. Where there is no forecast, the floats are NaN and `origin` is -1."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    origin: np.ndarray  # the position of the last visit that the forecast used


class Predictors(Fitted, tag="progression.predictors"):
    """Turns the baseline inputs and the visits up to an origin into complete numeric columns."""

    source: Array  # for each column, the input that it comes from
    level: Array  # the category level that the column flags, or NaN for a number
    fill: Array  # the column's training mean
    gappy: Array  # the inputs that were missing in training, which get a flag
    visit_means: Array  # measures x visits

    def columns(self, matrix: np.ndarray, course: np.ndarray, origin: int) -> np.ndarray:
        """The inputs, each measure at the origin, and its changes from visit to visit until then."""
        given = indicators(matrix[:, self.source], self.level)
        inputs = np.where(np.isnan(given), self.fill, given)
        # Cut here, so that nothing below can see a later visit.
        means = self.visit_means[:, : origin + 1]
        gaps = course[:, :, : origin + 1] - means
        # At a missed visit, a patient is taken to have stayed as far from the mean as when last seen.
        for visit in range(origin + 1):
            gaps[:, :, visit] = np.where(
                np.isnan(gaps[:, :, visit]), gaps[:, :, visit - 1] if visit else 0, gaps[:, :, visit]
            )
        history = gaps + means
        changes = np.diff(history, axis=2).reshape(len(history), len(means) * origin)
        return np.column_stack([inputs, np.isnan(matrix[:, self.gappy]), history[:, :, origin], changes])


class Step(Fitted, tag="progression.step"):
    """The change in one measure from the visit `origin` to the later `visit`. All three are positions."""

    measure: int
    origin: int
    visit: int
    candidate: str
    regressor: Dense | Trees
    margin: float  # half the width of the interval


class Forecaster(Fitted, tag="progression.forecaster"):
    predictors: Predictors
    steps: list[Step]
    limits: Array  # measures x 2: the lowest and highest possible value, infinite where there is none
    coverage: float  # that the intervals aim for

    def predict(self, matrix: np.ndarray, course: np.ndarray) -> Forecast:
        """Forecasts for the visits that follow the last one at which each measure was seen.

        `course` is rows x measures x visits, with NaN for what has not been seen. A measure that was never
        seen gets no forecast.
        """
        still_to_come = np.logical_and.accumulate(np.isnan(course)[:, :, ::-1], axis=2)[:, :, ::-1]
        return self._forecast(matrix, course, still_to_come)

    def replay(self, matrix: np.ndarray, course: np.ndarray, baseline_only: bool = False) -> Forecast:
        """For validation: every visit as it would have been forecast beforehand, from earlier visits alone."""
        if baseline_only:
            course = np.where(np.arange(course.shape[2]) == 0, course, np.nan)
        return self._forecast(matrix, course, np.ones(course.shape, dtype=bool))

    def _forecast(self, matrix: np.ndarray, course: np.ndarray, wanted: np.ndarray) -> Forecast:
        value, margin = np.full((2, *course.shape), np.nan)
        origins = np.full(course.shape, -1)
        # Latest origin first: a row takes the first step whose origin it attended.
        for origin in sorted({step.origin for step in self.steps}, reverse=True):
            columns = self.predictors.columns(matrix, course, origin)
            for step in (step for step in self.steps if step.origin == origin):
                last = course[:, step.measure, origin]
                cell = np.s_[:, step.measure, step.visit]
                rows = wanted[cell] & (origins[cell] < 0) & ~np.isnan(last)
                if rows.any():
                    value[cell][rows] = last[rows] + step.regressor.scores(columns[rows])[:, 0]
                    margin[cell][rows] = step.margin
                    origins[cell][rows] = origin
        lowest, highest = self.limits[:, :1], self.limits[:, 1:]
        value, low, high = np.clip([value, value - margin, value + margin], lowest, highest)
        return Forecast(value, low, high, origins)
