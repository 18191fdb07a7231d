import argparse
import subprocess
import sys
from importlib import import_module

import pandas as pd

TOPICS = (
    "automl",
    "choices",
    "automl_minute",
    "recipe",
    "tuning",
    "explanations",
    "intervals",
    "diagnosis",
    "progression",
    "reading",
    "serving",
    "scale",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Run on an otherwise idle machine.")
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(TOPICS)}; all by default")
    topics = parser.parse_args().topics or TOPICS
    if unknown := set(topics) - set(TOPICS):
        parser.error(f"no such topic: {', '.join(unknown)}")
    if len(topics) > 1:
        # A process each, so that no topic inherits another's imports, threads or memory.
        sys.exit(max(subprocess.run([sys.executable, "-m", "benchmarks", topic]).returncode for topic in topics))

    table = pd.DataFrame(import_module(f"benchmarks.{topics[0]}").run())
    table["theirs / ours"] = table["theirs"].astype(float) / table["ours"]
    lines = [list(table), ["---"] * table.shape[1], *table.itertuples(index=False)]
    cells = [[f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in line] for line in lines]
    sys.stdout.write(f"\n## {topics[0]}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in cells))


if __name__ == "__main__":
    main()
