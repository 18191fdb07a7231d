import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.neural_network import MLPRegressor

from carpal.progression.learners import LEARNERS, Lesson
from carpal.progression.perceptrons import train_perceptrons
from carpal.progression.settings import ForecastSettings, MlpSettings


def curved(rows, seed):
    rng = np.random.default_rng(seed)
    columns = rng.normal(size=(rows, 3))
    return columns, np.abs(columns[:, 0]) + columns[:, 1] + rng.normal(0, 0.3, rows)


@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("random_forest", RandomForestRegressor(max_depth=5, min_samples_leaf=5, random_state=0)),
        ("mlp", MLPRegressor(hidden_layer_sizes=(32, 16), batch_size=32, max_iter=70, random_state=0)),
    ],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_as_accurate_as_scikit_learn_and_honest_about_it(name, peer):
    (columns, change), (new, truth) = curved(400, 0), curved(3000, 1)
    lesson = Lesson(columns, change[:, None], np.arange(400) % 5, np.arange(400), [0])
    ((regressor, unseen),) = LEARNERS[name](
        lesson, ForecastSettings(mlp=MlpSettings(units=(32, 16), learning_rate=0.001, l2=0))
    )
    error = np.abs(regressor.scores(new)[:, 0] - truth).mean()
    assert error == pytest.approx(np.abs(peer.fit(columns, change).predict(new) - truth).mean(), rel=0.06)
    assert np.abs(unseen - change).mean() == pytest.approx(error, rel=0.12)


@pytest.mark.parametrize("name", ["linear", "random_forest", "mlp"])
def test_the_other_hand_does_not_give_noise_away(name):
    rng = np.random.default_rng(0)
    patient = np.repeat(range(150), 2)
    columns, change = rng.normal(size=(150, 8))[patient], rng.normal(size=150)[patient]
    settings = ForecastSettings.model_validate({"forest": {"depth": 20, "smallest_leaf": 1}, "mlp": {"l2": 0}})
    ((_, unseen),) = LEARNERS[name](Lesson(columns, change[:, None], patient % 5, patient, [0]), settings)
    assert np.corrcoef(unseen, change)[0, 1] < 0.25


def test_a_network_ignores_the_rows_outside_its_mask():
    columns, change = curved(50, 0)
    trained = np.array([np.arange(50) < 40, np.ones(50, dtype=bool)])
    before, after = (
        [network.scores(columns) for network in train_perceptrons(columns, target, trained, MlpSettings(), 0)]
        for target in (change, np.where(trained[0], change, 50))
    )
    np.testing.assert_array_equal(before[0], after[0])
    assert not np.allclose(before[1], after[1])
