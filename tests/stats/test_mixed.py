import numpy as np
import pandas as pd
import pytest
from scipy import optimize
from statsmodels.formula.api import mixedlm
from statsmodels.multivariate.manova import MANOVA

from carpal.stats.anova import Untestable, mixed_anova
from carpal.stats.mixed import fit_mixed_model


def trial(sizes, visits=3, missed=0.0, seed=0):
    rng = np.random.default_rng(seed)
    group = np.repeat(range(len(sizes)), sizes)
    values = rng.normal(size=(len(group), visits)).cumsum(axis=1)
    values[:, 1:][rng.random((len(group), visits - 1)) < missed] = np.nan
    return values, group


def test_complete_data_give_the_multivariate_tests():
    values, group = trial((12, 25), visits=4)
    tests = fit_mixed_model(values, group).tests()
    design = np.column_stack([np.ones(len(group)), 2 * group - 1])
    theirs = MANOVA(np.diff(values), design).mv_test().results
    for effect, term in (("time", "x0"), ("interaction", "x1")):
        np.testing.assert_allclose(
            tests[effect],
            theirs[term]["stat"].loc["Wilks' lambda"][["F Value", "Num DF", "Den DF", "Pr > F"]].astype(float),
            rtol=1e-6,
        )
    assert pytest.approx(mixed_anova(values, group)["F"][0]) == tests["group"].F


def test_missed_visits_reach_the_maximum_of_the_restricted_likelihood():
    values, group = trial((10, 16), missed=0.2)
    patient, visit = np.nonzero(~np.isnan(values))
    y, design = values[patient, visit], np.eye(6)[group[patient] * 3 + visit]

    def solve(parameters):
        root = np.zeros((3, 3))
        root[np.tril_indices(3)] = parameters
        covariance = root @ root.T
        precision = np.linalg.inv(covariance[np.ix_(visit, visit)] * (patient[:, None] == patient))
        information = design.T @ precision @ design
        means = np.linalg.solve(information, design.T @ precision @ y)
        residual = y - design @ means
        deviance = residual @ precision @ residual - np.linalg.slogdet(precision)[1] + np.linalg.slogdet(information)[1]
        return deviance, covariance, means

    _, covariance, means = solve(optimize.minimize(lambda x: solve(x)[0], np.ones(6)).x)
    model = fit_mixed_model(values, group)
    assert model.structure == "unstructured"
    np.testing.assert_allclose(model.covariance, covariance, atol=1e-3)
    np.testing.assert_allclose(model.means.ravel(), means, atol=1e-4)


def test_few_patients_get_statsmodels_random_intercept():
    values, group = trial((6, 7), visits=6, missed=0.1)
    model = fit_mixed_model(values, group)
    patient, visit = np.nonzero(~np.isnan(values))
    data = pd.DataFrame({"y": values[patient, visit], "cell": group[patient] * 6 + visit})
    theirs = mixedlm("y ~ 0 + C(cell)", data, groups=patient).fit()
    assert model.structure == "compound symmetry"
    np.testing.assert_allclose(model.means.ravel(), theirs.fe_params, atol=1e-3)
    assert model.covariance[0, 1] == pytest.approx(theirs.cov_re.iloc[0, 0], rel=1e-2)


def test_it_is_unbiased_when_the_worst_patients_drop_out():
    values, group = trial((3000,))
    values[values[:, 1] > 0.5, 2] = np.nan
    assert np.nanmean(values[:, 2]) < -0.7
    value, low, high = fit_mixed_model(values, group).estimates(np.eye(3))[:, 0, 2]
    assert abs(value) < 0.1
    assert low < value < high


def test_it_rejects_a_true_null_about_once_in_twenty():
    p = [fit_mixed_model(*trial((8, 12, 20), 4, 0.1, seed)).tests()["interaction"].p for seed in range(300)]
    assert 0.02 < np.mean(np.array(p) < 0.05) < 0.085


def test_a_visit_that_copies_another_does_not_break_it():
    values, group = trial((20, 20))
    values[:, 1] = values[:, 0]
    assert fit_mixed_model(values, group).structure == "compound symmetry"
    values[:, 2] = values[:, 0] + 1
    with pytest.raises(Untestable, match="same amount"):
        fit_mixed_model(values, group)
