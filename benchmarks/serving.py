"""How long a user waits: the page's two requests, and `carpal predict` from start to end. Each is beside its aim."""

import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import httpx

from carpal.cohorts.simulated.severity import simulate

CARPAL = [sys.executable, "-c", "from carpal.cli import main; main()"]


def waited(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times) * 1000


def run() -> list[dict]:
    hands = simulate(1).drop(columns=["Patient", "Severity"])
    with TemporaryDirectory() as folder:

        def carpal(*words: str) -> None:
            subprocess.run([*CARPAL, *words], cwd=folder, check=True, capture_output=True)

        carpal("run", "--to-outputs", "severity_bundle")
        model = str(Path(folder, "data", "07_deliverables", "severity.carpal"))
        hands.head(1).to_csv(Path(folder, "hand.csv"), index=False)
        command = waited(lambda: carpal("predict", "hand.csv", "--model", model), 5)

        serve = [*CARPAL, "serve", "--model", model, "--port", "0"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = re.search(r"http://\S+", server.stdout.readline())[0]
                with httpx.Client(base_url=address, trust_env=False) as client:
                    rows = iter(hands.dropna().to_dict("records"))

                    def ask(explain: bool) -> None:
                        client.post("api/predict", json={"rows": [next(rows)], "explain": explain}).raise_for_status()

                    grade, reasons = waited(lambda: ask(False), 30), waited(lambda: ask(True), 15)
            finally:
                server.terminate()

    return [
        {"work": f"{work} (simulated)", "beside": "the aim", "ours": ours, "theirs": aim, "unit": "ms"}
        for work, ours, aim in (
            ("The page's request for a grade", grade, 100),
            ("The page's request for reasons", reasons, 1000),
            ("`carpal predict` on one row, start to end", command, 2000),
        )
    ]
