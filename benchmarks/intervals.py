"""Bootstrap intervals of the scores, beside a loop over scikit-learn's metrics."""

from time import process_time

import numpy as np
import pandas as pd
from sklearn import metrics

from carpal.validation.performance import performance

ROWS, RESAMPLES = 1037, 1000


def run() -> list[dict]:
    random = np.random.default_rng(0)
    probabilities = random.dirichlet(np.ones(3), ROWS)
    truth = random.multinomial(1, probabilities).argmax(axis=1)
    table = pd.DataFrame(probabilities).add_prefix("p").assign(candidate="stack", truth=truth, patient=range(ROWS))

    start = process_time()
    performance(table, RESAMPLES, 0)
    ours = process_time() - start

    start = process_time()
    for rows in random.integers(ROWS, size=(RESAMPLES, ROWS)):
        metrics.accuracy_score(truth[rows], probabilities[rows].argmax(axis=1))
        metrics.log_loss(truth[rows], probabilities[rows])
        metrics.roc_auc_score(truth[rows], probabilities[rows], multi_class="ovr")
    theirs = process_time() - start

    work = f"Intervals of 12 scores from {RESAMPLES} resamples of {ROWS} rows"
    return [
        {"work": work, "beside": "a loop over 3 of scikit-learn's metrics", "ours": ours, "theirs": theirs, "unit": "s"}
    ]
