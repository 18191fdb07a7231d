import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from carpal.bundle import load_model
from carpal.cohorts.simulated.severity import simulate
from carpal.explain.shapley import shap_values
from carpal.pipelines.explainability.pipeline import create_pipeline


def published(folder, kind):
    place, suffix = {"table": ("05_tables", "csv"), "figure": ("06_figures", "svg")}[kind]
    names = (name for name in create_pipeline().all_outputs() if name.endswith(kind))
    return [folder / place / "severity" / f"{name[len('severity_') : -len(kind) - 1]}.{suffix}" for name in names]


def check_outputs(folder):
    assert all(path.exists() for path in published(folder, "figure"))
    for path in published(folder, "table"):
        table = pd.read_csv(path, keep_default_na=False, na_values=["", "nan", "inf"])
        assert len(table) and table.notna().all(axis=None), path.name

    rows = pd.read_parquet(folder / "04_points/severity/shap_values.parquet")
    hand = rows[rows["source_row"] == rows["source_row"][0]]
    bundle = load_model(folder / "07_deliverables/severity.carpal")
    matrix = hand.drop_duplicates("input")["value"].to_numpy()[None]
    # To the last few bits: this process may sum on more threads than the run did.
    np.testing.assert_allclose(
        hand["shap"], shap_values(bundle.model.predict, bundle.background, matrix).values.ravel(), rtol=0, atol=1e-12
    )


def test_the_quick_run_has_every_output_and_the_bundles_values(quick_run):
    check_outputs(quick_run)


def run_on(table, dictionary, folder):
    parameters = f"output_dir={folder},jobs=1,severity.file={table},severity.splits.holdout=0"
    if dictionary:
        (folder / "dictionary.yml").write_text(dictionary)
        parameters += f",severity.dictionary={folder / 'dictionary.yml'}"
    options = ["--pipelines", "severity_stacking,explainability", "--env", "quick", "--params", parameters]
    done = subprocess.run([sys.executable, "-m", "carpal", *options], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    check_outputs(folder)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "dictionary"),
    [
        ("wesdr_eyes_long", "outcome: {column: severity, levels: [None, Mild, Moderate, Proliferative]}"),
        ("pbc", "outcome: {column: stage, levels: [1, 2, 3, 4]}\nignore: [time, status]"),
    ],
    ids=["wesdr", "pbc"],
)
def test_other_real_tables(real_data, tmp_path, name, dictionary):
    run_on(real_data / "graded" / f"{name}.csv", f"{dictionary}\npatient: [id]", tmp_path)


@pytest.mark.slow
def test_a_class_of_seven_rows_gets_no_typical_hand(tmp_path):
    frame = simulate(0, patients=60)
    severe = frame["Severity"] == "severe"
    pd.concat([frame[~severe], frame[severe].drop_duplicates("Patient").head(7)]).to_csv(
        tmp_path / "few.csv", index=False
    )
    run_on(tmp_path / "few.csv", None, tmp_path)
    assert set(pd.read_csv(tmp_path / "05_tables/severity/lime.csv")["typical_of"]) == {"mild", "moderate"}
