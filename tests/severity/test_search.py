import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import optuna
import pytest

from carpal.severity import search as searching
from carpal.severity.search import search
from carpal.severity.settings import TABLE_7, XGBoostSettings
from carpal.severity.spaces import SPACES, Range
from carpal.severity.training import features_for, training_for
from carpal.validation.splits import SplitSettings, plan_splits, splits_of

STARTS = "select number, datetime_start from trials"


@pytest.fixture
def entrants(hands):
    first, second = splits_of(plan_splits(hands, SplitSettings(inner_folds=3), 0), hands)[:2]
    return [
        {
            "xgboost": (
                XGBoostSettings(n_estimators=6),
                training_for(hands, split, features_for(hands, split), "none", 0),
            )
        }
        for split in (first, second)
    ]


def stored_trials(folder):
    (database,) = folder.glob("*.sqlite")
    study = optuna.load_study(study_name=None, storage=f"sqlite:///{database}")
    return [(trial.params, trial.value, trial.state) for trial in study.trials]


def test_a_stopped_search_resumes_without_repeating_a_trial(entrants, tmp_path, monkeypatch):
    undisturbed = search(entrants[0], 14, tmp_path / "undisturbed")
    finished, score = [], searching._score

    def score_until_stopped(trial, entrants):
        if len(finished) == 11 and stops:
            raise stops.pop()
        finished.append(trial.number)
        return score(trial, entrants)

    stops = [KeyboardInterrupt]
    monkeypatch.setattr(searching, "_score", score_until_stopped)
    with pytest.raises(KeyboardInterrupt):
        search(entrants[0], 14, tmp_path / "stopped")
    resumed = search(entrants[0], 14, tmp_path / "stopped")
    trials = stored_trials(tmp_path / "stopped")
    assert finished == list(range(14))
    assert resumed.settings == undisturbed.settings
    assert trials == stored_trials(tmp_path / "undisturbed")
    assert len({str(point) for point, _, _ in trials}) == 14
    assert {state.name for _, _, state in trials} == {"COMPLETE", "PRUNED"}


def test_another_splits_trials_are_never_reused(entrants, tmp_path):
    for own in entrants:
        search(own, 1, tmp_path)
    assert len(list(tmp_path.glob("*.sqlite"))) == 2


@pytest.mark.parametrize("learner", TABLE_7)
def test_the_spaces_cover_table_7(learner):
    for name, choices in SPACES[learner].items():
        value = getattr(TABLE_7[learner], name)
        assert choices.low <= value <= choices.high if isinstance(choices, Range) else value in choices


@pytest.mark.slow
def test_a_killed_tuned_run_resumes_without_repeating_a_trial(tmp_path):
    settings = "stack.search.trials=5 stack.search.meta_trials=5 simulated_patients=150 splits.folds=2 splits.holdout=0"
    command = [sys.executable, "-m", "carpal", "run", "--env", "tuned", "--to-outputs", "severity_metrics"]
    command += ["--params", ",".join(f"severity.{setting}" for setting in settings.split())]

    def finished():
        """When each stored trial began, by search and number."""
        trials = {}
        for path in tmp_path.rglob("*.sqlite"):
            with closing(sqlite3.connect(path, timeout=30)) as database, suppress(sqlite3.OperationalError):
                trials |= {(path.name, number): began for number, began in database.execute(STARTS)}
        return trials

    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as run:
        while len(finished()) < 22 and run.poll() is None:
            time.sleep(0.1)
        run.kill()
    before = finished()
    resumed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    after = finished()
    assert 22 <= len(before) < len(after) == 3 * (4 + 1) * 5  # splits x searches x trials
    assert before.items() <= after.items()
    assert "projected at" in resumed.stdout
