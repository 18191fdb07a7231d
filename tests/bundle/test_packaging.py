from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpal import load_model
from carpal.bundle.case_mix import rounded_range
from carpal.bundle.packaging import package_classifier
from carpal.cohorts.inputs import Range
from carpal.explain.background import make_background
from carpal.validation.splits import SplitSettings


@pytest.fixture(scope="module")
def packaged(hands, small_stack, tmp_path_factory):
    parameters = {"splits": SplitSettings(folds=3), "file": "ward7.xlsx", "search": {"journal": Path("ward7")}}
    background = make_background(hands.matrix, hands.dictionary.inputs)
    path = tmp_path_factory.mktemp("packaged") / "severity.carpal"
    package_classifier(replace(hands, file_sha256="abc"), small_stack, {}, background, 7, parameters).save(path)
    return path


def test_the_bundle_reproduces_the_fitted_model(packaged, hands, small_stack):
    with pytest.warns(UserWarning, match="simulated"):
        found = load_model(packaged).predict_proba(hands.values)
    np.testing.assert_array_equal(found, small_stack.predict(hands.matrix))


def test_provenance_has_what_ran_and_no_path(packaged):
    provenance = load_model(packaged).provenance
    assert (provenance["file_sha256"], provenance["seed"], provenance["parameters"]["splits"]["folds"]) == ("abc", 7, 3)
    assert provenance["versions"]["numpy"] == np.__version__
    assert b"ward7" not in ZipFile(packaged).read("content.json")


def test_a_bundle_holds_json_and_numbers_and_no_patient_row(packaged, hands):
    records = {row.tobytes() for row in hands.matrix}
    with ZipFile(packaged) as archive:
        arrays = [np.load(archive.open(name)) for name in archive.namelist() if not name.endswith(".json")]
        assert b"S000" not in archive.read("content.json")  # as the simulated ids begin
    wide = [array for array in arrays if array.shape[1:] == hands.matrix.shape[1:]]
    assert wide and not any(row.astype(float).tobytes() in records for array in wide for row in array)
    assert not any(len(hands) in array.shape for array in arrays if array.ndim == 2)


def test_ranges_are_round_and_stay_possible():
    assert rounded_range(np.array([19.0, 91, np.nan])) == (15, 95)
    assert rounded_range(np.array([0.3, 1.37])) == (0.3, 1.4)
    assert rounded_range(np.array([11.0, 48]), Range(min=11, max=55)) == (11, 48)
    assert rounded_range(np.array([np.nan])) is None


@given(st.lists(st.integers(-(10**6), 10**6), min_size=1), st.integers(-4, 4))
def test_a_range_holds_its_values_and_little_else(whole, decimals):
    values = (np.array(whole) / 10.0**decimals).round(decimals)
    low, high = rounded_range(values)
    assert low <= values.min() and values.max() <= high
    assert high - low <= 1.21 * np.ptp(values) or not np.ptp(values)
