import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import carpal  # noqa: F401 (turns telemetry off before any test imports Kedro)

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("CARPAL_REAL_DATA"):
        pytest.skip("CARPAL_REAL_DATA does not name a folder of real tables")
    return Path(os.environ["CARPAL_REAL_DATA"]).resolve()


@pytest.fixture(scope="session")
def hands():
    from carpal.cohorts.reading import cohort_from_frame
    from carpal.cohorts.simulated.severity import simulate

    return cohort_from_frame(simulate(0, patients=200), "severity", simulated=True)


@pytest.fixture(scope="session")
def small_settings():
    from carpal.severity.settings import PAPER_LEARNERS, StackSettings

    return StackSettings.model_validate({name: {"n_estimators": 12} for name in PAPER_LEARNERS})


@pytest.fixture(scope="session")
def small_stack(hands, small_settings):
    from carpal.severity.fitting import fit_stack
    from carpal.validation.splits import SplitSettings, plan_splits, splits_of

    final = splits_of(plan_splits(hands, SplitSettings(inner_folds=3), 0), hands)[-1]
    return fit_stack(hands, final, small_settings, "none", 0).stack


@pytest.fixture(scope="session")
def quick_run(tmp_path_factory, worker_id):
    """The output folder of one `kedro run --env quick`, shared by all tests and workers: read it only."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent
    folder, log = shared / "quick_run", shared / "quick_run.txt"
    with FileLock(shared / "quick_run.lock"):
        if not log.exists():
            command = [sys.executable, "-m", "kedro", "run", "--env", "quick", "--params", f"output_dir={folder}"]
            done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            log.write_text(done.stdout + done.stderr)
    return folder
