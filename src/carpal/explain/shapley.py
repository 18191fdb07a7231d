"""SHAP values of any model, against a background of centroids.

The Shapley value is linear in the game, so a hand's values are the weighted mean of its values against each
centroid alone. Against one centroid, an input on which the two agree gets zero and need not be played: each such
input halves the predictions, which are nearly all of the cost. Few of the rest repeat: finding them costs more than
it saves.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

from carpal.explain.background import Background

Predict = Callable[[np.ndarray], np.ndarray]

EXACT_INPUTS = 12
SAMPLED_ROWS = 512  # about as many predictions as a wider table spends on each centroid
CELLS_PER_BATCH = 2**21


@dataclass(frozen=True, eq=False)
class Explanation:
    """`base + values.sum(axis=1)` is `prediction`, whether the values are exact or sampled."""

    values: np.ndarray  # hands x inputs x levels
    error: np.ndarray  # the standard error of each value; zero where it is exact
    base: np.ndarray  # levels: the background's mean prediction
    prediction: np.ndarray  # hands x levels


class _Game(NamedTuple):
    """Which coalitions to predict, and which pairs of them differ by one player."""

    coalitions: np.ndarray  # coalitions x players; true where the hand's value is taken
    before: np.ndarray  # draws x players x steps: the coalition that the player joins
    after: np.ndarray  # and the one that results
    weights: np.ndarray  # steps


def shap_values(predict: Predict, background: Background, matrix: np.ndarray, seed: int = 0) -> Explanation:
    """Interventional SHAP values of each row of `matrix`, for every column that `predict` returns.

    They are exact for up to twelve inputs; beyond that they come from random orders of the inputs, each also
    played backwards. Each hand has batches of its own, so its values do not depend on the others.
    """
    centres = predict(background.centroids)
    values = np.zeros((*matrix.shape, centres.shape[1]))
    variance = np.zeros_like(values)
    for row, hand in enumerate(matrix):
        values[row], variance[row] = _explain_hand(predict, background, hand, seed)
    base = background.weights @ centres
    prediction = predict(matrix) if len(matrix) else centres[:0]
    return Explanation(values, np.sqrt(variance), base, prediction)


def predictions_needed(background: Background, matrix: np.ndarray) -> np.ndarray:
    """How many rows the model predicts to explain each row of `matrix`."""
    return np.array([sum(len(game.coalitions) for _, game in _games(background, hand, 0)) for hand in matrix])


def _explain_hand(predict: Predict, background: Background, hand: np.ndarray, seed: int) -> tuple[np.ndarray, ...]:
    games = _games(background, hand, seed)
    sizes = [len(game.coalitions) for _, game in games]
    starts = np.cumsum([0, *sizes])
    from_hand = np.zeros((starts[-1], len(hand)), dtype=bool)
    for start, (players, game) in zip(starts, games, strict=False):
        from_hand[start : start + len(game.coalitions), players] = game.coalitions
    centroid = np.repeat(np.arange(len(games)), sizes)

    batches, size = [], max(1, CELLS_PER_BATCH // len(hand))
    for start in range(0, len(centroid), size):
        batch = slice(start, start + size)
        batches.append(predict(np.where(from_hand[batch], hand, background.centroids[centroid[batch]])))
    worth = np.concatenate(batches, dtype=float)

    values, variance = np.zeros((2, len(hand), worth.shape[1]))
    for start, weight, (players, game) in zip(starts, background.weights, games, strict=False):
        # Subtracting before weighting gives an ignored input exactly zero.
        draws = game.weights @ (worth.take(start + game.after, axis=0) - worth.take(start + game.before, axis=0))
        values[players] += weight * draws.mean(axis=0)
        if len(draws) > 1:
            variance[players] += weight**2 * draws.var(axis=0, ddof=1) / len(draws)
    return values, variance


def _games(background: Background, hand: np.ndarray, seed: int) -> list[tuple[np.ndarray, _Game]]:
    """For each centroid, the inputs on which the hand differs from it and the game that they play."""
    same = (background.centroids == hand) | (np.isnan(background.centroids) & np.isnan(hand))
    games = []
    for centroid, row in enumerate(same):
        players = np.flatnonzero(~row)
        exact = len(hand) <= EXACT_INPUTS or 2 ** len(players) <= SAMPLED_ROWS
        games.append((players, _every_coalition(len(players)) if exact else _orders(len(players), seed, centroid)))
    return games


@cache
def _every_coalition(players: int) -> _Game:
    numbers, bits = np.arange(2**players), 1 << np.arange(players)
    coalitions = (numbers[:, None] & bits) > 0
    before = np.nonzero(~coalitions.T)[1].reshape(1, players, len(numbers) // 2)
    # Every player meets coalitions of the same sizes in the same order.
    sizes = np.bitwise_count(numbers[: len(numbers) // 2])
    weights = np.array([1 / (players * comb(players - 1, size)) for size in sizes.tolist()])
    return _Game(coalitions, before, before + bits[:, None], weights)


def _orders(players: int, seed: int, centroid: int) -> _Game:
    """A draw is one order and its reverse, which together are exact for interactions between two inputs."""
    draws = max(2, SAMPLED_ROWS // (2 * players))
    turn = np.random.default_rng([seed, centroid]).permuted(np.tile(np.arange(players), (draws, 1)), axis=1)
    turns = np.stack([turn, players - 1 - turn], axis=1)  # draws x direction x players
    coalitions = turns[:, :, None, :] < np.arange(players + 1)[:, None]
    before = (turns + (players + 1) * np.arange(2 * draws).reshape(draws, 2, 1)).transpose(0, 2, 1)
    return _Game(coalitions.reshape(-1, players), before, before + 1, np.full(2, 0.5))
