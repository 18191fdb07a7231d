from itertools import islice

import numpy as np
import pytest
from sklearn.neural_network import MLPRegressor

from carpal.diagnosis import keras_network
from carpal.diagnosis.keras_network import build_model, compiled_network, draw_epoch, initial_network
from carpal.diagnosis.model import probabilities
from carpal.diagnosis.settings import NetworkSettings
from carpal.diagnosis.training import draw_bag, log_loss, train_networks
from carpal.errors import UserError
from carpal.fitted.dense import Dense

slow = pytest.mark.slow


def table(rows=70, columns=5):
    prepared = np.random.default_rng(0).normal(size=(rows, columns))
    return prepared, (prepared[:, 0] + prepared[:, 1] ** 2 > 0.7).astype(int)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_dense_matches_scikit_learn():
    prepared, _ = table()
    oracle = MLPRegressor(hidden_layer_sizes=(7, 3), max_iter=5, random_state=0).fit(prepared, prepared[:, :2])
    dense = Dense(weights=oracle.coefs_, biases=oracle.intercepts_)
    np.testing.assert_allclose(dense.scores(prepared), oracle.predict(prepared))
    with pytest.raises(ValueError, match="shapes"):
        Dense(weights=oracle.coefs_[::-1], biases=oracle.intercepts_[::-1])


@pytest.mark.parametrize(
    ("optimiser", "xla", "rows"),
    [
        ("adam", False, 70),
        pytest.param("adam", True, 1100, marks=slow),  # more than one block
        pytest.param("sgd", True, 70, marks=slow),
        pytest.param("adagrad", True, 64, marks=slow),
    ],
)
def test_a_reused_and_padded_network_equals_a_fresh_keras_fit(optimiser, xla, rows):
    settings = NetworkSettings(optimiser=optimiser, xla=xla)
    prepared, case = table(rows)
    start, network = initial_network(5, settings.widths, 1), compiled_network(12, settings)
    next(network.epochs(*table(40, 12), initial_network(12, settings.widths, 2), seed=9))  # leaves state behind
    *_, ours = islice(network.epochs(prepared, case, start, seed=3), 2)

    oracle = build_model(5, settings)
    oracle.set_weights([array for layer in zip(start.weights, start.biases, strict=True) for array in layer])
    rng = np.random.default_rng(3)
    for _ in range(2):
        order, masks = draw_epoch(rng, rows, settings)
        masks = np.split(masks, np.cumsum(settings.widths)[:-1], axis=1)
        oracle.fit([prepared[order], *masks], case[order], batch_size=32, shuffle=False, verbose=0)
    no_dropout = [np.ones((rows, units)) for units in settings.widths]
    expected = oracle([prepared, *no_dropout]).numpy()[:, 0]
    np.testing.assert_allclose(probabilities(ours, prepared)[:, 1], expected, atol=1e-4)
    assert np.abs(probabilities(start, prepared)[:, 1] - expected).max() > 0.01


def test_dropout_drops_its_share_and_keeps_the_mean():
    _, masks = draw_epoch(np.random.default_rng(0), 1000, NetworkSettings(dropout=0.3))
    assert ((masks == 0).mean(), masks.mean()) == pytest.approx((0.3, 1), abs=0.01)


def test_tables_of_any_shape_share_one_trace(brief):
    for rows, columns, bags in [(70, 5, 0), (33, 12, 2), (1500, 3, 1)]:
        settings = brief.model_copy(update={"bags": bags, "epochs": 1})
        trained = train_networks(*table(rows, columns), np.arange(rows), 12, settings, 0)
        assert len(trained.networks) == max(bags, 1)
    assert keras_network.compiled_network(12, brief)._train.experimental_get_tracing_count() == 1


def test_a_bag_takes_whole_patients():
    patient = np.repeat(np.arange(500) * 3, 2)
    times = np.bincount(draw_bag(patient, 0), minlength=1000)
    np.testing.assert_array_equal(times[::2], times[1::2])
    assert (times.sum(), (times == 0).mean()) == pytest.approx((1000, np.exp(-1)), abs=0.05)


def test_a_bag_keeps_the_epoch_that_its_unseen_patients_favour(brief):
    prepared, _ = table()
    noise = np.random.default_rng(1).integers(0, 2, 70)
    settings = brief.model_copy(update={"epochs": 100, "bags": 1})
    trained = train_networks(prepared, noise, np.arange(70), 12, settings, 0)
    unseen = np.setdiff1d(np.arange(70), trained.rows)
    losses = [log_loss(network.scores(prepared[unseen])[:, 0], noise[unseen]) for network in trained.course]
    assert trained.epochs == (np.argmin(losses) + 1,) == (len(losses) - settings.patience,)
    assert trained.networks[0] is trained.course[np.argmin(losses)]


@slow
def test_divergence_is_an_error_that_names_the_setting():
    settings = NetworkSettings(optimiser="sgd", l2=10, learning_rates={"sgd": 1}, bags=0, xla=False)
    with pytest.raises(UserError, match=r"learning_rates\.sgd"):
        train_networks(*table(), np.arange(70), 12, settings, 0)
