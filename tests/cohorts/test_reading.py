"""What the reader assumes, queries and refuses."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from carpal.cohorts.declaration import adapted
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inference import frame_matrix, infer_inputs
from carpal.cohorts.outliers import outlier_table
from carpal.cohorts.queries import StoppedByQueries, count_queries, data_queries
from carpal.cohorts.reading import read_cases, read_cohort, read_column
from carpal.cohorts.simulated import diagnosis
from carpal.errors import UserError

INFERRED = {"outcome": {"column": "Severity", "levels": ["mild", "moderate", "severe"]}, "patient": ["Patient"]}


def read(frame, dictionary=None):
    return read_cohort(frame, "severity", dictionary)


def refusal(frame, dictionary=None):
    with pytest.raises(UserError) as caught:
        read(frame, dictionary)
    return str(caught.value)


def advised_line(message):
    return re.search(r"dictionary line `(.*?)`", message)[1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t.assign(CSA=t["CSA"] / 100), "look like cm²"),
        (lambda t: t.assign(PB=t["PB"] / 10), "look like cm"),
        (lambda t: t.assign(Gender=t["Sex"].iloc[::-1].to_numpy())[[*t, "Gender"]], "could both be Sex"),
        (lambda t: t.rename(columns={"CSA": "CSA (inlet)"}), "may not be CSA"),
        (lambda t: t.assign(Age=t["Age"].mask(t.index == 4, 999)), "impossible"),
    ],
)
def test_the_line_that_a_refusal_names_settles_it(table, change, cause):
    message = refusal(change(table))
    assert cause in message
    settled = read(change(table), yaml.safe_load(advised_line(message))).matrix
    known = ~np.isnan(settled)
    assert known.sum() >= settled.size - 1
    np.testing.assert_allclose(settled[known], read(table).matrix[known])


def test_sex_coded_one_and_two_is_never_guessed(table):
    recoded = table.assign(Sex=table["Sex"].map({"male": 1, "female": 2}))
    assert advised_line(refusal(recoded)) == "inputs: {Sex: {codes: {1: <level>, 2: <level>}}}"
    expected = read(table)
    assert read(recoded, {"inputs": {"Sex": {"codes": {1: "male", 2: "female"}}}}).fingerprint == expected.fingerprint
    assert read(recoded.rename(columns={"Sex": "Sex (1=male, 2=female)"})).fingerprint == expected.fingerprint
    assert not read_cases(recoded, expected.dictionary).usable.any()  # not even the 1s


def test_a_run_says_what_it_assumed(table):
    said = " ".join(read(table.assign(Sex=(table["Sex"] == "female").astype(int))).assumptions)
    assert "Duration in months" in said and "Sex: 0 is male, 1 is female" in said
    assert "Duration" not in " ".join(read(table.rename(columns={"Duration": "Duration (months)"})).assumptions)


def test_bad_cells_stop_with_file_column_and_rows(table, upload):
    table = table.astype(object)
    table.loc[2, "CSA"], table.loc[5, "NRS"], table.loc[7, "Severity"] = "big", 11, "extreme"
    table.loc[9, "PB"] = "the patient, Mr Marker, did not attend"
    with pytest.raises(StoppedByQueries) as caught:
        read(upload(table.to_csv(index=False)))
    message = str(caught.value)
    assert message.startswith("hands.csv:") and "Marker" not in message
    assert all(place in message for place in ("'CSA', row 4", "'NRS', row 7", "'Severity', row 9", "'PB', row 11"))
    assert caught.value.queries["row"].tolist()[:4] == [4, 7, 9, 11]


def test_doubtful_rows_are_kept_listed_and_counted(table):
    table = pd.concat([table, table.iloc[[10]]], ignore_index=True).astype({"Severity": object})
    first, second = table.index[table["Patient"] == table["Patient"].mode()[0]][:2]
    table.loc[second, "Age"] += 9
    table.loc[20, "PB"], table.loc[[30, 31], "Severity"] = 30, ["", "n/a"]
    cohort = read(table)
    rows = data_queries(cohort).groupby("kind")["row"].agg(set)
    assert 21 in rows["implausible"] and rows["missing"] == {31, 32}
    assert rows["duplicate"] == {11, len(table)} and rows["conflict"] >= {first + 1, second + 1}
    assert cohort.flow == {"read": len(table), "no outcome": 2, "analysed": len(table) - 2}
    assert cohort.values["PB"].max() == 30
    assert count_queries(cohort)["count"].sum() == len(data_queries(cohort))
    report = outlier_table(cohort).set_index("input").loc["Palmar bowing (mm)"]
    low, high = cohort.values["PB"].quantile([0.25, 0.75])
    assert report["high_outliers"] == (cohort.values["PB"] > high + 1.5 * (high - low)).sum() > 0


def test_ids_are_text(table, upload):
    ids = [f"{row // 2:0{1 + 2 * (row % 2)}}" for row in range(len(table))]  # 0, 000, 1, 001, ...
    cohort = read(upload(table.assign(Patient=ids).to_csv(index=False)))
    assert cohort.patients == len(table)
    assert read_cases(upload(table.assign(Patient=ids).to_csv()), cohort.dictionary).ids["Patient"].tolist() == ids


def test_a_row_number_called_id_does_not_part_two_hands(table):
    numbered = table.drop(columns="Patient").assign(ID=range(len(table)))
    assert read(numbered).patients == table.groupby(["Age", "Sex", "BMI"]).ngroups < len(table)


def test_ignoring_a_column_does_not_part_two_hands(table):
    assert read(table, INFERRED | {"ignore": ["Patient"]}).patients == table["Patient"].nunique()
    nameless = table.drop(columns="Patient")
    assert (read(nameless, {"ignore": ["BMI"]}).patient == read(nameless).patient).all()


def test_bmi_comes_from_height_and_weight(table):
    for header, height in (("Height", 170), ("Height", 1.7), ("Height (in)", 170 / 2.54)):
        measured = table.assign(**{header: height, "Weight": table["BMI"] * 1.7**2})
        np.testing.assert_allclose(read(measured.drop(columns="BMI")).values["BMI"], table["BMI"])
    gaps = measured.assign(BMI=table["BMI"].mask(table.index < 5))
    np.testing.assert_allclose(read(gaps).values["BMI"], table["BMI"])


def test_readings_are_averaged_and_cells_may_carry_units(table):
    repeats = table.drop(columns="CSA").assign(CSA1=table["CSA"] - 1, CSA_2=table["CSA"] + 1, **{"CSA reading 3": None})
    repeats["Duration"] = [f"{months / 12} years" if months % 6 == 0 else months for months in table["Duration"]]
    np.testing.assert_allclose(read(repeats).matrix, read(table).matrix)


def test_a_blank_column_is_missing_values_and_an_absent_one_is_refused(table):
    assert read(table.assign(PB=None)).values["PB"].isna().all()
    assert "no column for PB" in refusal(table.drop(columns="PB"))
    without = read(table.drop(columns="PB"), {"ignore": ["PB"]})
    assert "PB" not in without.values and not without.dictionary.built_in


@pytest.mark.parametrize(
    "leak",
    [
        lambda grade, noise: np.where(grade == 1, "moderate", "others"),
        lambda grade, noise: grade * 10 + noise,
        lambda grade, noise: np.where(grade == 2, noise, np.nan),
        lambda grade, noise: np.array([7, 1, 4])[grade],
    ],
    ids=["one level", "a score", "filled in later", "another coding"],
)
def test_an_input_that_gives_the_answer_away_is_refused(table, leak):
    grade = table["Severity"].map(INFERRED["outcome"]["levels"].index).to_numpy()
    leaky = table.assign(x=leak(grade, np.random.default_rng(0).random(len(table))))
    assert advised_line(refusal(leaky, INFERRED)) == "ignore: [x]"
    assert "x" not in read(leaky, INFERRED | {"ignore": ["x"]}).values
    assert "x" in read(leaky, INFERRED | {"allow": ["x"]}).values


def test_the_real_giveaways(real_data):
    message = refusal(real_data / "cts/park2021_as_found.csv", {"outcome": INFERRED["outcome"]})
    assert advised_line(message) == "ignore: [Mild, Mod, Sev]"


def test_noise_in_more_columns_than_rows_gives_nothing_away():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 300))).add_prefix("x")
    cohort = read(frame.assign(y=[0] * 5 + [1] * 25), {"outcome": {"column": "y", "levels": [0, 1]}})
    assert cohort.matrix.shape == (30, 300)


def test_no_id_date_or_free_text_becomes_an_input_or_reaches_the_dictionary(table):
    count, random = len(table), np.random.default_rng(0)
    extras = {
        "n": random.permutation(count) + 1,
        "folder": random.choice(9_000_000, count, replace=False) + 1_000_000,
        "tag": [f"{number:04}" for number in random.choice(9999, count, replace=False)],
        "who": "MARKER-" + table["Patient"],
        "seen": random.choice(["2024-01-05", "2024-02-09"], count),
        "Comments": random.choice(["MARKER a", "MARKER b"], count),
        "story": [f"MARKER {row}" if row % 9 == 0 else None for row in range(count)],
        "same": 1,
        "job": ["MARKER", *random.choice(["office", "Manual", "manual"], count - 1)],
    }
    cohort = read(table.assign(**extras), INFERRED)
    assert list(cohort.values) == [*table.columns[2:], "job"]
    assert [level.lower() for level in cohort.dictionary.inputs[-1].levels] == ["manual", "office"]
    assert "MARKER" not in cohort.dictionary.model_dump_json() + str(cohort.assumptions) + str(cohort.queries)
    assert data_queries(cohort).query("kind == 'rare'")["row"].tolist() == [1]


def test_degenerate_cohorts(table):
    few = table.drop(table.index[table["Severity"] == "severe"][3:])
    message = refusal(few)
    assert "Too few patients have 'severe'" in message
    merged = read(few, yaml.safe_load(advised_line(message)))
    assert merged.dictionary.levels == ("mild", "moderate") and len(merged) == len(few)
    assert "moderate 0" in refusal(table.assign(Severity="mild"))
    assert "Too few patients" in refusal(table.assign(Patient="P1"))
    assert "blank in every row" in refusal(table.assign(Severity=None))
    assert "no rows" in refusal(table.head(0))
    assert "None of its columns" in refusal(table[["Patient", "Severity"]].assign(x=1), INFERRED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("patinet: [Patient]", "Did you mean 'patient'"),
        ("patient: [Pateint]", "Did you mean 'Patient'"),
        ("ignore: [Weaknes]", "Did you mean 'Weakness'"),
        ("outcome: {column: Severty}", "Did you mean 'Severity'"),
        ("inputs: {CSA: {column: Nerve}}", "no column 'Nerve'"),
        ("inputs: {CSA: {unit: kg}}", "cannot be converted"),
        ("inputs: {Sex: {codes: {1: mael}}}", "Did you mean 'male'"),
        ("inputs: {Sex: {}}\ninputs: {CSA: {}}", "given twice"),
        ("outcome: {column: Severity, levels: [mild]}", "takes 2 to 7"),
        ("outcome: {column: Severity, levels: [a, A]}", "listed twice"),
        ("same_patient: [Agee]", "Did you mean 'Age'"),
        ("measures: [CSA]", "another study"),
        ("outcome: [", "not valid YAML"),
        ("just words", "made of lines"),
    ],
)
def test_slips_in_a_dictionary(table, tmp_path, text, message):
    (tmp_path / "d.yml").write_text(text)
    assert message in refusal(table, tmp_path / "d.yml")


def test_yaml_keeps_none_no_and_leading_zeros(table, tmp_path):
    (tmp_path / "d.yml").write_text("outcome: {column: Severity, levels: [None, no, 007]}")
    renamed = table.assign(Severity=table["Severity"].map({"mild": "None", "moderate": "no", "severe": "007"}))
    assert (read(renamed, tmp_path / "d.yml").outcome == read(table).outcome).all()


def test_another_hospital_reads_through_a_stored_dictionary(table):
    weeks = table.assign(Duration=table["Duration"] * 365.25 / 84)
    cohort = read(weeks, {"inputs": {"Duration": {"unit": "weeks"}}})
    stored = Dictionary.model_validate_json(cohort.dictionary.model_dump_json())
    assert stored == cohort.dictionary

    theirs = table[table["Severity"] != "severe"].head(9)
    theirs = theirs.rename(columns={"Duration": "Duration (months)", "NP": "Night pain", "CSA": "Size"})
    lines = {"inputs": {"CSA": {"column": "Size", "unit": "cm2"}}}
    external = read(theirs.assign(Size=theirs["Size"] / 100), adapted(stored, lines))
    np.testing.assert_allclose(external.matrix, cohort.matrix[theirs.index])
    assert external.dictionary.levels == cohort.dictionary.levels
    assert any("Duration is converted from weeks" in note for note in read_cases(weeks, stored).assumptions)


def test_a_bad_cell_spoils_one_case_only(table):
    cohort, new = read(table), table.drop(columns="Severity").head(5).astype(object)
    new.loc[1, "NRS"], new.loc[2, "PB"], new.loc[3, "Sex"], new.loc[4, "CSA"] = 14, 30, "x", None
    cases = read_cases(new, cohort.dictionary)
    assert [(p.case, p.input, p.stops) for p in cases.problems] == [
        (1, "NRS", True),
        (2, "PB", False),
        (3, "Sex", True),
    ]
    assert cases.usable.tolist() == [True, False, True, False, True]
    np.testing.assert_array_equal(cases.matrix[0], cohort.matrix[0])
    np.testing.assert_array_equal(read_cases(table.head(1), cohort.dictionary).matrix, cohort.matrix[:1])
    with pytest.raises(UserError, match="no column for NRS"):
        read_cases(new.drop(columns="NRS"), cohort.dictionary)


def test_an_absent_response_is_a_finding(table):
    frame = diagnosis.simulate(0)
    values = read_cohort(frame, "diagnosis").values
    absent = (frame[["DSL", "SNAP", "SCV"]] == "NR").any(axis=1)
    assert absent.any() and (values["SensoryAbsent"] == "yes").equals(absent) and values["SNAP"][absent].isna().all()

    latency = table.assign(latency=["NR" if row % 10 == 0 else 3 + row / 50 for row in range(len(table))])
    assert (read(latency, INFERRED).values["latency absent"] == "yes").equals(latency["latency"] == "NR")
    assert "absent response" in refusal(table.assign(CSA=latency["latency"]))


def test_inclusion_criteria_are_optional_and_counted(table):
    table = table.assign(Pregnant=np.where(table.index % 20 == 0, "yes", "no"))
    aged, recent = ~table["Age"].between(20, 70), table["Duration"] < 3
    cohort = read(table, {"include": {"oldest": 70}})
    assert cohort.flow["age outside 20 to 70"] == aged.sum()
    assert cohort.flow["symptoms for under 3 months"] == (recent & ~aged).sum()
    assert (cohort.source_row - 1).tolist() == table.index[~aged & ~recent & (table["Pregnant"] == "no")].tolist()
    assert sum(cohort.flow.values()) == 2 * len(table) == 2 * len(read(table))


def test_any_column_can_be_read_beside_the_cohort(table):
    table = table.assign(site=np.where(table.index % 2, "A", "n/a"), Severity=table["Severity"].mask(table.index == 0))
    assert read_column(table, "Site", read(table)).fillna("").tolist()[:3] == ["A", "", "A"]


def test_frames_of_the_python_api():
    frame = pd.DataFrame({"x": [0.5, 1, None, 2], "n": pd.array([1, None, 0, 1]), "c": ["b", "a", "B", "a"], "k": 1})
    inputs = infer_inputs(frame.assign(flag=[True, False, True, False]))
    assert [item.kind for item in inputs] == ["number", "integer", "category", "integer", "category"]
    matrix = frame_matrix(frame.assign(flag="yes", c=["a", "b", "new", None]).iloc[:, ::-1], inputs)
    np.testing.assert_array_equal(matrix.T[[1, 2, 4]], [[1, np.nan, 0, 1], [0, 1, np.nan, np.nan], [1] * 4])
