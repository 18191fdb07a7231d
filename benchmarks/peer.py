"""Runs in a peer's own environment: `peer.py PEER FOLDER` fits each fold in FOLDER and writes its results there."""

import json
import sys
import time
from pathlib import Path

import pandas as pd


def autogluon(train, folder, **options):
    from autogluon.tabular import TabularPredictor

    predictor = TabularPredictor("grade", eval_metric="log_loss", path=str(folder), verbosity=0)
    return predictor.fit(train.drop(columns="patient"), **options)


def autogluon_best(train, folder):
    return autogluon(train, folder, presets="best_quality", time_limit=60)


def flaml(train, folder):
    from flaml import AutoML

    model = AutoML(task="classification", metric="log_loss", time_budget=60, seed=0, verbose=0)
    model.fit(train.drop(columns=["grade", "patient"]), train["grade"], groups=train["patient"], split_type="group")
    return model


if __name__ == "__main__":
    peer, folder = sys.argv[1], Path(sys.argv[2])
    fit = {"autogluon": autogluon, "autogluon_best": autogluon_best, "flaml": flaml}[peer]
    if peer == "autogluon":  # pay for imports before the clock starts, as carpal does
        fit(pd.read_csv(next(folder.glob("*.train.csv"))).groupby("grade").head(30), folder / "warm")
    for path in sorted(folder.glob("*.train.csv")):
        name = path.name.removesuffix(".train.csv")
        train, start = pd.read_csv(path), time.perf_counter()
        model = fit(train, folder / f"{name}.{peer}")
        seconds = time.perf_counter() - start
        probabilities = pd.DataFrame(model.predict_proba(pd.read_csv(folder / f"{name}.test.csv"))).to_numpy()
        (folder / f"{name}.json").write_text(json.dumps({"seconds": seconds, "probabilities": probabilities.tolist()}))
