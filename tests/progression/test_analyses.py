from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from carpal.cohorts.inputs import Input
from carpal.errors import UserError
from carpal.progression.analyses import TABLES, analyse
from carpal.progression.attendance import EVERYONE
from carpal.progression.settings import AnalysisSettings
from carpal.progression.verdict import change_verdict


def analysed(cohort, **settings):
    tables = analyse(cohort, AnalysisSettings(**settings))
    return tables, change_verdict(cohort.dictionary, tables["trajectories"], tables["mixed_model"], tables["account"])


def with_arms(cohort, codes, levels=("control", "treated")):
    inputs = (Input(name="arm", kind="category", levels=levels), Input(name="age"))
    values = cohort.values.assign(arm=pd.Categorical.from_codes(codes, levels))
    return replace(cohort, values=values, dictionary=cohort.dictionary.model_copy(update={"inputs": inputs}))


def test_a_missed_visit_is_counted_and_traced(follow_up):
    cohort = follow_up(missed=0)
    cohort.outcome[[4, 9], 0, 2] = np.nan
    tables, verdict = analysed(cohort)
    account = tables["account"].drop_duplicates("analysis").set_index("analysis")
    assert account.loc["Mixed ANOVA", ["analysed", "left_out", "why"]].tolist() == [58, 2, "2 with a missed visit"]
    assert account.loc[["Mixed model", "Mixed model by group", "Kruskal-Wallis"], "analysed"].tolist() == [60] * 3
    assert tables["absent"].query("analysis == 'Mixed ANOVA'")["source_row"].tolist() == [6, 11]
    assert "different courses: score p < 0.001" in verdict
    assert "leaves out 2 with a missed visit" in verdict
    assert not any("source_row" in table for name, table in tables.items() if name != "absent")


def test_the_tables_hold_what_scipy_finds(follow_up):
    cohort = follow_up(missed=0)
    tables, _ = analysed(cohort, important_change={"score": -2})
    score = cohort.outcome[:, 0]
    change = score[:, 3] - score[:, 0]
    by_group = tables["change_by_group"]
    assert by_group["p"][0] == pytest.approx(stats.kruskal(change[::2], change[1::2]).pvalue)
    assert by_group["median"].tolist() == pytest.approx([np.median(change[::2]), np.median(change[1::2])])
    assert by_group["letters"].tolist() == ["A", "B"]
    simple = tables["simple_effects"].query("visit == 3")
    assert simple["p"].iloc[0] == pytest.approx(stats.ttest_ind(score[::2, 2], score[1::2, 2]).pvalue)
    mean = tables["trajectories"].set_index(["group", "visit"]).loc[EVERYONE, 6]
    assert [mean["change_low"], mean["change_high"]] == pytest.approx(
        stats.ttest_1samp(change, 0).confidence_interval()
    )
    share = tables["important_change"].set_index(["group", "visit"]).loc["treated", 6]
    assert share["reached"] == (change[1::2] <= -2).sum()
    assert [share["low"], share["high"]] == pytest.approx(proportion_confint(share["reached"], 30, method="wilson"))


@pytest.mark.parametrize(("scale", "threshold"), [(1, -11.44), (1 / 11, -1.04)])
def test_the_important_change_in_sss_follows_its_scale(follow_up, scale, threshold):
    cohort = follow_up()
    dictionary = cohort.dictionary.model_copy(update={"measures": (Input(name="SSS", items=11),)})
    tables, _ = analysed(replace(cohort, dictionary=dictionary, outcome=cohort.outcome * scale))
    assert set(tables["important_change"]["threshold"]) == {threshold}


def test_a_single_group_is_said_and_the_rest_runs(follow_up):
    tables, verdict = analysed(with_arms(follow_up(), np.zeros(60, dtype=int)))
    assert "because the patients form a single group" in verdict
    assert tables["mixed_anova"].empty
    assert list(tables["mixed_anova"]) == TABLES["mixed_anova"]
    assert tables["repeated_anova"]["group"].tolist() == [EVERYONE]


def test_a_constant_measure_is_said_or_refused(follow_up):
    cohort = follow_up(measures=2)
    cohort.outcome[:, 1] = 0.1
    tables, verdict = analysed(cohort)
    assert "Not run for other, because the measure is constant" in verdict
    assert set(tables["mixed_anova"]["measure"]) == {"score"}
    cohort.outcome[:, 0] = 3
    with pytest.raises(UserError, match="score, other: constant"):
        analysed(cohort)


def test_second_hands_lone_patients_and_missing_groups_are_accounted_for(follow_up):
    cohort = with_arms(follow_up(missed=0), [-1, 2, *[0, 1] * 29], ("control", "treated", "rare"))
    tables, _ = analysed(replace(cohort, patient=np.minimum(cohort.patient, 58)))
    absent = tables["absent"].query("analysis == 'Mixed ANOVA'").set_index("source_row")["reason"]
    assert absent.to_dict() == {2: "with no group", 3: "alone in a group", 61: "with the other hand analysed"}
    assert "rare" not in set(tables["trajectories"]["group"])


def test_a_visit_without_this_measure_is_not_a_missed_one(follow_up):
    cohort = follow_up(missed=0)
    cohort.outcome[:, 0, 1] = np.nan
    tables, verdict = analysed(cohort)
    assert tables["mixed_anova"]["patients"].tolist() == [60] * 3
    assert tables["visit_means"]["visit"].tolist() == [0, 3, 6]
    assert "at month 1" in verdict


def test_an_unknown_measure_in_the_settings_is_refused(follow_up):
    with pytest.raises(UserError, match="Did you mean 'score'"):
        analysed(follow_up(), important_change={"scor": -1})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_sparse_tied_tables_give_numbers_or_reasons(follow_up, seed):
    rng = np.random.default_rng(seed)
    patients = rng.integers(6, 30)
    cohort = with_arms(follow_up(patients), rng.integers(-1, 3, patients), ("a", "b", "c"))
    course = (rng.random(cohort.outcome.shape) < rng.uniform(0.15, 0.6, 4) * (rng.random(4) < 0.8)) / 10
    course[rng.random(course.shape) < rng.uniform(0, 0.5)] = np.nan
    course[:2, 0, 0] = 0, 0.1
    tables, verdict = analysed(replace(cohort, outcome=course), important_change={"score": 0.1})
    assert "nan" not in verdict
    account = tables["account"]
    assert (account["analysed"] + account["left_out"] == patients).all()
    for name in TABLES.keys() - {"pairs"}:
        assert np.isfinite(tables[name].drop(columns="p_mauchly", errors="ignore").select_dtypes("number")).all(
            axis=None
        )


def test_a_measure_with_no_baseline_says_where_its_change_starts(follow_up):
    cohort = follow_up()
    cohort.outcome[:, 0, 0] = np.nan
    assert "from month 1 to month 6" in analysed(cohort)[1]
