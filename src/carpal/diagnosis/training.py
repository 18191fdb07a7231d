"""Training networks on prepared rows: one on them all, or one on each bootstrap sample of the patients."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from carpal.diagnosis.keras_network import TRAINING, compiled_network, initial_network
from carpal.diagnosis.settings import NetworkSettings
from carpal.errors import UserError
from carpal.fitted.dense import Dense
from carpal.runtime.seeds import derive_seed

FEWEST_UNSEEN = 5  # rows; the loss on fewer says nothing about when to stop


class Trained(NamedTuple):
    networks: tuple[Dense, ...]
    epochs: tuple[int, ...]  # after which each network was kept
    course: list[Dense]  # the first network after each of its epochs, for the learning curves
    rows: np.ndarray  # that it trained on


def train_networks(
    prepared: np.ndarray, case: np.ndarray, patient: np.ndarray, width: int, settings: NetworkSettings, seed: int
) -> Trained:
    """`width` is the most columns that any fit of this study has, so that all share one compiled network."""
    everyone = np.arange(len(case))
    bags = [draw_bag(patient, derive_seed(seed, "bag", bag)) for bag in range(settings.bags)] or [everyone]
    networks, epochs = [], []
    first: list[Dense] = []
    for number, rows in enumerate(bags):
        unseen = np.setdiff1d(everyone, rows)
        course, kept = _train(prepared, case, rows, unseen, width, settings, derive_seed(seed, "network", number))
        networks.append(course[kept])
        epochs.append(kept + 1)
        first = first or course
    return Trained(tuple(networks), tuple(epochs), first, bags[0])


def draw_bag(patient: np.ndarray, seed: int) -> np.ndarray:
    """The rows of a bootstrap sample of patients. Both hands are in or out together."""
    _, patient = np.unique(patient, return_inverse=True)
    count = patient.max() + 1
    times = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count))
    return np.repeat(np.arange(len(patient)), times[patient])


def log_loss(log_odds: np.ndarray, case: np.ndarray) -> float:
    return float(np.logaddexp(0, np.where(case == 1, -log_odds, log_odds)).mean())


def _train(
    prepared: np.ndarray,
    case: np.ndarray,
    rows: np.ndarray,
    unseen: np.ndarray,
    width: int,
    settings: NetworkSettings,
    seed: int,
) -> tuple[list[Dense], int]:
    """The network after each epoch, and the position of the one to keep: the best on `unseen`, or else the last."""
    start = initial_network(prepared.shape[1], settings.widths, derive_seed(seed, "weights"))
    stopping = settings.patience > 0 and len(unseen) >= FEWEST_UNSEEN
    watched, truth = prepared[unseen], case[unseen]
    course: list[Dense] = []
    kept, lowest = 0, np.inf
    with TRAINING:
        epochs = compiled_network(width, settings).epochs(prepared[rows], case[rows], start, seed)
        for epoch, network in enumerate(islice(epochs, settings.epochs)):
            if not all(np.isfinite(weights).all() for weights in network.weights):
                raise UserError(
                    f"Training with {settings.optimiser} diverged. Lower diagnosis.network.l2 or "
                    f"diagnosis.network.learning_rates.{settings.optimiser}."
                )
            course.append(network)
            if not stopping:
                kept = epoch
            elif (loss := log_loss(network.scores(watched)[:, 0], truth)) < lowest:
                kept, lowest = epoch, loss
            elif epoch - kept >= settings.patience:
                break
    return course, kept
