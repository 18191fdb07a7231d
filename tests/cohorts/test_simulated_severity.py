import numpy as np
import pandas as pd
import pytest

from carpal.cohorts.reading import cohort_from_frame
from carpal.cohorts.simulated.severity import simulate


@pytest.fixture(scope="module")
def many():
    return simulate(0, patients=20_000)


def test_the_default_has_the_published_counts_and_raises_no_query():
    cohort = cohort_from_frame(simulate(0), "severity")
    assert (len(cohort), cohort.patients) == (1037, 772)
    assert np.bincount(cohort.outcome).tolist() == [507, 276, 254]
    assert not cohort.queries["row"]


def test_grades_match_the_papers_table_2(many):
    by_grade = many.groupby("Severity")
    assert by_grade["Duration"].mean().tolist() == pytest.approx([4.3, 8.5, 15.9], abs=0.4)
    assert by_grade["NRS"].mean().tolist() == pytest.approx([3.3, 4.9, 6.1], abs=0.1)
    assert by_grade["NRS"].std().tolist() == pytest.approx([1.3, 1.5, 1.5], abs=0.1)
    weak = (many["Weakness"] == "yes").groupby(many["Severity"]).mean()
    assert weak.tolist() == pytest.approx([0.002, 0.087, 0.665], abs=0.02)


def test_two_hands_share_their_patient_and_differ_in_side(many):
    first, second = (many[many.duplicated("Patient", keep=keep)].reset_index() for keep in ("last", "first"))
    shared = ["Patient", "Age", "BMI", "Sex", "Diabetes"]
    assert first[shared].equals(second[shared])
    assert (first["Side"] != second["Side"]).all()
    assert first["CSA"].corr(second["CSA"]) > 0.3


def test_it_is_about_as_hard_to_grade_as_the_real_cohort(many):
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import scale

    x = scale(pd.get_dummies(many.drop(columns=["Patient", "Severity"]), drop_first=True, dtype=float))
    assert 0.72 < LogisticRegression().fit(x, many["Severity"]).score(x, many["Severity"]) < 0.76


def test_the_seed_decides_it():
    assert simulate(1, 30).equals(simulate(1, 30))
    assert not simulate(1, 30).equals(simulate(2, 30))
