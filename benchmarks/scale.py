"""Every pipeline and command, start-up included, on simulated files of 200, 1,000 and 10,000 rows; and reruns."""

import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from carpal import SeverityStack
from carpal.cohorts.reading import read_cohort

SMALL, USUAL, LARGE = 200, 1000, 10_000
ROWS_A_PATIENT = {"severity": 1.34, "diagnosis": 1, "progression": 4}
# In this order each pipeline finds its upstream work done, so its time is its own.
PIPELINES = (
    "data_processing",
    "augmentation",
    "severity_stacking",
    "explainability",
    "stats_comparison",
    "diagnosis_dnn",
    "csa_progression",
    "reporting",
)


def run() -> list[dict]:
    small, usual, large = map(measure, (SMALL, USUAL, LARGE))
    rows = []
    for work, (seconds, _) in usual.items():
        label = f"{work} ({small[work][0]:.1f} s on {SMALL}; {large[work][1]:.1f} GB on {LARGE:,})"
        rows.append((label, f"{USUAL:,} rows, beside {LARGE:,}", seconds, large[work][0]))
    first = sum(usual[name][0] for name in PIPELINES)
    rows += [(work, "the first run", usual[work][0], first) for work in usual if work.startswith("rerun")]
    return [dict(work=work, beside=beside, ours=a, theirs=b, unit="s") for work, beside, a, b in rows]


def measure(rows: int) -> dict[str, tuple[float, float]]:
    with TemporaryDirectory() as folder:
        for study, share in ROWS_A_PATIENT.items():
            simulate = import_module(f"carpal.cohorts.simulated.{study}").simulate
            simulate(1, round(rows / share)).to_csv(Path(folder, f"{study}.csv"), index=False)
            if study == "severity":
                simulate(2, round(rows / share)).to_csv(Path(folder, "other_site.csv"), index=False)
        files = ",".join(f"{study}.file={study}.csv" for study in ROWS_A_PATIENT)
        model = ["other_site.csv", "--model", "data/07_deliverables/severity.carpal"]
        commands = {name: ["run", "--pipeline", name, "--params", files] for name in PIPELINES} | {
            "rerun, nothing changed": ["run", "--params", files],
            "rerun, a report setting changed": ["run", "--params", f"{files},report.subgroups.smallest=25"],
            "carpal check": ["check", "severity.csv"],
            "carpal predict": ["predict", *model],
            "carpal validate": ["validate", *model, "--out", "validation", "--recalibrate"],
        }
        results = {}
        for name, arguments in commands.items():
            results[name] = timed(arguments, folder)
            sys.stderr.write("{:,} rows, {}: {:.1f} s, {:.1f} GB\n".format(rows, name, *results[name]))
        cohort, start = read_cohort(Path(folder, "severity.csv"), "severity"), time.perf_counter()
        SeverityStack(random_state=0).fit(cohort.values, cohort.outcome, cohort.patient)
        return results | {
            "SeverityStack.fit": (time.perf_counter() - start, psutil.Process().memory_info().rss / 2**30)
        }


def timed(arguments: list[str], folder: str) -> tuple[float, float]:
    """Seconds, and the peak memory in GB of the command and its workers together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "carpal", *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    while True:
        try:
            if process.wait(0.25):
                raise SystemExit(f"carpal {' '.join(arguments)} failed")
            return time.perf_counter() - start, peak / 2**30
        except psutil.TimeoutExpired:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            except psutil.NoSuchProcess:
                continue
