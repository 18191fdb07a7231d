import io
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from carpal import load_model
from carpal.cli import main

HAND = {"Age": 58, "BMI": 26.4, "CSA": 17.0, "PB": 2.9, "Duration": 14, "NRS": 6}
HAND |= {"Sex": "female", "Side": "right", "Diabetes": "no", "NP": "yes", "Weakness": "no"}


@pytest.fixture(scope="session")
def saved():
    return Path(__file__).parent / "version_1"


@pytest.fixture(scope="session")
def bundle_of(saved):
    return cache(lambda study: load_model(saved / f"{study}.carpal"))


@pytest.fixture(scope="session")
def severity(bundle_of):
    return bundle_of("severity")


@pytest.fixture(scope="session")
def hand():
    return HAND


@pytest.fixture(scope="session")
def carpal():
    """Run a command. An error that would show as a traceback fails the test."""
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture(scope="session")
def table_of():
    return lambda text: pd.read_csv(io.StringIO(text), dtype={"id": str, "warnings": str}).fillna({"warnings": ""})
