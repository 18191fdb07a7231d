"""The main job as a user runs it, on real tables."""

import json
import subprocess
import sys

import pytest
import yaml

from carpal import load_model

pytestmark = pytest.mark.slow


def metrics_of(folder, **severity):
    settings = ",".join(f"severity.{key}={value}" for key, value in severity.items())
    command = ["run", "--to-outputs", "severity_bundle", "--params", f"{settings},output_dir={folder}"]
    subprocess.run([sys.executable, "-m", "carpal", *command], cwd=folder, check=True)
    (path,) = folder.rglob("severity_metrics.json")
    return json.loads(path.read_text())


def test_the_real_cohort_scores_about_74_percent_and_not_91(real_data, tmp_path):
    metrics = metrics_of(tmp_path, file=real_data / "cts/park2021_as_found.csv")
    stack = metrics["models"]["stack"]
    assert metrics["cohort"] == {"rows": 1037, "patients": 772, "simulated": False}
    assert 0.73 <= stack["accuracy"]["value"] < 0.8
    assert stack["log_loss"]["value"] <= 0.61
    assert load_model(next(tmp_path.rglob("severity.carpal"))).metrics["models"]["stack"] == stack


@pytest.mark.parametrize(
    ("table", "column", "levels", "keys", "limit"),
    [
        ("wesdr_eyes_long", "severity", ["None", "Mild", "Moderate", "Proliferative"], {"patient": ["id"]}, 0.90),
        ("pbc", "stage", [1, 2, 3, 4], {"patient": ["id"], "ignore": ["time", "status"]}, 1.10),
        ("fetal_health", "fetal_health", [1, 2, 3], {}, 0.165),
    ],
)
def test_other_graded_tables_run_through_a_dictionary(real_data, tmp_path, table, column, levels, keys, limit):
    dictionary = tmp_path / "dictionary.yml"
    dictionary.write_text(yaml.safe_dump({"outcome": {"column": column, "levels": levels}} | keys))
    models = metrics_of(tmp_path, file=real_data / f"graded/{table}.csv", dictionary=dictionary)["models"]
    stack, regression = (models[name]["log_loss"]["value"] for name in ("stack", "regression"))
    assert stack <= min(limit, regression + 0.005)
