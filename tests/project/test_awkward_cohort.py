"""Every severity pipeline on one table that is awkward in several ways at once."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest


@pytest.mark.slow
def test_thirty_rows_with_more_columns_give_a_report_without_nan(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(30, 32)).round(2)).add_prefix("x")
    table["grade"] = np.repeat(["low", "middle", "high"], [13, 10, 7])
    table["x0"] += np.repeat([0, 1, 2], [13, 10, 7])
    table.loc[::4, "x1"] = np.nan
    table = table.assign(constant=1, empty=np.nan, site=["a", "b"] * 14 + ["a", "seen once"])
    table.to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "table.yml").write_text("outcome: {column: grade, levels: [low, middle, high]}")

    command = [sys.executable, "-m", "carpal", "run", "--env", "quick", "--tags", "severity"]
    command += ["--params", "severity.file=table.csv,severity.dictionary=table.yml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert not done.stderr
    report = (tmp_path / "data/07_deliverables/severity_report.html").read_text(encoding="utf-8")
    words = re.sub(r"<[^>]*>", " ", report) + done.stdout
    assert "too small" in words
    assert not re.findall(r".{0,60}\b(?:nan|inf)\b.{0,60}", words, re.IGNORECASE)
