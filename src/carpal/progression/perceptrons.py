"""Small regression networks, trained side by side: one at a time, they would spend their time in Python."""

from itertools import pairwise

import numpy as np

from carpal.fitted.dense import Dense
from carpal.progression.settings import MlpSettings

FIRST_DECAY, SECOND_DECAY = 0.9, 0.999  # Adam's


def train_perceptrons(
    columns: np.ndarray, target: np.ndarray, trained: np.ndarray, settings: MlpSettings, seed: int
) -> list[Dense]:
    """One ReLU network per mask of rows in `trained`, by Adam on squared error.

    All see the same batches, and each gives no weight to the rows outside its mask. `columns` are standardised.
    """
    rng, count = np.random.default_rng(seed), len(trained)
    centre = np.array([target[rows].mean() for rows in trained])
    spread = np.array([target[rows].std() for rows in trained])
    standard = ((target - centre[:, None]) / np.where(spread > 0, spread, 1)[:, None]).astype(np.float32)
    columns, masks = columns.astype(np.float32), trained.astype(np.float32)

    # Every parameter is a view of one array, so that a step of Adam is a handful of operations.
    layers = list(pairwise((columns.shape[1], *settings.units, 1)))
    shapes = layers + [(1, outputs) for _, outputs in layers]
    ends = np.cumsum([count * inputs * outputs for inputs, outputs in shapes])
    parameters, gradient, first, second, decay = np.zeros((5, ends[-1]), dtype=np.float32)

    def views(flat: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        parts = [part.reshape(count, *shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)]
        return parts[: len(layers)], parts[len(layers) :]

    (weights, biases), (weight_gradients, bias_gradients) = views(parameters), views(gradient)
    for weight, pull, shape in zip(weights, views(decay)[0], layers, strict=True):
        pull[:] = settings.l2 / masks.sum(axis=1)[:, None, None]
        if weight is not weights[-1]:  # a last layer of zeros starts every network at the mean
            weight[:] = rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))

    step, batches = 0, -(-len(columns) // settings.batch_size)
    for _ in range(settings.epochs):
        for batch in np.array_split(rng.permutation(len(columns)), batches):
            signals = [columns[batch]]
            for weight, bias in zip(weights[:-1], biases[:-1], strict=True):
                signals.append(np.maximum(signals[-1] @ weight + bias, 0))
            mask = masks[:, batch, None]
            error = signals[-1] @ weights[-1] + biases[-1] - standard[:, batch, None]
            error *= mask / np.maximum(mask.sum(axis=1, keepdims=True), 1)
            for layer in reversed(range(len(layers))):
                np.matmul(signals[layer].mT, error, out=weight_gradients[layer])
                error.sum(axis=1, keepdims=True, out=bias_gradients[layer])
                if layer:
                    error = (error @ weights[layer].mT) * (signals[layer] > 0)
            step += 1
            gradient += decay * parameters
            first += (1 - FIRST_DECAY) * (gradient - first)
            second += (1 - SECOND_DECAY) * (gradient * gradient - second)
            rate = settings.learning_rate * (1 - SECOND_DECAY**step) ** 0.5 / (1 - FIRST_DECAY**step)
            parameters -= rate * first / (np.sqrt(second) + 1e-8)
        # Decay drives unused weights towards subnormal numbers, on which arithmetic is many times slower.
        for state in (parameters, first, second):
            state[np.abs(state) < 1e-15] = 0

    return [
        Dense(
            weights=(*(weight[net].astype(float) for weight in weights[:-1]), weights[-1][net] * spread[net]),
            biases=(
                *(bias[net, 0].astype(float) for bias in biases[:-1]),
                biases[-1][net, 0] * spread[net] + centre[net],
            ),
        )
        for net in range(count)
    ]
