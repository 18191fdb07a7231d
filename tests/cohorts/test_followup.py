"""Follow-up tables, long and wide."""

import numpy as np
import pandas as pd
import pytest

from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.reading import read_cases, read_cohort
from carpal.errors import UserError

MEASURES = ["CSA", "SSS", "FSS"]


def read(frame, dictionary=None):
    return read_cohort(frame, "progression", dictionary)


def widened(visits, name):
    wide = visits.pivot(index="Patient", columns="Month", values=MEASURES)
    wide.columns = [name(measure, month) for measure, month in wide.columns]
    return visits.query("Month == 0").drop(columns=["Month", *MEASURES]).join(wide, on="Patient")


def test_a_long_table_equals_its_pivot(visits):
    cohort = read(visits.sample(frac=1, random_state=0).sort_values("Patient", kind="stable"))
    expected = visits.pivot(index="Patient", columns="Month", values=MEASURES).to_numpy().reshape(-1, 3, 4)
    np.testing.assert_array_equal(cohort.outcome, expected)
    assert np.isnan(expected).any() and cohort.patients == 24 and cohort.dictionary.visits == (0, 1, 3, 6)
    stages = pd.cut(expected[:, 0, 0], [0, 13, 15, 99], labels=["mild", "moderate", "severe"])
    assert cohort.values["Stage"].tolist() == stages.tolist()


@pytest.mark.parametrize("pattern", ["{}_{}", "{} month {}", "{}_m{}", "{} ({} months)", "{1}m {0}", "{}_{}mo"])
@pytest.mark.parametrize("baseline", [None, "Baseline {}", "{}"])
def test_wide_headers(visits, pattern, baseline):
    wide = widened(
        visits, lambda measure, month: (pattern if month or not baseline else baseline).format(measure, month)
    )
    assert read(wide).fingerprint == read(visits).fingerprint


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Visit", ["Baseline", "1 month", "3 months", "6 mo"]),
        ("redcap_event_name", ["baseline_arm_1", "month_1_arm_1", "3_months_arm_1", "month_6_arm_1"]),
        ("Event Name", ["Pre-injection (Arm 1: All)", "Month 1 (Arm 1: All)", "M3", "Month 6"]),
    ],
)
def test_visits_in_words(visits, header, names):
    named = visits.assign(Month=visits["Month"].map(dict(zip([0, 1, 3, 6], names, strict=True))))
    assert read(named.rename(columns={"Month": header})).fingerprint == read(visits).fingerprint


def test_counted_visits_are_not_taken_for_months(visits):
    counted = visits.assign(Visit=visits["Month"].map({0: 1, 1: 2, 3: 3, 6: 4})).drop(columns="Month")
    with pytest.raises(UserError, match="visit_codes"):
        read(counted)
    assert read(counted, {"visit_codes": {1: 0, 2: 1, 3: 3, 4: 6}}).fingerprint == read(visits).fingerprint
    with pytest.raises(UserError, match="visit_codes"):
        read(widened(visits, lambda measure, month: f"{measure}_t{[0, 1, 3, 6].index(month)}"))


def test_a_later_row_never_supplies_an_input(visits):
    later, first = visits["Month"] > 0, visits.index == 0
    changed = visits.assign(BMI=visits["BMI"].mask(later, 50).mask(first), responder="yes")
    expected = read(visits).values
    expected.loc[0, "BMI"] = np.nan
    pd.testing.assert_frame_equal(read(changed).values, expected)
    unstaged = read(visits.assign(CSA=visits["CSA"].mask(first)))
    assert pd.isna(unstaged.values.loc[0, "Stage"]) and len(unstaged) == 24


def test_duplicates_and_changing_groups_are_refused(visits):
    with pytest.raises(UserError, match=rf"rows 2, {len(visits) + 1}.*more than once"):
        read(pd.concat([visits, visits.iloc[[1]]], ignore_index=True))
    with pytest.raises(UserError, match="several rows"):
        read(widened(visits, "{}_{}".format).assign(Patient="same"))
    arms = visits.assign(arm=np.where((visits["Patient"] < "S0012") & (visits.index != 1), "a", "b"))
    with pytest.raises(UserError, match=r"'arm'.*conflict"):
        read(arms, {"patient": ["Patient"], "visit": "Month", "group": "arm", "measures": ["CSA"]})
    with pytest.raises(UserError, match="fewer than two visits"):
        read(visits.query("Month == 0"))


def test_two_hands_are_two_courses_of_one_patient(visits):
    cohort = read(pd.concat([visits.assign(Side="L"), visits.assign(Side="R", CSA=visits["CSA"] + 1)]))
    assert (len(cohort), cohort.patients) == (48, 24)
    np.testing.assert_array_equal(cohort.outcome[24:, 0], cohort.outcome[:24, 0] + 1)


def test_bctq_from_its_items(visits):
    answers = np.random.default_rng(0).integers(1, 6, (len(visits), 19)).astype(float)
    answers[0, 2] = np.nan
    bare = visits.drop(columns=["SSS", "FSS"])
    scales = [f"SSS{n}" for n in range(1, 12)] + [f"FSS item {n}" for n in range(1, 9)]
    sums = visits.assign(SSS=answers[:, :11].sum(axis=1), FSS=answers[:, 11:].sum(axis=1))
    for names in (scales, [f"bctq_q{n}" for n in range(1, 20)]):
        items = bare.assign(**dict(zip(names, answers.T, strict=True)))
        np.testing.assert_allclose(read(items).outcome, read(sums).outcome)

    means = sums.assign(SSS=sums["SSS"] / 11, FSS=sums["FSS"] / 8)
    with pytest.raises(UserError, match="bctq: mean"):
        read(means)
    np.testing.assert_allclose(read(items, {"bctq": "mean"}).outcome, read(means, {"bctq": "mean"}).outcome)
    with pytest.raises(UserError, match=r"'bctq_q4'.*from 1 to 5"):
        read(items.assign(bctq_q4=6))
    with pytest.raises(UserError, match="has 11 items"):
        read(items.drop(columns="bctq_q4"))


def test_repeated_readings_at_each_visit(visits):
    wide = widened(visits, "{}_m{}".format)
    for month in (0, 1, 3, 6):
        area = wide.pop(f"CSA_m{month}")
        wide[f"CSA1_m{month}"], wide[f"CSA2_m{month}"] = area - 0.5, area + 0.5
    np.testing.assert_allclose(read(wide).outcome, read(visits).outcome)


def test_cases_may_have_either_layout_and_visits_still_to_come(visits):
    cohort = read(visits)
    stored = Dictionary.model_validate_json(cohort.dictionary.model_dump_json())
    expected = np.where(np.arange(4) < 2, cohort.outcome, np.nan)
    early = visits.query("Month < 3")
    for frame in (early, widened(early, "{}_{}".format)):
        cases = read_cases(frame, stored)
        np.testing.assert_array_equal(cases.course, expected)
        np.testing.assert_array_equal(cases.matrix, cohort.matrix)
    spoiled = read_cases(early.assign(CSA=early["CSA"].mask(early["Patient"] == "S0003", -1)), stored)
    assert spoiled.ids["Patient"][~spoiled.usable].tolist() == ["S0003"]


def test_a_real_trial_in_both_layouts(real_data):
    path, weeks = real_data / "repeated/tlc_lead.csv", {week: f"Week{week}" for week in (0, 1, 4, 6)}
    wide = read(path, {"patient": ["ID"], "group": "Group", "measures": {"lead": weeks}})
    frame = pd.read_csv(path)
    np.testing.assert_array_equal(wide.outcome[:, 0], frame[list(weeks.values())])
    long = frame.melt(["ID", "Group"], var_name="week", value_name="lead")
    keys = {"patient": ["ID"], "group": "Group", "visit": "week", "measures": ["lead"]}
    assert read(long, keys).fingerprint == wide.fingerprint
