import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from carpal.validation.conformal import CONFIDENCES, fit_conformal, fit_thresholds, plausible_sets


def draw(random, rows, levels=4):
    probabilities = random.dirichlet(np.linspace(2, 0.4, levels), rows)
    return probabilities, (random.random((rows, 1)) > probabilities.cumsum(axis=1)).sum(axis=1)


def test_a_threshold_is_the_conformal_order_statistic():
    own = np.arange(1, 20) / 32
    found = fit_thresholds(np.column_stack([own, 1 - own]), np.zeros(19, dtype=int))
    # Of 19 scores, the 4th, 3rd, 2nd and 1st smallest; they are too few for 99%, and the other grade has none.
    assert found.tolist() == [[0.125, 0], [0.093, 0], [0.062, 0], [0.031, 0], [0, 0]]


def test_every_grade_is_covered_even_by_a_wrong_model():
    random, covered = np.random.default_rng(0), []
    for _ in range(100):
        probabilities, truth = draw(random, 600)
        wrong = probabilities[:, ::-1]
        sets = plausible_sets(wrong[200:], fit_thresholds(wrong[:200], truth[:200])[CONFIDENCES.index(90)])
        covered.append([sets[truth[200:] == grade, grade].mean() for grade in range(4)])
    assert np.mean(covered, axis=0).min() > 0.89


@given(st.integers(0, 1000), st.integers(2, 7))
def test_sets_are_contiguous_and_nested_and_hold_the_likeliest_grade(seed, levels):
    probabilities, truth = draw(np.random.default_rng(seed), 60, levels)
    sets = np.array([plausible_sets(probabilities, row) for row in fit_thresholds(probabilities, truth)], dtype=int)
    assert (np.abs(np.diff(sets, prepend=0, append=0)).sum(axis=2) == 2).all()
    assert (np.diff(sets, axis=0) >= 0).all() and sets[:, np.arange(60), probabilities.argmax(axis=1)].all()


def test_each_outer_fold_is_measured_with_its_own_thresholds():
    def table(**right_by_split):
        rows = [
            ("stack", split, truth, *((right, 1 - right) if truth == 0 else (1 - right, right)))
            for split, right in right_by_split.items()
            for truth in [0, 1] * 100
        ]
        return pd.DataFrame(rows, columns=["candidate", "split", "truth", "p0", "p1"])

    inner = table(outer_1_1=0.125, outer_1_2=0.375, holdout=0.5, final=0.75)
    found = fit_conformal(inner, table(outer_1_1=0.25, outer_1_2=0.25, holdout=0.9))
    assert (
        (found.thresholds == 0.75).all() and (found.coverage_by_grade == 0.5).all() and (found.mean_size == 1.5).all()
    )
