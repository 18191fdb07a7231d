import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from carpal.stats.anova import Untestable, mixed_anova, one_way, repeated_anova
from carpal.stats.baseline import adjusted_differences, baseline_slope


def trial(sizes, seed=0, visits=4):
    rng = np.random.default_rng(seed)
    group = np.repeat(range(len(sizes)), sizes)
    values = rng.normal(size=(len(group), visits)).cumsum(axis=1) + 0.4 * np.outer(group, range(visits))
    return values, group


def long(values, group):
    patient, visit = np.indices(values.shape).reshape(2, -1)
    return pd.DataFrame({"y": values.ravel(), "patient": patient, "visit": visit, "group": group[patient]})


@pytest.mark.parametrize(
    ("file", "group", "published"),
    [
        ("anxiety_datarium", "group", [(4.35, 2, 42), (394.91, 2, 84), (110.19, 4, 84)]),
        ("tlc_lead", "Group", [(25.43, 1, 98), (61.425, 3, 294), (38.107, 3, 294)]),
    ],
)
def test_published_mixed_anovas(real_data, file, group, published):
    table = pd.read_csv(real_data / "repeated" / f"{file}.csv")
    found = mixed_anova(table.iloc[:, 2:].to_numpy(), table[group].to_numpy())
    assert found["effect"].tolist() == ["group", "time", "interaction"]
    np.testing.assert_allclose(found[["F", "df1", "df2"]], published, atol=0.005)


@pytest.mark.parametrize("sizes", [(5, 9, 23), (30, 4), (2, 3, 4, 20)])
def test_unequal_groups_match_type_three_regressions(sizes):
    values, group = trial(sizes)
    data = long(values, group)
    data["mean"] = data.groupby("patient")["y"].transform("mean")
    data["within"] = data["y"] - data["mean"]
    between = anova_lm(ols("mean ~ C(group, Sum)", data[data["visit"] == 0]).fit(), typ=3)
    squares = anova_lm(ols("within ~ C(group, Sum) * C(visit, Sum)", data).fit(), typ=3)["sum_sq"]
    groups = len(sizes)
    error = squares["Residual"] / ((len(group) - groups) * 3)
    expected = [
        between["F"]["C(group, Sum)"],
        squares["C(visit, Sum)"] / 3 / error,
        squares["C(group, Sum):C(visit, Sum)"] / (3 * (groups - 1)) / error,
    ]
    np.testing.assert_allclose(mixed_anova(values, group)["F"], expected)


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_pingouin_agrees():
    import pingouin

    def column(table, *names):  # pingouin has renamed its columns
        return table.rename(columns=lambda name: name.replace("-", "_"))[list(names)].to_numpy(dtype=float)

    values, group = trial((12, 12, 12))
    data = long(values, group)
    theirs = pingouin.mixed_anova(data, "y", "visit", "patient", "group")
    ours = mixed_anova(values, group)
    np.testing.assert_allclose(ours[["F", "p", "partial_eta2"]], column(theirs, "F", "p_unc", "np2"))
    centred = values - pd.DataFrame(values).groupby(group).transform("mean")
    assert ours["epsilon"][1] == pytest.approx(pingouin.epsilon(centred, correction="gg"))

    theirs = pingouin.rm_anova(data, "y", "visit", "patient", correction=True, effsize="np2")
    ours = repeated_anova(values)[["F", "epsilon", "p_gg", "partial_eta2"]].astype(float)
    np.testing.assert_allclose(ours, column(theirs, "F", "eps", "p_GG_corr", "np2")[0])

    three = values[:, :3]  # where pingouin's second-order term vanishes
    assert repeated_anova(three)["p_mauchly"] == pytest.approx(pingouin.sphericity(pd.DataFrame(three)).pval)

    frame = pd.DataFrame({"before": values[:, 0], "after": values[:, 3], "group": group})[:24]
    theirs = pingouin.ancova(frame, dv="after", between="group", covar="before")
    ours = adjusted_differences(values[:24, 0], values[:24, 3], group[:24])
    assert ours["p"][1] == pytest.approx(column(theirs, "p_unc")[0, 0])


@pytest.mark.parametrize("seed", range(5))
def test_order_and_units_change_nothing(seed):
    values, group = trial((4, 7, 11), seed)
    order = np.random.default_rng(seed).permutation(len(group))
    moved = mixed_anova(1e4 + values[order, ::-1] / 100, 2 - group[order])
    pd.testing.assert_frame_equal(moved, mixed_anova(values, group), rtol=1e-6)


def test_the_slope_shows_regression_to_the_mean():
    rng = np.random.default_rng(0)
    before, after = rng.normal(size=4000) + rng.normal(size=(2, 4000))
    found = baseline_slope(before, after)
    assert found["low"] < 0.5 < found["high"] < 0.55
    # Groups cut from the baseline differ in their change, yet not at equal baseline.
    high = before > 0
    assert one_way([(after - before)[high], (after - before)[~high]]).p < 1e-10
    assert adjusted_differences(before, after, high.astype(int))["p"][1] > 0.05


def test_no_error_variance_is_refused():
    parallel = np.add.outer([0.1, 0.7, 1.3, 2.9], [10.1, 10.2, 10.4])
    with pytest.raises(Untestable, match="same amount"):
        repeated_anova(parallel)
    with pytest.raises(Untestable, match="follow exactly"):
        baseline_slope(parallel[:, 0], parallel[:, 1])
    with pytest.raises(Untestable, match="do not vary"):
        baseline_slope(np.full(4, 0.1), parallel[:, 1])
