"""The simulated cohort, and the whole pipeline as a user runs it."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from carpal import load_model
from carpal.cohorts.reading import cohort_from_frame
from carpal.cohorts.simulated.progression import simulate

TRIALS = {
    "tlc_lead": "{patient: [ID], group: Group, measures: {lead: {0: Week0, 1: Week1, 4: Week4, 6: Week6}}}",
    "knee_pain": "{patient: [N], group: Th, measures: {pain: {1: R1, 2: R2, 3: R3, 4: R4}}}",
}


def only(folder, name):
    (path,) = folder.glob(f"0*/**/{name}")
    return path


def test_the_simulated_cohort_matches_the_papers_tables():
    cohort = cohort_from_frame(simulate(0, 4000), "progression", simulated=True)
    means = [[16.6, 15, 15.4, 15.7], [36.8, 21.7, 25, 27.7], [23.9, 13.4, 14.8, 16.3]]
    np.testing.assert_allclose(np.nanmean(cohort.outcome, axis=0), means, atol=0.3)
    sds = np.nanstd(cohort.outcome, axis=0)
    np.testing.assert_allclose(sds[1:], [[5.5, 6.6, 6.5, 8.3], [3.9, 3.3, 3.9, 4.5]], rtol=0.06)
    assert sds[0, 0] == pytest.approx(4.2, rel=0.06)
    assert cohort.values["Stage"].value_counts(normalize=True, sort=False).tolist() == [0.25, 0.3, 0.45]


def test_a_run_leaves_the_public_files(quick_run):
    anova = pd.read_csv(only(quick_run, "mixed_anova.csv"))
    assert list(anova)[:8] == ["measure", "effect", "F", "df1", "df2", "p", "epsilon", "p_gg"]
    assert anova["effect"].tolist() == ["group", "time", "interaction"] * 3
    metrics = json.loads(only(quick_run, "progression_metrics.json").read_text())
    assert len(metrics["models"]) == 6 * 3 * 5  # candidates, measures and horizons
    assert load_model(only(quick_run, "progression.carpal")).metrics == metrics
    counts, rows = (pd.read_csv(only(quick_run, f"progression/left_out{end}.csv")) for end in ("", "_rows"))
    assert counts["left_out"].sum() == len(rows) > 0
    (patients,) = set(counts["analysed"] + counts["left_out"])  # those who missed a visit included
    assert metrics["cohort"] == {"rows": patients, "patients": patients, "simulated": True}


@pytest.mark.slow
@pytest.mark.parametrize("trial", TRIALS)
def test_real_trials(real_data, tmp_path, trial):
    (tmp_path / "trial.yml").write_text(TRIALS[trial])
    file = real_data / "repeated" / f"{trial}.csv"
    settings = f"progression.file={file},progression.dictionary=trial.yml,output_dir=out,jobs=1"
    command = [sys.executable, "-m", "carpal", "--pipeline", "csa_progression", "--params", settings]
    subprocess.run(command, cwd=tmp_path, check=True)
    overall = pd.read_csv(only(tmp_path / "out", "progression/overall.csv")).set_index("candidate")
    assert overall["mae"]["selected"] < min(overall["mae"]["no_change"], overall["mae"]["mean_change"])
    assert 0.86 < overall["coverage"]["selected"] < 0.97
    if trial == "tlc_lead":
        anova = pd.read_csv(only(tmp_path / "out", "mixed_anova.csv"))
        assert anova["F"].tolist() == pytest.approx([25.43, 61.425, 38.107], abs=0.005)
