import itertools

import numpy as np
import pandas as pd
import pytest

from carpal.clinical.bctq import Scoring, score_bctq
from carpal.clinical.cts6 import Cts6
from carpal.clinical.inclusion import Criteria, exclusions
from carpal.clinical.ultrasound import Staging, mean_reading, ultrasound_stage
from carpal.errors import UserError

NAN = np.nan


def test_bctq_spans_its_published_ranges():
    for scale, items, sums in [("SSS", 11, [11, 55]), ("FSS", 8, [8, 40])]:
        answers = np.array([[1.0] * items, [5.0] * items])
        assert score_bctq(answers, scale).tolist() == [1, 5]
        assert score_bctq(answers, scale, Scoring(total="sum")).tolist() == sums


def test_blank_bctq_items_are_prorated_only_on_request():
    answers = np.array([[NAN, 1, 1, 1, 2, 3, 3, 3], [NAN, NAN, 1, 1, 1, 1, 1, 1], [NAN] * 8])
    assert np.isnan(score_bctq(answers, "FSS")).all()
    np.testing.assert_equal(score_bctq(answers, "FSS", Scoring(total="sum", blanks_allowed=1)), [16, NAN, NAN])


@pytest.mark.parametrize("answers", [[1.0] * 7, [0.0] * 8, [6.0] * 8, [2.5] * 8])
def test_impossible_bctq_answers_are_refused(answers):
    with pytest.raises(UserError, match="FSS"):
        score_bctq(np.array([answers]), "FSS")


def test_cts6_points_and_probability_agree():
    findings = np.array(list(itertools.product([0, 1], repeat=6)))
    points, probability = Cts6().score(findings), Cts6().probability(findings)
    assert points.max() == 26
    assert probability[points == 12] == pytest.approx(0.79, abs=0.01)
    assert np.isnan(Cts6().probability(np.array([[1, 1, 1, 1, 1, NAN]]))).all()


def test_a_stage_includes_its_upper_limit():
    stages = ultrasound_stage(np.array([8, 13, 13.1, 15, 15.1, NAN]))
    assert stages.codes.tolist() == [0, 0, 1, 1, 2, -1]
    assert list(ultrasound_stage(np.array([13.0]), Staging(mild_up_to=10, moderate_up_to=12))) == ["severe"]
    with pytest.raises(ValueError, match="below"):
        Staging(mild_up_to=16)


def test_readings_are_averaged_over_those_taken():
    np.testing.assert_equal(mean_reading(np.array([[10, 11, 15], [10, NAN, 12], [NAN] * 3])), [12, 11, NAN])


def test_each_excluded_row_is_counted_once():
    values = pd.DataFrame(
        {
            "Age": [19, 20, 60, NAN, 40, 40, 40],
            "Duration": [1, 3, 2, NAN, 6, 6, 6],
            "Pregnant": pd.Categorical(["yes", "no", "no", None, "yes", "no", "no"]),
            "DML": [5, 5, 5, NAN, 5, 3, 3],
            "SCV": [40, 40, 40, 55, 40, 55, 55],
        }
    )
    excluded = exclusions(values, Criteria(), cases=np.arange(7) < 6)
    assert [np.flatnonzero(rows).tolist() for rows in excluded.values()] == [[0], [2], [4], [5]]
