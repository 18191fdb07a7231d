import optuna
import pytest

from carpal.severity import search as searching
from carpal.severity.search import search
from carpal.severity.settings import TABLE_7, XGBoostSettings
from carpal.severity.spaces import SPACES, Range
from carpal.severity.training import features_for, training_for
from carpal.validation.splits import SplitSettings, plan_splits, splits_of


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
