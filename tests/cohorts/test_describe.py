from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from carpal.cohorts import describe
from carpal.cohorts.inputs import Input
from carpal.cohorts.reading import cohort_from_frame, read_cohort
from carpal.cohorts.simulated import progression
from carpal.reporting import style
from carpal.reporting.figures import cohort as figures


def with_inputs(cohort, **columns):
    inputs = tuple(
        Input(name=name, kind="category", levels=tuple(column.categories))
        if isinstance(column, pd.Categorical)
        else Input(name=name)
        for name, column in columns.items()
    )
    return replace(
        cohort, values=pd.DataFrame(columns), dictionary=cohort.dictionary.model_copy(update={"inputs": inputs})
    )


def test_the_real_cohort_gives_the_papers_table_2(real_data):
    table = describe.characteristics(read_cohort(real_data / "cts/park2021_as_found.csv", "severity"))
    assert list(table.columns[2:5]) == ["mild (n = 507)", "moderate (n = 276)", "severe (n = 254)"]

    def row(start):
        return table[table["variable"].str.startswith(start)].iloc[0]

    assert row("Age").iloc[2:5].tolist() == ["57.3 ± 10.6", "59.2 ± 10.8", "57.8 ± 11.2"]
    assert row("Age")["p"] == pytest.approx(0.069, abs=0.001)
    assert row("Symptom duration").iloc[2:5].tolist() == ["4.3 ± 5.0", "8.5 ± 8.2", "15.9 ± 12.8"]
    assert row("Thenar weakness").iloc[2:5].tolist() == ["1 (0.2)", "24 (8.7)", "169 (66.5)"]


def test_moments_match_scipy(hands):
    row = describe.statistics(hands).iloc[2]
    csa = hands.values["CSA"]
    expected = [csa.mean(), stats.tstd(csa), stats.skew(csa, bias=False), stats.kurtosis(csa, bias=False)]
    assert row[["mean", "sd", "skew", "kurtosis"]].tolist() == pytest.approx(expected)


def test_a_second_copy_of_each_hand_adds_no_evidence_per_patient(hands):
    twice = np.tile(np.arange(len(hands)), 2)
    doubled = replace(hands, values=hands.values.iloc[twice], outcome=hands.outcome[twice], patient=twice)
    once, again = describe.associations(hands, 0), describe.associations(doubled, 0)
    assert (again["p"] < once["p"]).all()
    assert again["p_one_row_per_patient"].tolist() == pytest.approx(once["p"].tolist())


@settings(max_examples=80)
@given(st.lists(st.integers(-(10**6), 10**6), min_size=1), st.sampled_from([1, 0.1, 0.001, 1e-9, 1e9]))
def test_bins_hold_every_value(values, unit):
    column = np.array(values) * float(unit)
    counts, _ = np.histogram(column, describe.bin_edges(column))
    assert counts.sum() == len(column)
    assert len(counts) <= describe.MOST_BINS + 2


def test_a_follow_up_is_described_at_baseline_by_group():
    cohort = cohort_from_frame(progression.simulate(0), "progression")
    table = describe.characteristics(cohort)
    baseline = cohort.outcome[:, 0, 0]
    assert f"{baseline.mean():.1f} ± {baseline.std(ddof=1):.1f}" in table.iloc[:, 1].tolist()
    assert sum(int(name.split("= ")[1][:-1]) for name in table.columns[2:-2]) == len(cohort)


@pytest.mark.filterwarnings("error")
def test_empty_constant_and_oddly_named_columns_are_described_and_drawn(hands):
    rows = len(hands)
    cohort = with_inputs(
        hands,
        blank=np.full(rows, np.nan),
        constant=np.full(rows, 0.1),
        severe_only=np.where(hands.outcome == 2, np.arange(rows), np.nan),
        site=pd.Categorical.from_codes(np.arange(rows) % 12 - 1, [f"$\\site{n}$" for n in range(12)]),
        **{"$x^$": hands.outcome + np.arange(rows) % 2.0},
    )
    assert describe.associations(cohort, 0)["p"].notna().tolist() == [False, False, False, True, True]
    assert describe.characteristics(cohort)["missing"].iloc[0] == rows
    assert describe.statistics(cohort)["count"].tolist() == [0, rows, (hands.outcome == 2).sum(), rows]
    for draw, make, label in [
        (figures.correlation_figure, describe.correlations, b"$x^$"),
        (figures.histogram_figure, describe.histograms, b"$x^$"),
        (figures.spread_figure, describe.spread_by_outcome, b"$x^$"),
        (figures.category_figure, describe.categories_by_outcome, b"$\\site0$"),
    ]:
        assert label in style.render(draw(make(cohort), cohort.dictionary), "svg")


def test_a_wide_table_draws_its_most_associated_inputs(hands):
    noise = np.random.default_rng(0).normal(size=(30, len(hands)))
    cohort = with_inputs(hands, **{f"x{n}": column + (n == 29) * hands.outcome for n, column in enumerate(noise)})
    drawn = describe.histograms(cohort)["input"].unique()
    assert len(drawn) == describe.MOST_DRAWN and "x29" in drawn
    assert figures.category_figure(describe.categories_by_outcome(cohort), cohort.dictionary) is None
