from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit, softmax

from carpal.bundle.recalibration import INTERCEPTS, NO_CHANGE, SLOPES, choose_adjustment, recalibrate_forecaster
from carpal.bundle.updating import update_classifier
from carpal.cohorts.reading import cohort_from_frame
from carpal.cohorts.simulated import progression
from carpal.validation.predictions import probabilities_of


def site(seed, rows, shift=0.0, slope=1.0, levels=3):
    """A model's probabilities, the truth at a site where they are off by a known amount, and the right ones."""
    random = np.random.default_rng(seed)
    scores = random.normal(0, 1.5, (rows, levels))
    right = softmax(slope * scores + shift * np.arange(levels), axis=1)
    return softmax(scores, axis=1), (random.random((rows, 1)) > right.cumsum(axis=1)).sum(axis=1), right


@pytest.mark.parametrize(("shift", "slope", "expected"), [(0, 1, NO_CHANGE), (0.6, 1, INTERCEPTS), (0.3, 0.5, SLOPES)])
def test_the_least_change_that_is_needed_is_chosen(shift, slope, expected):
    probabilities, truth, right = site(1, 3000, shift, slope)
    choice, adjustment = choose_adjustment(probabilities, truth, np.arange(3000))
    assert choice == expected
    assert np.abs(adjustment.apply(probabilities) - right).mean() < 0.015


def test_two_levels_match_logistic_recalibration():
    probabilities, truth, _ = site(0, 3000, 0.5, 0.6, levels=2)
    design = sm.add_constant(logit(probabilities[:, 1]))
    theirs = expit(design @ sm.Logit(truth, design).fit(disp=0).params)
    ours = choose_adjustment(probabilities, truth, np.arange(3000))[1].apply(probabilities)
    np.testing.assert_allclose(ours[:, 1], theirs, atol=1e-3)


def test_a_right_model_is_seldom_changed_even_when_each_patient_has_two_equal_hands():
    changed = 0
    for seed in range(100):
        probabilities, truth, _ = site(seed, 150)
        patient = np.repeat(np.arange(150), 2)
        changed += choose_adjustment(probabilities[patient], truth[patient], patient)[0] != NO_CHANGE
    assert changed <= 11


@pytest.mark.parametrize("present", [(0, 1), (0, 2), (1,)])
def test_an_absent_level_keeps_its_probability(present):
    probabilities, truth, _ = site(0, 900, shift=1.0)
    kept, absent = np.isin(truth, present), [level for level in range(3) if level not in present]
    choice, adjustment = choose_adjustment(probabilities[kept], truth[kept], np.flatnonzero(kept))
    adjusted = adjustment.apply(probabilities)
    assert (choice == NO_CHANGE) == (len(present) == 1)
    np.testing.assert_array_equal(adjusted[:, absent], probabilities[:, absent])
    np.testing.assert_allclose(adjusted.sum(axis=1), 1)


def test_no_row_informs_its_own_cross_validated_prediction(severity, hands):
    probabilities = softmax(3 * np.log(severity.model.predict(hands.matrix)), axis=1)
    first, second = np.flatnonzero(hands.patient == np.bincount(hands.patient).argmax())[:2]
    moved = probabilities.copy()
    moved[first] = moved[first, ::-1]
    before, after = (probabilities_of(update_classifier(severity, hands, p, 0).unseen) for p in (probabilities, moved))
    np.testing.assert_array_equal(before[second], after[second])
    assert (before != after).any(axis=1).mean() > 0.8


def test_a_forecaster_learns_a_sites_smaller_response(bundle_of):
    bundle = bundle_of("progression")
    cohort = cohort_from_frame(progression.simulate(3, patients=400), "progression", bundle.dictionary)
    baseline = cohort.outcome[:, :, :1]
    cohort = replace(cohort, outcome=baseline + (cohort.outcome - baseline) / 2)
    _, new = recalibrate_forecaster(bundle.model, cohort.matrix[:200], cohort.outcome[:200], cohort.patient[:200])
    truth = cohort.outcome[200:]
    before, after = (model.replay(cohort.matrix[200:], truth, baseline_only=True) for model in (bundle.model, new))
    scored = ~np.isnan(truth + after.value)
    assert np.nanmean(np.abs(after.value - truth)) < 0.7 * np.nanmean(np.abs(before.value - truth))
    assert 0.85 < ((after.low <= truth) & (truth <= after.high))[scored].mean() < 0.95
