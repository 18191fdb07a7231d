from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from carpal.cohorts.inputs import Input, Range
from carpal.errors import UserError
from carpal.fitted.archive import read_archive, write_archive
from carpal.progression.fitting import SELECTED, conformal_margin, fit_forecasters
from carpal.progression.forecasts import BASELINE, EARLIER, forecast_account, validate_forecasts
from carpal.validation.predictions import in_splits
from carpal.validation.splits import splits_of

MADE = ["candidate", "split", "basis", "row", "measure", "visit", "forecast", "low", "high"]


@pytest.fixture(scope="module")
def study(follow_up, plan, small):
    cohort = follow_up(measures=2)
    return cohort, *validate_forecasts(cohort, plan(cohort), small, 0)


def with_dictionary(cohort, **changes):
    return replace(cohort, dictionary=cohort.dictionary.model_copy(update=changes))


def test_a_later_visit_cannot_change_an_earlier_forecast_even_through_refitting(study, plan, small):
    cohort, before, *_ = study
    course = cohort.outcome.copy()
    course[:, :, 3] = np.random.default_rng(1).normal(size=course.shape[:2])
    course[::3, :, 3] = np.nan
    changed = replace(cohort, outcome=course)
    after, *_ = validate_forecasts(changed, plan(changed), small, 0)
    earlier = [table.loc[table["visit"] < 6, MADE].reset_index(drop=True) for table in (before, after)]
    pd.testing.assert_frame_equal(*earlier, check_exact=True)
    assert after.loc[after["visit"] == 6, "forecast"].mean() < 5


@pytest.mark.parametrize("visit", [1, 2, 3])
def test_no_measure_of_the_visit_being_forecast_is_used(study, visit):
    cohort, *_, forecaster = study
    course = cohort.outcome.copy()
    course[:, :, visit:] = 99
    before, after = (forecaster.replay(cohort.matrix, seen).value for seen in (cohort.outcome, course))
    np.testing.assert_array_equal(before[:, :, : visit + 1], after[:, :, : visit + 1])
    before, after = (forecaster.replay(cohort.matrix, seen, baseline_only=True) for seen in (cohort.outcome, course))
    np.testing.assert_array_equal(before, after)


def test_test_rows_inform_no_fit_choice_or_interval(study, plan, small, tmp_path):
    cohort = study[0]
    split = splits_of(plan(cohort), cohort)[0]
    course, values = cohort.outcome.copy(), cohort.values.copy()
    course[split.test] *= -3
    values.loc[split.test, "age"] = 1000
    for name, version in (("a", cohort), ("b", replace(cohort, outcome=course, values=values))):
        write_archive(fit_forecasters(version, split, small, 0), tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_stored_forecaster_predicts_what_was_validated(study, tmp_path):
    cohort, forecasts, _, forecaster = study
    write_archive(forecaster, tmp_path / "model")
    seen = cohort.outcome.copy()
    seen[:, :, 3] = np.nan
    found = read_archive(tmp_path / "model").predict(cohort.matrix, seen)
    rows = forecasts.query(f"split == 'final' and candidate == '{SELECTED}' and basis == '{EARLIER}' and visit == 6")
    np.testing.assert_allclose(found.value[rows["row"], (rows["measure"] == "other") * 1, 3], rows["forecast"])


def test_forecasts_start_from_the_last_visit_seen(study):
    nan = np.nan
    score = [[20, nan, nan, nan], [20, nan, 18, nan], [nan, 19, nan, nan], [nan] * 4, [20, 19, 18, 17]]
    course = np.stack([score, np.full((5, 4), nan)], axis=1)
    found = study[-1].predict(np.full((5, 2), nan), course)
    assert found.origin[:, 0].tolist() == [[-1, 0, 0, 0], [-1, -1, -1, 2], [-1, -1, 1, 1], [-1] * 4, [-1] * 4]
    made = found.origin >= 0
    assert (np.isfinite(found.value) == made).all()
    assert (found.low[made] < found.value[made]).all()
    assert (found.value[made] < found.high[made]).all()


def test_the_simple_baselines_are_what_they_say(study, plan):
    cohort, forecasts, *_ = study
    split = splits_of(plan(cohort), cohort)[0]
    rows = forecasts.query(f"split == '{split.name}' and measure == 'score' and visit == 6 and basis == '{BASELINE}'")
    score = cohort.outcome[:, 0]
    for candidate, change in (("no_change", 0), ("mean_change", np.nanmean((score[:, 3] - score[:, 0])[split.train]))):
        own = rows[rows["candidate"] == candidate]
        np.testing.assert_allclose(own["forecast"], score[own["row"], 0] + change)


def test_intervals_cover_and_the_signal_is_found(follow_up, plan, small):
    cohort = follow_up(600)
    outer = in_splits(validate_forecasts(cohort, plan(cohort), small, 0)[0])
    covered = outer["truth"].between(outer["low"], outer["high"]).groupby(outer["candidate"]).mean()
    assert covered.between(0.88, 0.925).all()
    last = outer[(outer["visit"] == 6) & (outer["basis"] == BASELINE)]
    error = (last["truth"] - last["forecast"]).abs().groupby(last["candidate"]).mean()
    best_possible = np.sqrt(3 * 2 / np.pi)  # the mean size of three standard normal steps
    assert error[SELECTED] == pytest.approx(best_possible, rel=0.08)
    assert error["no_change"] > error["mean_change"] > max(error["linear"], error["random_forest"])


def test_everyone_is_scored_or_accounted_for(study):
    cohort, forecasts, *_ = study
    table = forecast_account(cohort, forecasts).table()
    assert (table["analysed"] + table["left_out"] == len(cohort)).all()
    assert table["analysed"].sum() == (in_splits(forecasts)["candidate"] == SELECTED).sum()
    assert table["why"][0] == f"{np.isnan(cohort.outcome[:, 0, 1]).sum()} with a missed visit"


def test_intervals_stay_on_the_scale(follow_up, plan, small):
    cohort = with_dictionary(follow_up(), measures=(Input(name="score", possible=Range(min=17, max=22)),))
    cohort = replace(cohort, outcome=cohort.outcome.clip(17, 22))
    forecasts = validate_forecasts(cohort, plan(cohort), small, 0)[0]
    assert (forecasts["low"].min(), forecasts["high"].max()) == (17, 22)


@pytest.mark.parametrize("inputs", [0, 80])
def test_thirty_patients_with_no_inputs_or_more_than_rows(follow_up, plan, small, inputs):
    cohort = follow_up(30)
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(30, inputs))).add_prefix("x")
    values.iloc[:, :1], values.iloc[:, 1:2] = np.nan, 1.0
    cohort = with_dictionary(
        replace(cohort, values=values), inputs=tuple(Input(name=name) for name in values), group=""
    )
    forecasts = validate_forecasts(cohort, plan(cohort), small, 0)[0]
    assert np.isfinite(forecasts[["forecast", "low", "high"]]).all(axis=None)


def test_too_few_patients_and_too_many_visits_are_refused(follow_up, plan, small):
    cohort = follow_up(10)
    with pytest.raises(UserError, match="needs 9 in each training fold"):
        validate_forecasts(cohort, plan(cohort), small, 0)
    cohort = replace(cohort, outcome=np.zeros((10, 1, 40)))
    with pytest.raises(UserError, match="need 780 forecasts"):
        validate_forecasts(cohort, plan(cohort), small, 0)


def test_the_margin_has_the_conformal_rank():
    assert conformal_margin(np.arange(1.0, 20), 0.9) == 18
    assert conformal_margin(np.arange(1.0, 10), 0.9) == 9
