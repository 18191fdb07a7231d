"""A toy study, so that the cache and publishing are tested in milliseconds."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from kedro.framework.project import configure_project
from kedro.pipeline import Node, Pipeline

from carpal import pipeline_registry
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inputs import Input
from carpal.errors import UserError
from carpal.project.session import Session
from carpal.runtime import scratch
from carpal.validation.splits import SplitSettings


class ToyBundle(str):
    def save(self, path):
        path.write_text(self)


class Toy:
    """Reads numbers from a file. `calls` counts each node's runs, and `faults` maps a node to what it raises."""

    def __init__(self, home: Path):
        self.home, self.out = home, home / "data"
        self.calls, self.faults, self.scratches = Counter(), {}, []

    def run(self, pipeline=None, env=None, **params):
        self.calls.clear()
        with self.session(env, **params) as session:
            session.run([pipeline] if pipeline else None)
        return set(self.calls)

    def session(self, env=None, **params):
        configure_project("carpal", preserve_logging=True)
        return Session.create(self.home, env=env, runtime_params={"jobs": 1} | params)

    def file(self, text="1 2 3"):
        (self.home / "hands.txt").write_text(text)
        return {"file": str(self.home / "hands.txt")}

    def published(self):
        files = (path for path in self.out.rglob("*") if path.is_file() and "cache" not in path.parts)
        return {path.relative_to(self.out).as_posix(): path.read_bytes() for path in files}

    def enter(self, name):
        self.calls[name] += 1
        if name in self.faults:
            raise self.faults[name]

    def pipelines(self):
        def read(file):
            self.enter("read")
            try:
                numbers = [float(word) for word in (Path(file).read_text() if file else "5 6").split()]
            except ValueError:
                raise UserError("Not a number.") from None
            rows = np.arange(len(numbers))
            dictionary = Dictionary(study="severity", inputs=(Input(name="x"),))
            return Cohort(dictionary, pd.DataFrame({"x": numbers}), rows, rows, rows, simulated=file is None)

        def fit(cohort, seed):
            self.scratches.append(scratch.folder())
            self.enter("fit")
            return pd.DataFrame({"total": [cohort.matrix.sum() + seed]})

        def package(table):
            self.enter("package")
            return ToyBundle(table["total"][0]), f"The total is {table['total'][0]}."

        def compare(table, splits: SplitSettings):
            self.enter("compare")
            return table * splits.folds

        def stage(namespace, *nodes):
            return Pipeline([Node(f, i, o, name=f"{f.__name__}_{len(o)}", namespace=namespace) for f, i, o in nodes])

        main = stage("data_processing", (read, "params:severity.file", "severity_cohort")) + stage(
            "severity_stacking",
            (fit, ["severity_cohort", "params:seed"], "severity_total_table"),
            (package, "severity_total_table", ["severity_bundle", "severity_total_verdict"]),
        )
        later = stage(
            "stats_comparison", (compare, ["severity_total_table", "params:severity.splits"], "severity_rank_table")
        )
        other = stage("data_processing", (read, "params:diagnosis.file", "diagnosis_cohort"))
        return {
            "__default__": main + later + other,
            "severity_stacking": main,
            "stats_comparison": later,
            "diagnosis_dnn": other,
        }


@pytest.fixture
def toy(tmp_path, monkeypatch):
    toy = Toy(tmp_path)
    monkeypatch.setattr(pipeline_registry, "register_pipelines", toy.pipelines)
    yield toy
    configure_project("carpal", preserve_logging=True)
