from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carpal.errors import UserError
from carpal.validation.predictions import join_predictions, prediction_rows
from carpal.validation.splits import FINAL, HOLDOUT, SplitSettings, assign_folds, plan_splits, splits_of


def test_no_patient_is_on_both_sides_of_any_split(hands):
    splits = splits_of(plan_splits(hands, SplitSettings(repeats=2), 0), hands)
    assert len(splits) == 12
    assert hands.patients < len(hands)
    for split in splits:
        for part in (split, *split.inner_splits()):
            assert not set(hands.patient[part.train]) & set(hands.patient[part.test])
        assert sorted(np.concatenate([part.test for part in split.inner_splits()])) == sorted(split.train)


def test_each_repeat_tests_every_row_once_and_differs(hands):
    splits = splits_of(plan_splits(hands, SplitSettings(repeats=2), 0), hands)
    first, second = (np.concatenate([split.test for split in part]) for part in (splits[:5], splits[5:10]))
    assert sorted(first) == sorted(second) == list(range(len(hands)))
    assert list(first) != list(second)


def test_the_holdout_takes_the_papers_share_of_each_grade(hands):
    splits = {split.name: split for split in splits_of(plan_splits(hands, SplitSettings(), 0), hands)}
    shares = np.bincount(hands.outcome[splits[HOLDOUT].test]) / np.bincount(hands.outcome)
    assert shares == pytest.approx(305 / 1037, abs=0.04)
    assert len(splits[FINAL].train) == len(hands)


@settings(max_examples=60)
@given(st.integers(0, 10_000), st.integers(2, 6), st.integers(2, 7))
def test_dealing_spreads_the_rarest_grade_and_fills_every_fold(seed, folds, levels):
    random = np.random.default_rng(seed)
    patient = np.repeat(np.arange(40), random.integers(1, 3, 40))
    labels = random.choice(levels, len(patient), p=random.dirichlet(np.ones(levels)))
    labels[random.choice(len(labels), 2, replace=False)] = levels
    assigned = assign_folds(labels, patient, folds, seed)
    assert set(assigned) == set(range(folds))
    counts = np.bincount(labels)
    if (counts[:-1][counts[:-1] > 0] > 2).all():
        assert len(set(assigned[labels == levels])) == len(set(patient[labels == levels]))


def test_a_grade_of_one_patient_is_refused_by_name(hands):
    outcome = np.minimum(hands.outcome, 1)
    outcome[0] = 2
    with pytest.raises(UserError, match="Only 1 patients have 'severe'"):
        plan_splits(replace(hands, outcome=outcome), SplitSettings(), 0)


def test_plans_and_predictions_of_another_cohort_are_refused(hands):
    other = replace(hands, outcome=hands.outcome[::-1])
    with pytest.raises(ValueError, match="another cohort"):
        splits_of(plan_splits(hands, SplitSettings(), 0), other)
    tables = [prediction_rows(cohort, "a", "outer_1_1", np.arange(3), np.eye(3)) for cohort in (hands, other)]
    with pytest.raises(ValueError, match="different cohorts"):
        join_predictions(*tables)
    pd.testing.assert_frame_equal(join_predictions(tables[0]), tables[0])
