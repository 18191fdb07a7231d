"""The default `SeverityStack.fit` beside AutoGluon's default preset."""

import json
import os
import subprocess
import time
import venv
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.tables import HELD_BACK, TUNED_ON, Table, load
from carpal import SeverityStack
from carpal.severity.learners.contract import log_loss

PEERS = {
    "autogluon": ("AutoGluon, default", "autogluon"),
    "autogluon_best": ("AutoGluon, best_quality, 60 s", "autogluon"),
    "flaml": ("FLAML, 60 s", "flaml"),
}
REQUIREMENTS = {"autogluon": "autogluon.tabular[lightgbm,catboost,xgboost,fastai]", "flaml": "flaml[automl]"}


def run() -> list[dict]:
    return compare(["autogluon"], (*TUNED_ON, *HELD_BACK), folds=5)


def compare(peers: Sequence[str], tables: Sequence[str], folds: int) -> list[dict]:
    splits = {(name, fold): pair for name in tables for fold, pair in enumerate(islice(load(name).folds(), folds))}
    _ours(*next(iter(splits.values())))  # imports
    ours = _means({key: _ours(*pair) for key, pair in splits.items()}, splits)
    rows = []
    for peer in peers:
        theirs = _means(_theirs(peer, splits), splits)
        rows += [
            {
                "work": name,
                "beside": PEERS[peer][0],
                "ours": ours.at[name, unit],
                "theirs": theirs.at[name, unit],
                "unit": unit,
            }
            for unit in ours
            for name in ours.index
        ]
    return rows


def _ours(train: Table, test: Table) -> dict:
    start = time.perf_counter()
    stack = SeverityStack(random_state=0).fit(train.inputs, train.grade, groups=train.patient)
    return {"seconds": time.perf_counter() - start, "probabilities": stack.predict_proba(test.inputs)}


def _theirs(peer: str, splits: dict) -> dict:
    with TemporaryDirectory() as scratch:
        stems = {key: Path(scratch, f"{key[0]}_{key[1]}") for key in splits}
        for key, (train, test) in splits.items():
            train.inputs.assign(grade=train.grade, patient=train.patient).to_csv(f"{stems[key]}.train.csv", index=False)
            test.inputs.to_csv(f"{stems[key]}.test.csv", index=False)
        script = Path(__file__).with_name("peer.py")
        subprocess.run(
            [_interpreter(PEERS[peer][1]), "-I", script, peer, scratch], check=True, stdout=subprocess.DEVNULL
        )
        return {key: json.loads(stem.with_suffix(".json").read_text()) for key, stem in stems.items()}


def _interpreter(environment: str) -> Path:
    """The peers pin other versions of our libraries, and of each other's."""
    folder = Path(os.environ.get("CARPAL_PEERS", Path(__file__).with_name(".peers")), environment)
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (folder / "installed").exists():
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", REQUIREMENTS[environment]], check=True)
        (folder / "installed").touch()
    return python


def _means(results: dict, splits: dict) -> pd.DataFrame:
    scores = {
        key: {
            "log loss": log_loss(splits[key][1].grade, np.array(result["probabilities"])),
            "s a fit": result["seconds"],
        }
        for key, result in results.items()
    }
    means = pd.DataFrame(scores).T.groupby(level=0, sort=False).mean()
    means.loc["mean"] = means.mean()
    return means
