"""The Keras network, built and compiled once for each configuration and then reused by every fit."""

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np

from carpal.diagnosis.settings import NetworkSettings
from carpal.fitted.dense import Dense

BLOCK_ROWS = 1024  # XLA compiles for one shape, so any number of rows goes in as blocks of about this many

# A configuration has one set of Keras variables, and a Dask worker may run its tasks in threads.
TRAINING = Lock()


class KerasNetwork:
    """Keras's own training step, in a compiled loop. Tables narrower than `width` are padded with zeros."""

    def __init__(self, width: int, settings: NetworkSettings) -> None:
        # Read on import. One thread sums in one order, so the machine's size changes no result.
        os.environ.update(
            KERAS_BACKEND="tensorflow",
            TF_CPP_MIN_LOG_LEVEL="3",
            TF_ENABLE_ONEDNN_OPTS="0",
            TF_NUM_INTRAOP_THREADS="1",
            TF_NUM_INTEROP_THREADS="1",
        )
        import tensorflow as tf

        self.width, self.settings = width, settings
        model = build_model(width, settings)
        model.optimizer.build(model.trainable_variables)
        fresh = [variable.numpy() for variable in model.optimizer.variables]

        @tf.function(autograph=False)
        def restart(weights: list[tf.Tensor]) -> None:
            for variable, value in zip(model.weights + model.optimizer.variables, weights + fresh, strict=True):
                variable.assign(value)

        @tf.function(autograph=False, jit_compile=settings.xla)
        def train(block: tf.Tensor, batches: tf.Tensor) -> tf.Tensor:
            def step(batch: tf.Tensor) -> list[tf.Tensor]:
                *inputs, case, weight = tf.split(block[batch], [width, *settings.widths, 1, 1], axis=1)
                model.train_step((inputs, case, weight[:, 0]))
                return [batch + 1]

            tf.while_loop(lambda batch: batch < batches, step, [0])
            return tf.concat([tf.reshape(weight, [-1]) for weight in model.weights], axis=0)

        self._restart, self._train = restart.get_concrete_function(model.get_weights()), train

    def epochs(self, prepared: np.ndarray, case: np.ndarray, start: Dense, seed: int) -> Iterator[Dense]:
        """Train from `start` with a fresh optimiser, giving the network after each epoch. Hold `TRAINING`."""
        count, columns = prepared.shape
        kernels = [np.pad(start.weights[0], [(0, self.width - columns), (0, 0)]), *start.weights[1:]]
        weights = [array.astype(np.float32) for layer in zip(kernels, start.biases, strict=True) for array in layer]
        self._restart(weights)
        ends = np.cumsum([array.size for array in weights])[:-1]

        size = self.settings.batch_size
        batches, per_block = -(-count // size), max(1, BLOCK_ROWS // size)
        # Each row holds the inputs, the dropout masks, the label, and a weight that is 0 for padding.
        row_length = self.width + sum(self.settings.widths) + 2
        blocks = np.zeros((-(-batches // per_block), per_block, size, row_length), dtype=np.float32)
        rows = blocks.reshape(-1, row_length)[:count]
        last = count - (batches - 1) * size
        rows[:, -1], rows[-last:, -1] = 1, size / last

        rng = np.random.default_rng(seed)
        while True:
            order, masks = draw_epoch(rng, count, self.settings)
            rows[:, :columns], rows[:, self.width : -2], rows[:, -2] = prepared[order], masks, case[order]
            for number, block in enumerate(blocks):
                flat = self._train(block, np.array(min(per_block, batches - number * per_block), np.int32)).numpy()
            parts = [part.reshape(like.shape) for part, like in zip(np.split(flat, ends), weights, strict=True)]
            yield Dense(weights=(parts[0][:columns], *parts[2::2]), biases=tuple(parts[1::2]))


def compiled_network(width: int, settings: NetworkSettings) -> KerasNetwork:
    """The one network of this process for that configuration. How long and how often it trains is no part of it."""
    return _compiled(width, settings.model_copy(update={"epochs": 1, "patience": 0, "bags": 0}))


_compiled = lru_cache(maxsize=8)(KerasNetwork)


def build_model(width: int, settings: NetworkSettings) -> Any:
    """Dropout's masks are inputs: under XLA, drawing them in the graph costs five times the rest of a step."""
    import keras

    signal = table = keras.Input((width,))
    masks = [keras.Input((units,)) for units in settings.widths]
    for units, mask in zip(settings.widths, masks, strict=True):
        signal = keras.layers.Dense(units, "relu", kernel_regularizer=keras.regularizers.L2(settings.l2))(signal) * mask
    model = keras.Model([table, *masks], keras.layers.Dense(1, "sigmoid")(signal))
    optimiser = {"class_name": settings.optimiser, "config": {"learning_rate": settings.learning_rate}}
    model.compile(keras.optimizers.get(optimiser), "binary_crossentropy")
    return model


def draw_epoch(rng: np.random.Generator, count: int, settings: NetworkSettings) -> tuple[np.ndarray, np.ndarray]:
    """The order of the rows, and each row's dropout mask over all hidden units."""
    kept = rng.random((count, sum(settings.widths)), dtype=np.float32) >= settings.dropout
    return rng.permutation(count), kept * np.float32(1 / (1 - settings.dropout))


def initial_network(columns: int, widths: tuple[int, ...], seed: int) -> Dense:
    """Glorot's uniform weights, as Keras draws them, but for the table's true width and from our seed."""
    rng = np.random.default_rng(seed)
    shapes = list(pairwise((columns, *widths, 1)))
    return Dense(
        weights=tuple(rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape)) for shape in shapes),
        biases=tuple(np.zeros(outputs) for _, outputs in shapes),
    )
