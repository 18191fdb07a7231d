"""However a cohort is saved, it reads the same."""

import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carpal.cohorts.reading import read_cases, read_cohort
from carpal.cohorts.simulated.severity import simulate

GRADES = ["mild", "moderate", "severe"]
HEADERS = {
    "Severity": ["SEVERITY", "Grade", "cts_severity"],
    "Age": ["age", "Age (years)", "Age, y", "age_in_years"],
    "BMI": ["Body mass index", "BMI (kg/m²)", "bmi_kg_m2"],
    "CSA": ["CSA (mm²)", "csa_mm2", "Cross-sectional area (CSA)", "CSA [cm2]", " C S A "],
    "PB": ["Palmar bowing", "PalmarBowing", "PB (mm)", "Palmar bowing (cm)"],
    "Duration": ["Symptom duration", "Duration (months)", "Duration (years)", "duration_weeks"],
    "NRS": ["Pain (0-10)", "nrs"],
    "Sex": ["Gender", "Sex (M/F)"],
    "Side": ["Hand", "affected_side"],
    "Diabetes": ["DM", "Diabetes?"],
    "NP": ["Night pain", "NIGHT_PAIN", "Night pain (yes/no)"],
    "Weakness": ["Thenar weakness"],
}
PER_UNIT = {"CSA [cm2]": 0.01, "Palmar bowing (cm)": 0.1, "Duration (years)": 1 / 12, "duration_weeks": 365.25 / 84}
YES_NO = [(0, 1), ("no", "yes"), ("N", "Y"), ("FALSE", "TRUE"), ("Unchecked", "Checked"), ("Absent", "Present")]
SPELLINGS = {
    "Severity": [GRADES, ("Mild", "MOD", " Severe"), (0, 1, 2), (1, 2, 3), ("I", "II", "III"),
                 ("1 - mild", "2=moderate", "3, Severe")],
    "Sex": [(0, 1), ("M", "F"), ("male", "Female"), ("männlich", "weiblich")],
    "Side": [(0, 1), ("R", "L"), ("Right", "Left"), ("Rt.", "Lt.")],
    "Diabetes": YES_NO,
    "NP": YES_NO,
    "Weakness": YES_NO,
}  # fmt: skip


@pytest.fixture(scope="module", params=["simulated", "real"])
def coded(request):
    """The cohort as plain numbers, with a few gaps."""
    if request.param == "real":
        frame = pd.read_csv(request.getfixturevalue("real_data") / "cts/park2021.csv")
    else:
        frame = simulate(3, patients=60).drop(columns="Patient")
        codes = {"male": 0, "female": 1, "right": 0, "left": 1, "no": 0, "yes": 1}
        frame = frame.assign(**{name: frame[name].map(codes) for name in list(SPELLINGS)[1:]})
    frame = frame.assign(Severity=frame["Severity"].map(GRADES.index)).astype(float)
    frame.loc[[3, 17], ["PB", "NP"]] = np.nan
    return frame


def assert_same(cohort, coded):
    np.testing.assert_array_equal(cohort.matrix, coded.drop(columns="Severity").to_numpy())
    np.testing.assert_array_equal(cohort.outcome, coded["Severity"])
    np.testing.assert_array_equal(cohort.patient, coded.groupby(["Age", "Sex", "BMI"], sort=False).ngroup())


def respelled(coded, draw):
    columns = {}
    for name in draw(st.permutations(list(coded))):
        header = draw(st.sampled_from([name, *HEADERS[name]]))
        columns[header] = coded[name] * PER_UNIT.get(header, 1)
        if name in SPELLINGS:
            spellings = dict(enumerate(draw(st.sampled_from(SPELLINGS[name]))))
            columns[header] = coded[name].map(spellings)
    return pd.DataFrame(columns)


def as_text(frame, draw):
    separator, line_end = draw(st.sampled_from(",;\t|")), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    if draw(st.booleans()):
        frame = frame.assign(**{"": "", "Remarks": 'seen, "again"\nlater'})
    text = frame.to_csv(
        sep=separator,
        decimal=draw(st.sampled_from(".,")),
        na_rep=draw(st.sampled_from(["", "NA", "n/a", "-", "?", "#N/A", "."])),
        index=draw(st.booleans()),
        quoting=draw(st.sampled_from([0, 1])),
        lineterminator=line_end,
    )
    above = draw(st.sampled_from(["", "Carpal tunnel clinic, 2024\n\n", f"sep={separator}\n", separator * 5 + "\n"]))
    below = draw(st.sampled_from(["", "\n\n", "\nExported by the clinic\n", "* values rounded; n = 12\n"]))
    text = above.replace("\n", line_end) + text + below.replace("\n", line_end)
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


def as_excel(frame, draw):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="xlsxwriter") as book:
        if draw(st.booleans()):
            pd.DataFrame({"Variable": list(frame), "Meaning": "see the protocol"}).to_excel(book, sheet_name="Codes")
        top, left = draw(st.integers(0, 3)), draw(st.integers(0, 2))
        frame.to_excel(book, sheet_name="Data", index=False, startrow=top, startcol=left)
        if top:
            book.sheets["Data"].write(0, 0, "Hands of the clinic")
    return content.getvalue()


@settings(max_examples=30)
@given(st.data())
def test_delimited_text(coded, data):
    content = as_text(respelled(coded, data.draw), data.draw)
    assert_same(read_cohort(io.BytesIO(content), "severity"), coded)


@settings(max_examples=4)
@given(st.data())
def test_excel_and_parquet(coded, data):
    frame = respelled(coded, data.draw)
    assert_same(read_cohort(io.BytesIO(as_excel(frame, data.draw)), "severity"), coded)
    assert_same(read_cohort(io.BytesIO(frame.to_parquet()), "severity"), coded)


@settings(max_examples=5)
@given(st.permutations([1, 2]), st.permutations([1, 2, 3]), st.booleans())
def test_spss_labels_decide_over_codes(coded, sexes, grades, compress):
    frame = coded.assign(
        Sex=coded["Sex"].map(dict(enumerate(sexes))),
        Severity=coded["Severity"].map(dict(enumerate(grades))),
        PB=coded["PB"].fillna(99),
    ).rename(columns={"CSA": "v17"})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "hands.sav"
        pyreadstat.write_sav(
            frame,
            path,
            column_labels={"v17": "Cross-sectional area (mm2)"},
            variable_value_labels={
                "Sex": dict(zip(sexes, ["Male", "Female"], strict=True)),
                "Severity": dict(zip(grades, GRADES, strict=True)),
                "NRS": {0: "No pain", 10: "Worst pain"},
            },
            missing_ranges={"PB": [99]},
            compress=compress,
        )
        cohort = read_cohort(path, "severity")
    assert_same(cohort, coded)
    # The same clinic's next file has the same codes and no labels.
    bare = frame.rename(columns={"v17": "CSA"}).head(1)
    assert read_cases(bare, cohort.dictionary).matrix[0, 6] == coded.loc[0, "Sex"]


@pytest.mark.parametrize("labelled", [False, True])
def test_redcap_with_a_repeating_form(coded, labelled):
    own = ["Age", "Sex", "BMI"]
    record = coded.groupby(own, sort=False).ngroup() + 1
    forms = [
        coded[own].assign(record_id=record, demographics_complete=2).drop_duplicates(),
        coded.drop(columns=own).assign(record_id=record, redcap_repeat_instrument="hand", redcap_repeat_instance=1),
    ]
    export = pd.concat(forms).sort_values("record_id", kind="stable").set_index("record_id").reset_index()
    if labelled:
        export = export.assign(Sex=export["Sex"].map({0: "Male", 1: "Female"}))
        export = export.assign(NP=export["NP"].map({0: "Unchecked", 1: "Checked"}))
        names = {"record_id": "Record ID", "redcap_repeat_instrument": "Repeat Instrument"}
        export = export.rename(columns=names | {"NP": "Symptoms (choice=Night pain)"})
    cohort = read_cohort(io.BytesIO(export.to_csv(index=False).encode()), "severity")
    assert_same(cohort, coded.iloc[np.argsort(record, kind="stable")])
    assert cohort.flow == {"read": len(coded), "analysed": len(coded)}


@pytest.mark.parametrize(
    "pattern", ["{name} {side}", "{side}_{name}", "{name} ({side} hand)", "{name}_{initial}", "tiers"]
)
def test_one_row_per_patient(coded, pattern):
    own = ["Age", "Sex", "BMI"]
    long = coded.drop_duplicates([*own, "Side"]).sort_values([*own, "Side"], ascending=[True] * 3 + [False])
    wide = long.pivot(index=own, columns="Side").swaplevel(axis=1).sort_index(axis=1)
    sides = {0: "Right", 1: "Left"}
    if pattern == "tiers":
        upper = ["", "", "", "Right", *[""] * 7, "Left", *[""] * 7]
        text = ",".join(upper) + "\n" + wide.droplevel(0, axis=1).to_csv()
    else:
        wide.columns = [pattern.format(name=n, side=sides[s], initial=sides[s][0]) for s, n in wide.columns]
        text = wide.to_csv()
    cohort = read_cohort(io.BytesIO(text.encode()), "severity")
    assert_same(cohort, long)
    np.testing.assert_array_equal(read_cases(io.BytesIO(text.encode()), cohort.dictionary).matrix, cohort.matrix)


def test_the_cohort_as_found(real_data):
    found, clean = (read_cohort(real_data / f"cts/park2021{end}.csv", "severity") for end in ("_as_found", ""))
    assert (len(found), found.patients, np.bincount(found.outcome).tolist()) == (1037, 772, [507, 276, 254])
    assert found.fingerprint == clean.fingerprint


def test_both_layouts_of_the_eye_study(real_data):
    keys = {"outcome": {"column": "severity", "levels": ["None", "Mild", "Moderate", "Proliferative"]}}
    long = read_cohort(real_data / "graded/wesdr_eyes_long.csv", "severity", keys | {"patient": ["id"]})
    sides = {"sides": {"severity": {"left": "lerl", "right": "rerl"}}}
    wide = read_cohort(real_data / "graded/wesdr_eyes_wide.csv", "severity", keys | sides)
    names = {"me": "macular_oedema", "re": "refraction", "Side": "eye"}
    pd.testing.assert_frame_equal(wide.values.rename(columns=names), long.values, check_like=True)
    assert (wide.outcome == long.outcome).all() and (wide.patient == long.patient).all()
    assert (long.outcome == 0).sum() > 500  # "None" is a grade
