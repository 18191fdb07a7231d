import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from carpal.cohorts.inputs import Input
from carpal.severity.features import fit_features


def test_the_clinical_recipe_has_55_features_with_the_four_that_the_paper_names(hands):
    features = fit_features(hands.matrix, hands.dictionary.inputs)
    table = dict(zip(features.names, features.transform(hands.matrix).T, strict=True))
    values = hands.values
    assert len(table) == 55
    assert table["CSA × NRS"] == pytest.approx(values["CSA"] * values["NRS"])
    assert table["PB × NRS"] == pytest.approx(values["PB"] * values["NRS"])
    assert table["Duration × Weakness"] == pytest.approx(values["Duration"] * (values["Weakness"] == "yes"))
    assert table["Age²"] == pytest.approx(values["Age"] ** 2)
    assert (table["CSA band"] == (values["CSA"] > 13).astype(int) + (values["CSA"] > 15)).all()


def test_categories_are_spread_and_gaps_are_filled_and_marked():
    inputs = [Input(name="dose"), Input(name="site", kind="category", levels=("a", "b", "c"))]
    matrix = np.array([[1, 0], [2, 2], [9, 2], [np.nan, 2], [3, 1]])
    features = fit_features(matrix, inputs)
    assert features.plain_names == ("dose", "site = a", "site = b", "site = c", "dose missing")
    new = features.transform(np.array([[np.nan, 1], [7, np.nan]]), derived=False)
    assert new.tolist() == [[2, 0, 1, 0, 1], [7, 0, 0, 1, 0]]


@settings(max_examples=60)
@given(arrays(float, (12, 3), elements=st.floats(allow_infinity=False, allow_subnormal=False) | st.just(np.nan)))
def test_features_are_finite_whatever_the_numbers(matrix):
    features = fit_features(matrix[:8], [Input(name=name) for name in "abc"], np.arange(8) % 2)
    assert np.isfinite(features.transform(matrix)).all()
