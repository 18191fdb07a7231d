"""Later nodes get exactly what earlier ones returned."""

import json

import numpy as np
import pandas as pd
import pytest

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inputs import Input
from carpal.fitted.linear import Linear
from carpal.project.datasets import CohortDataset, Figure, Model, Rows, Table
from carpal.reporting import style

TABLE = pd.DataFrame(
    {
        "grade": ["None", "007", None],
        "value": [0.1 + 0.2, np.nan, np.inf],
        "count": pd.array([1, None, 3], dtype="Int64"),
        "flag": [True, False, True],
    }
)


def written(kind, value, path, simulated=True):
    dataset = kind(str(path))
    dataset.write(value, path, simulated)
    return dataset


@pytest.mark.parametrize("table", [TABLE, TABLE[:0], TABLE.assign(mixed=[1, "yes", 2.5]), pd.DataFrame()])
def test_a_table_keeps_its_values_and_types(tmp_path, table):
    dataset = written(Table, table, tmp_path / "a.csv")
    pd.testing.assert_frame_equal(dataset.read(dataset.filepath), table, check_exact=True, check_column_type=False)
    assert len(dataset.preview()["data"]) == len(table)


def test_a_published_table_keeps_the_grade_called_none(tmp_path):
    assert written(Table, TABLE, tmp_path / "a.csv").load()["grade"][0] == "None"


def test_rows_keep_their_types_and_carry_the_simulated_label(tmp_path):
    pd.testing.assert_frame_equal(written(Rows, TABLE, tmp_path / "a.parquet").load(), TABLE)
    assert pd.read_parquet(tmp_path / "a.parquet").attrs == {"simulated": True}


def test_a_cohort_keeps_its_categories_and_gaps(tmp_path):
    inputs = (Input(name="CSA"), Input(name="Side", kind="category", levels=("right", "left")))
    values = pd.DataFrame({"CSA": [9.5, np.nan], "Side": pd.Categorical([None, "left"], ["right", "left"])})
    rows = np.arange(2)
    cohort = Cohort(Dictionary(study="severity", inputs=inputs), values, rows, rows, rows, assumptions=("mm²",))
    loaded = written(CohortDataset, cohort, tmp_path / "a.zip").load()
    pd.testing.assert_frame_equal(loaded.values, values)
    assert (loaded.fingerprint, loaded.dictionary, loaded.assumptions) == (
        cohort.fingerprint,
        cohort.dictionary,
        ("mm²",),
    )


@pytest.mark.parametrize("simulated", [True, False])
def test_a_figure_is_svg_and_png_and_stamped_if_simulated(tmp_path, simulated):
    files = written(Figure, style.figure(height=1, width=2)[0], tmp_path / "a.svg", simulated).load()
    assert files["png"].startswith(b"\x89PNG")
    assert b"<svg" in files["svg"]
    assert (b"Simulated" in files["svg"]) == simulated


def test_a_models_preview_shows_shapes_and_no_values(tmp_path):
    model = {"final": Linear(weights=np.full((4, 3), 0.123), intercept=np.zeros(3))}
    preview = json.loads(written(Model, model, tmp_path / "a.zip").preview())
    assert preview["model"]["final"]["weights"] == "4 × 3 values"
