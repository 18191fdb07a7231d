"""A toy study that runs in milliseconds, a small real job, and a copy of the project."""

import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from kedro.framework.project import configure_project
from kedro.pipeline import Node, Pipeline

from carpal import pipeline_registry
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inputs import Input
from carpal.cohorts.simulated.severity import simulate
from carpal.errors import UserError
from carpal.project import config
from carpal.project.keys import file_key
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

        def plan(splits: SplitSettings, more: SplitSettings):
            return None

        def fit(cohort, seed):
            self.scratches.append(scratch.folder())
            self.enter("fit")
            return pd.DataFrame({"total": [cohort.matrix.sum() + seed]})

        def package(table):
            self.enter("package")
            return ToyBundle(table["total"][0]), f"The total is {table['total'][0]}.", {"models": {}}

        def compare(table, splits: SplitSettings):
            self.enter("compare")
            return table * splits.folds

        def stage(namespace, *nodes):
            return Pipeline([Node(f, i, o, name=f"{f.__name__}_{len(o)}", namespace=namespace) for f, i, o in nodes])

        main = stage("data_processing", (read, "params:severity.file", "severity_cohort")) + stage(
            "severity_stacking",
            (fit, ["severity_cohort", "params:seed"], "severity_total_table"),
            (package, "severity_total_table", ["severity_bundle", "severity_total_verdict", "severity_metrics"]),
        )
        later = stage(
            "stats_comparison", (compare, ["severity_total_table", "params:severity.splits"], "severity_rank_table")
        )
        other = stage(
            "data_processing",
            (read, "params:diagnosis.file", "diagnosis_cohort"),
            (plan, ["params:diagnosis.splits", "params:progression.splits"], "diagnosis_split_plan"),
        )
        return {
            "__default__": main + later + other,
            "severity_stacking": main,
            "stats_comparison": later,
            "diagnosis_dnn": other,
        }


@pytest.fixture
def toy(tmp_path, tmp_path_factory, monkeypatch):
    conf = tmp_path_factory.mktemp("conf")
    without_pipelines = shutil.ignore_patterns("*_*.yml", "local")
    shutil.copytree(config.BUILT_IN_CONF, conf, ignore=without_pipelines, dirs_exist_ok=True)
    monkeypatch.setattr(config, "BUILT_IN_CONF", conf)
    toy = Toy(tmp_path)
    monkeypatch.setattr(pipeline_registry, "register_pipelines", toy.pipelines)
    yield toy
    configure_project("carpal", preserve_logging=True)


class SmallJob:
    """`carpal run` of the main job on a small cohort, as far as its bundle and one figure."""

    def __init__(self, home: Path):
        self.home, self.started = home, []
        simulate(0, patients=120).to_csv(home / "hands.csv", index=False)

    def start(self, folder, params="seed=0", prefix=()):
        command = [*prefix, sys.executable, "-m", "carpal", "run", "--env", "quick", "--pipeline", "severity_stacking"]
        command += ["--to-outputs", "severity_bundle,severity_roc_figure"]
        command += ["--params", f"severity.file=hands.csv,output_dir={folder},jobs=2,{params}"]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.started.append(subprocess.Popen(command, cwd=self.home, start_new_session=True, **output))
        return self.started[-1]

    def complete(self, folder, params="seed=0"):
        run = self.start(folder, params)
        said = run.communicate(timeout=600)[0]
        assert run.returncode == 0, said
        return " ".join(said.split())

    def finished(self, seed=0):
        """The folder of an undisturbed run, to read or copy."""
        folder = self.home / f"seed_{seed}"
        if not (folder / "published.json").exists():
            self.complete(folder, f"seed={seed}")
        return folder

    def results(self, folder):
        return {path.relative_to(folder): file_key(path) for path in folder.glob("0*/**/*") if path.is_file()}

    def wait_for_steps(self, run, folder, count):
        def finished_steps():
            return len(list(folder.glob("cache/*/*/sizes.json")))

        goal = finished_steps() + count
        while finished_steps() < goal:
            assert run.poll() is None, run.communicate()[0]
            time.sleep(0.02)

    def descendants(self, run):
        return psutil.Process(run.pid).children(recursive=True) if run.poll() is None else []


@pytest.fixture(scope="session")
def small_job(tmp_path_factory):
    job = SmallJob(tmp_path_factory.mktemp("small_job"))
    yield job
    for run in job.started:
        run.kill()


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A copy of the project as it stands, in a repository of its own."""
    root, folder = Path(__file__).parents[2], tmp_path_factory.mktemp("clone")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".telemetry"):
        shutil.copy(root / name, folder)
    for name in ("src", "conf"):
        shutil.copytree(root / name, folder / name, ignore=shutil.ignore_patterns("local"))
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]):
        subprocess.run([*git, *step], cwd=folder, check=True)
    return folder
