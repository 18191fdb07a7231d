from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from carpal.stats.pairwise import adjust, dunn, letters, paired_t, welch_t


@pytest.fixture
def samples():
    rng = np.random.default_rng(0)
    return [rng.integers(0, 5, size) + shift for size, shift in ((7, 0.0), (15, 0.0), (30, 1.0), (9, 2.0))]


@pytest.mark.parametrize("method", ["holm", "bonferroni"])
def test_dunn_with_ties_matches_scikit_posthocs(samples, method):
    from scikit_posthocs import posthoc_dunn

    theirs = posthoc_dunn(samples, p_adjust=method).to_numpy()[np.triu_indices(4, 1)]
    np.testing.assert_allclose(dunn(samples, method)["p_adjusted"], theirs)


def test_t_tests_match_scipy(samples):
    welch = [stats.ttest_ind(b, a, equal_var=False)[:2] for a, b in combinations(samples, 2)]
    np.testing.assert_allclose(welch_t(samples)[["statistic", "p"]], welch)
    values = np.array([sample[:7] for sample in samples])
    paired = [stats.ttest_rel(b, a)[:2] for a, b in combinations(values, 2)]
    np.testing.assert_allclose(paired_t(values.T)[["statistic", "p"]], paired)


def test_pairs_without_spread_have_p_values():
    values = np.array([[1, 1, 2], [3, 3, 4], [2, 2, 3.0]])
    assert paired_t(values)["p"].tolist() == [1, 0, 0]
    assert welch_t([np.ones(3), np.ones(4), np.zeros(3)])["p"].tolist() == [1, 0, 0]


def test_holm_matches_statsmodels():
    p = np.random.default_rng(0).random(12).round(1) ** 3
    np.testing.assert_allclose(adjust(p), multipletests(p, method="holm")[1])


def pairs_of(count, p):
    first, second = np.triu_indices(count, 1)
    return pd.DataFrame({"first": first, "second": second, "p_adjusted": p})


def test_letters_read_as_in_a_journal():
    assert letters(pairs_of(3, [0.4, 0.01, 0.01])) == ["A", "A", "B"]
    assert letters(pairs_of(3, [0.4, 0.01, 0.4])) == ["A", "AB", "B"]
    assert letters(pairs_of(4, 0.001)) == ["A", "B", "C", "D"]


@pytest.mark.parametrize("seed", range(20))
def test_a_letter_is_shared_exactly_by_pairs_that_do_not_differ(seed):
    pairs = pairs_of(7, np.random.default_rng(seed).random(21) / 10)
    found = letters(pairs)
    for first, second, p in pairs.itertuples(index=False):
        assert bool(set(found[first]) & set(found[second])) == (p >= 0.05)
