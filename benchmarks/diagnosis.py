"""Diagnosis cross-validation beside a fresh Keras `fit` for each fold. Neither side is charged for the import."""

import time

import numpy as np

from carpal.cohorts.reading import cohort_from_frame
from carpal.cohorts.simulated.diagnosis import simulate
from carpal.diagnosis.fitting import fit_network
from carpal.diagnosis.preparation import fit_preparation
from carpal.diagnosis.settings import NetworkSettings, PreparationSettings
from carpal.diagnosis.training import draw_bag
from carpal.validation.splits import SplitSettings, plan_splits, splits_of

CASES = {
    "Table 3's network": NetworkSettings(l2=0.1, epochs=10, bags=0, xla=False),
    "one network of 50 epochs": NetworkSettings(bags=0, xla=False),
    "the default network, with three bags": NetworkSettings(bags=3),
}


def ours(cohort, split, settings):
    return fit_network(cohort, split.train, PreparationSettings(), settings, 0).predict(cohort.matrix[split.test])[:, 1]


def theirs(cohort, split, settings):
    """The same preparation, layers, bags and stopping rule."""
    import keras

    inputs, case = cohort.dictionary.inputs, cohort.outcome[:, None]
    preparation = fit_preparation(cohort.matrix[split.train], inputs, range(len(inputs)), PreparationSettings())
    prepared, risks = preparation.apply(cohort.matrix), []
    for bag in range(max(settings.bags, 1)):
        model = keras.Sequential([keras.Input(prepared.shape[1:])])
        for units in settings.widths:
            model.add(keras.layers.Dense(units, "relu", kernel_regularizer=keras.regularizers.L2(settings.l2)))
            model.add(keras.layers.Dropout(settings.dropout))
        model.add(keras.layers.Dense(1, "sigmoid"))
        rows, stopping, metrics = split.train, {}, []
        if settings.bags:
            rows = split.train[draw_bag(cohort.patient[split.train], bag)]
            unseen, metrics = np.setdiff1d(split.train, rows), [keras.metrics.BinaryCrossentropy(name="log_loss")]
            stop = keras.callbacks.EarlyStopping(
                "val_log_loss", patience=settings.patience, mode="min", restore_best_weights=True
            )
            stopping = {"validation_data": (prepared[unseen], case[unseen]), "callbacks": [stop]}
        model.compile(keras.optimizers.Adam(settings.learning_rate), "binary_crossentropy", metrics=metrics)
        model.fit(prepared[rows], case[rows], settings.batch_size, settings.epochs, verbose=0, **stopping)
        risks.append(model(prepared[split.test]).numpy()[:, 0])
    return np.mean(risks, axis=0)


def run() -> list[dict]:
    cohort = cohort_from_frame(simulate(0), "diagnosis", simulated=True)
    splits = [split for split in splits_of(plan_splits(cohort, SplitSettings(), 0), cohort) if split.outer]
    # A network of another shape imports and wakes TensorFlow, and leaves the timed ones to compile for themselves.
    ours(cohort, splits[0], NetworkSettings(widths=(2,), epochs=1, bags=0, xla=False))
    results = []
    for name, settings in CASES.items():
        result = {"work": f"Diagnosis, five folds of {name}", "beside": "a fresh Keras fit", "unit": "CPU s"}
        for side in (ours, theirs):
            start = time.process_time()
            for split in splits:
                side(cohort, split, settings)
            result[side.__name__] = time.process_time() - start
        results.append(result)
    return results
