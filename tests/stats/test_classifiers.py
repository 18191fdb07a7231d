import numpy as np
import pandas as pd
import pytest
from scipy import stats

from carpal.reporting.figures.ranks import critical_difference_diagram, indistinguishable, nemenyi_heatmap
from carpal.stats.classifiers import corrected_t_tests, friedman, mean_ranks, nemenyi, paired_tests

# The severity paper's Table 17, as correct rows over the rows of each fold.
TABLE_17 = pd.DataFrame(
    {
        "xgboost": [217, 205, 219, 217, 224],
        "random_forest": [213, 189, 217, 216, 221],
        "lightgbm": [214, 205, 221, 220, 225],
        "catboost": [211, 198, 216, 210, 220],
        "stack": [217, 202, 212, 222, 222],
    }
).div([244, 243, 243, 243, 243], axis=0)
PRINTED = 0.00051  # half of the third decimal


def test_table_18():
    (row,) = friedman(TABLE_17).itertuples()
    assert (round(row.chi_square, 3), round(row.p, 4)) == (12.939, 0.0116)
    assert row.critical_difference == pytest.approx(2.728, abs=PRINTED)  # Demšar's q for five, as k(k+1)/6N is 1


def test_table_19():
    ranks = mean_ranks(TABLE_17)
    assert list(ranks["candidate"]) == ["lightgbm", "xgboost", "stack", "random_forest", "catboost"]
    assert list(ranks["mean_rank"]) == pytest.approx([1.7, 2.0, 2.7, 4.0, 4.6])
    assert mean_ranks(1 - TABLE_17, higher_is_better=False)["mean_rank"].equals(ranks["mean_rank"])


def test_table_20():
    upper_triangle = [0.266, 0.998, 0.070, 0.957, 0.145, 0.975, 0.691, 0.031, 0.855, 0.317]
    assert list(nemenyi(TABLE_17)["p"]) == pytest.approx(upper_triangle, abs=PRINTED)


def test_table_21():
    # The stack is four rows above CatBoost in fold 2 and four below in fold 3. The printed W of 2 breaks that
    # tie, as unrounded floating point does; a nudge breaks it the same way.
    nudged = TABLE_17.copy()
    nudged.loc[1, "catboost"] -= 1e-9
    found = paired_tests(nudged, "stack").set_index("candidate")
    assert list(found.pop("difference").round(4)) == [-0.0058, 0.0156, -0.0082, 0.0164]
    printed = [
        [3.0, 0.465, -0.713, 0.5155, -0.356],  # printed 0.516
        [3.0, 0.313, 1.284, 0.268, 0.642],
        [3.0, 0.313, -0.934, 0.403, -0.467],
        [2.0, 0.188, 1.533, 0.200, 0.766],
    ]
    np.testing.assert_allclose(found, printed, atol=PRINTED)
    assert paired_tests(TABLE_17, "stack")["wilcoxon_w"].iloc[-1] == 2.5


@pytest.mark.parametrize("seed", range(3))
def test_friedman_equals_scipys_with_ties(seed):
    scores = pd.DataFrame(np.random.default_rng(seed).integers(0, 4, (8, 4)))
    assert friedman(scores)["p"][0] == pytest.approx(stats.friedmanchisquare(*scores.to_numpy().T).pvalue)


def test_the_correction_widens_the_error_by_the_overlap():
    # Five folds once: the variance factor goes from 1/5 to 1/5 + 1/4, so t shrinks by 1.5.
    plain, corrected = paired_tests(TABLE_17, "stack"), corrected_t_tests(TABLE_17, "stack", folds=5)
    np.testing.assert_allclose(corrected["t"], plain["t"] / 1.5)
    assert (corrected["p_holm"] >= corrected["p"]).all() and (corrected["p"] > plain["t_p"]).all()


def test_the_interval_ends_where_p_is_five_percent():
    scores = TABLE_17[["stack", "catboost"]]
    low = corrected_t_tests(scores, "stack", folds=5)["low"][0]
    assert corrected_t_tests(scores - [low, 0], "stack", folds=5)["p"][0] == pytest.approx(0.05)


def test_repeating_folds_cannot_buy_significance():
    repeated = pd.concat([TABLE_17] * 40, ignore_index=True)
    assert paired_tests(repeated, "stack")["t_p"].max() < 0.001
    assert corrected_t_tests(repeated, "stack", folds=5)["p"].min() > 0.1


@pytest.mark.filterwarnings("error")
def test_identical_candidates_do_not_differ():
    scores = pd.DataFrame({"a": [0.7, 0.8, 0.6], "b": [0.7, 0.8, 0.6]})
    assert friedman(scores)["p"][0] == nemenyi(scores)["p"][0] == corrected_t_tests(scores, "a", 3)["p"][0] == 1
    assert list(paired_tests(scores, "a").iloc[0, 1:]) == [0, 0, 1, 0, 1, 0]


def test_a_constant_difference_has_no_t_test():
    scores = pd.DataFrame({"a": [0.7, 0.8, 0.6], "b": [0.6, 0.7, 0.5]})
    assert corrected_t_tests(scores, "a", 3)[["t", "p", "p_holm"]].isna().all(axis=None)


def test_the_figures_mark_the_one_pair_that_differs():
    ranks = mean_ranks(TABLE_17)
    assert indistinguishable(ranks["mean_rank"].to_numpy(), 2.728) == [(1.7, 4.0), (2.0, 4.6)]
    assert " LightGBM (1.70) " in [text.get_text() for text in critical_difference_diagram(ranks).axes[0].texts]
    cells = [text.get_text() for text in nemenyi_heatmap(nemenyi(TABLE_17)).axes[0].texts]
    assert [cell for cell in cells if cell.endswith("*")] == ["0.031*"]
