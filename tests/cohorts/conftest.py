import io

import pytest

from carpal.cohorts.simulated import progression, severity


@pytest.fixture
def table():
    """Simulated hands, laid out like a tidy file."""
    return severity.simulate(1, patients=70)


@pytest.fixture
def visits():
    """A simulated follow-up, one row per visit."""
    return progression.simulate(1, patients=24)


@pytest.fixture(scope="session")
def upload():
    """Text or bytes as a file in memory."""

    def named(content, name="hands.csv"):
        stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
        stream.name = name
        return stream

    return named
