import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from carpal.cohorts.simulated.severity import simulate
from carpal.errors import UserError
from carpal.pipeline_registry import register_pipelines
from carpal.pipelines.data_processing.nodes import read_or_simulate

ROOT = Path(__file__).parents[2]
DICTIONARIES = {
    "wesdr_eyes_long": "{outcome: {column: severity, levels: [None, Mild, Moderate, Proliferative]}, patient: [id]}",
    "pbc": "{outcome: {column: stage, levels: [1, 2, 3, 4]}, patient: [id], ignore: [time, status]}",
}


def mapped_rows(page):
    lines = (ROOT / "docs" / page).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if re.fullmatch(r"\|.*`severity_\w+`.*\| `\w+` \|", line)]


@pytest.mark.parametrize("page", ["severity-paper.md", "oversampling.md"])
def test_each_entry_in_the_docs_is_made_by_the_pipeline_named(page):
    made_by = {name: node.namespace for node in register_pipelines()["__default__"].nodes for name in node.outputs}
    rows = [re.findall(r"`(\w+)`", line) for line in mapped_rows(page)]
    assert rows
    for *entries, pipeline in rows:
        assert {made_by.get(entry) for entry in entries} == {pipeline}, entries


def test_the_map_covers_every_table_and_figure_of_results():
    text = " ".join(line.split("|")[1] for line in mapped_rows("severity-paper.md"))
    for kind, last in [("Table", 21), ("Figure", 25)]:
        spans = re.findall(rf"{kind}s? (\d+)(?: to (\d+))?", text)
        numbers = [number for first, to in spans for number in range(int(first), int(to or first) + 1)]
        assert sorted(numbers) == list(range(2, last + 1))


def test_a_dictionary_without_its_file_does_not_run_on_simulated_hands():
    with pytest.raises(UserError, match=r"severity\.file is not"):
        read_or_simulate(None, "mine.yml", None, 100, 0, "severity")


def compare(folder, parameters):
    command = [sys.executable, "-m", "kedro", "run", "--env", "quick", "--pipelines", "augmentation,stats_comparison"]
    done = subprocess.run(
        [*command, "--params", f"output_dir={folder},jobs=1,{parameters}"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    names = ("classifiers", "meta_learners", "ablation", "samplers", "recipe_changes", "overfitting", "fidelity")
    return {name: pd.read_csv(folder / f"05_tables/severity/{name}.csv") for name in names}


@pytest.mark.slow
@pytest.mark.parametrize("name", DICTIONARIES)
def test_other_graded_tables_are_compared(real_data, tmp_path, name):
    (tmp_path / "dictionary.yml").write_text(DICTIONARIES[name])
    file = real_data / f"graded/{name}.csv"
    tables = compare(tmp_path / "out", f"severity.file={file},severity.dictionary={tmp_path / 'dictionary.yml'}")
    assert all(table.notna().all(axis=None) for table in tables.values())
    # C1 is the main job's own XGBoost.
    xgboost = tables["classifiers"].set_index("candidate")["accuracy"]["xgboost"]
    assert tables["ablation"]["accuracy"][0] == pytest.approx(xgboost, abs=1e-12)


@pytest.mark.slow
def test_a_grade_of_seven_rows_is_compared(tmp_path):
    hands = simulate(3, patients=90)
    severe = hands["Severity"] == "severe"
    hands[~severe | (severe.cumsum() <= 7)].to_csv(tmp_path / "hands.csv", index=False)
    tables = compare(tmp_path / "out", f"severity.file={tmp_path / 'hands.csv'},severity.sampler=adasyn")
    assert all(table.notna().all(axis=None) for table in tables.values())
